package web

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rdelay/rdelay/admin"
)

const day = 24 * time.Hour

// span is how far the chart of due times looks ahead.
type span struct {
	name   string
	step   time.Duration
	bars   int
	layout string // of a label on the axis
}

var spans = []span{
	{"5m", 10 * time.Second, 30, "15:04:05"},
	{"1h", 2 * time.Minute, 30, "15:04"},
	{"6h", 10 * time.Minute, 36, "15:04"},
	{"1d", time.Hour, 24, "15:04"},
	{"7d", 6 * time.Hour, 28, "Mon 15:04"},
	{"30d", day, 30, "Jan 2"},
	{"1y", 14 * day, 26, "Jan 2"},
}

func spanNames() (names []string) {
	for _, s := range spans {
		names = append(names, s.name)
	}
	return names
}

// bounds returns now, and then the ends of the bars, which are round times in now's zone.
func (s span) bounds(now time.Time) []time.Time {
	bounds := []time.Time{now.Truncate(time.Second)}
	year, month, today := now.Date()
	_, offset := now.Zone()
	shift := time.Duration(offset) * time.Second
	for i := 1; len(bounds) <= s.bars+1; i++ {
		// Steps of an hour or less count real time. Longer ones follow the clocks when they change.
		end := now.Add(shift).Truncate(s.step).Add(time.Duration(i)*s.step - shift)
		if s.step > time.Hour {
			end = time.Date(year, month, today, i*int(s.step.Hours()), 0, 0, 0, now.Location())
		}
		if end.After(now) {
			bounds = append(bounds, end)
		}
	}
	return bounds
}

// dueCounts has the pending items before, between and after its bounds.
type dueCounts struct {
	span   span
	bounds []time.Time
	counts []int
	zoomed bool
}

// countDue counts the items of a search's period, or else those that are to come.
func countDue(ctx context.Context, queue *admin.Queue, spanName string, p interval, stats admin.Stats, zone *time.Location) (d dueCounts, err error) {
	if window, ok := p.window(stats); ok {
		d.span, d.bounds = window.bars(zone)
		d.zoomed = true
	} else {
		start, index := stats.Now, slices.Index(spanNames(), spanName)
		if d.zoomed = !p.from.IsZero(); d.zoomed {
			start, index = p.from, -1
		}
		if index < 0 {
			if index, err = fittingSpan(ctx, queue, start); err != nil {
				return d, err
			}
		}
		d.span = spans[index]
		d.bounds = d.span.bounds(start.In(zone))
	}
	d.counts, err = queue.CountByPeriod(ctx, d.bounds...)
	return d, err
}

// fittingSpan returns the index of the shortest span that holds nine in ten of the items to come.
func fittingSpan(ctx context.Context, queue *admin.Queue, now time.Time) (int, error) {
	ends := []time.Time{now}
	for _, s := range spans {
		ends = append(ends, now.Add(time.Duration(s.bars)*s.step))
	}
	counts, err := queue.CountByPeriod(ctx, ends...)
	if err != nil {
		return 0, err
	}
	total, within := 0, 0
	for _, n := range counts[1:] {
		total += n
	}
	for i := range spans {
		if within += counts[i+1]; within*10 >= total*9 {
			return i, nil
		}
	}
	return len(spans) - 1, nil
}

type dueChart struct {
	Top   int
	Empty bool
	Bars  []bar
	Spans []spanLink

	// These are set if it is zoomed in.
	Period  string
	ZoomOut *link
}

type bar struct {
	Kind         string // "overdue", "later" or none
	Count        int
	Height       string // in percent
	Period, Tick string
	Link         link
	Selected     bool
	TabStop      bool // the arrow keys reach the others
}

type spanLink struct {
	Name    string
	Link    link
	Current bool
}

// chart links each bar to the pending items of its period, and so zooms into it.
func (d dueCounts) chart(here link, s search) (c dueChart) {
	zone, picked := d.bounds[0].Location(), s.period()
	pending := s.Link.With("state", "", "error", "", "error-like", "", "due-within", "", "tz", zone.String())
	within := func(p interval) link {
		return pending.With("due-after", boundText(p.from.In(zone)), "due-before", boundText(p.until.In(zone)))
	}
	if picked != (interval{}) {
		here = within(interval{})
	}
	for _, choice := range spans {
		c.Spans = append(c.Spans, spanLink{choice.name, here.With("span", choice.name), choice == d.span && !d.zoomed})
	}
	if d.zoomed {
		c.Period, c.ZoomOut = picked.text(zone), new(within(picked.wider(zone)))
	}

	edges := slices.Concat([]time.Time{{}}, d.bounds, []time.Time{{}})
	for i, n := range d.counts {
		p := interval{edges[i], edges[i+1]}
		b := bar{Count: n, Link: within(p), Selected: picked.isShortest() && p.overlaps(picked)}
		switch open := p.from.IsZero() || p.until.IsZero(); {
		case open && d.zoomed && (n == 0 || !p.overlaps(picked)):
			continue
		case p.from.IsZero():
			b.Kind, b.Period = "overdue", "overdue"
		case p.until.IsZero():
			b.Kind, b.Period = "later", "from "+d.timeText(p.from)+" on"
		default:
			b.Period, b.Tick = d.timeText(p.from)+" to "+d.timeText(p.until), d.tick(i-1)
		}
		c.Bars, c.Top = append(c.Bars, b), max(c.Top, n)
	}
	c.Top, c.Empty = roundUp(c.Top), c.Top == 0
	for i, b := range c.Bars {
		c.Bars[i].Height = fmt.Sprintf("%.1f", max(100*float64(b.Count)/float64(c.Top), 2))
	}
	if first := slices.IndexFunc(c.Bars, func(b bar) bool { return b.Count > 0 }); first >= 0 {
		c.Bars[first].TabStop = true
	}
	return c
}

// tick labels about four of the bounds, and none so late that it would run off the chart.
func (d dueCounts) tick(i int) string {
	bars := len(d.bounds) - 1
	switch {
	case i == 0 && !d.zoomed:
		return "now"
	case i%max(bars/4, 1) == 0 && 6*i <= 5*bars:
		return d.bounds[i].Format(d.span.layout)
	}
	return ""
}

func (d dueCounts) timeText(t time.Time) string {
	if d.span.step >= time.Hour && d.span.step < day {
		return t.Format("Mon 15:04")
	}
	return t.Format(d.span.layout)
}

// boundText has the offset, since a local time may come twice.
func boundText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2006-01-02 15:04:05.999Z07:00")
}
