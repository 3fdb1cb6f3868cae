package web

import (
	"slices"
	"time"

	"github.com/rdelay/rdelay/admin"
)

const (
	maxZoomedBars = 36
	// maxOverdueShown keeps one item with an absurd due time from squeezing the others into a bar.
	maxOverdueShown = 365 * day
)

// zoomSteps are the widths of a bar. Each divides those of the bars that lead to it.
var zoomSteps = []time.Duration{time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, time.Hour, 6 * time.Hour, day}

// interval includes from, and not until. A zero time leaves that end open.
type interval struct{ from, until time.Time }

func (p interval) overlaps(other interval) bool {
	return (p.until.IsZero() || other.from.Before(p.until)) && (other.until.IsZero() || p.from.Before(other.until))
}

// isShortest reports whether the period would be a chart of one bar.
func (p interval) isShortest() bool {
	return !p.from.IsZero() && !p.until.IsZero() && p.until.Sub(p.from) <= zoomSteps[0]
}

// window returns what a chart of the period shows, if that has both ends.
func (p interval) window(stats admin.Stats) (interval, bool) {
	switch {
	case p.until.IsZero(), p.from.IsZero() && stats.Pending == 0:
		return p, false
	case p.from.IsZero():
		p.from = slices.MaxFunc([]time.Time{stats.NextDue.Truncate(time.Second), p.until.Add(-maxOverdueShown)}, time.Time.Compare)
	case p.isShortest():
		p.from = p.from.Truncate(10 * time.Second)
		p.until = p.from.Add(10 * time.Second)
	}
	return p, p.from.Before(p.until)
}

// bars divides a period that has both ends at round local times.
func (p interval) bars(zone *time.Location) (span, []time.Time) {
	length := p.until.Sub(p.from)
	s := span{step: (length/maxZoomedBars/day + 1) * day, layout: "Jan 2 2006"}
	if i := slices.IndexFunc(zoomSteps, func(step time.Duration) bool { return length <= maxZoomedBars*step }); i >= 0 {
		s.step = zoomSteps[i]
		switch {
		case s.step < time.Minute:
			s.layout = time.TimeOnly
		case s.step <= time.Hour:
			s.layout = "15:04"
		case s.step < day:
			s.layout = "Mon 15:04"
		default:
			s.layout = "Jan 2"
		}
	}
	s.bars = int(length/s.step) + 1
	bounds := slices.DeleteFunc(s.bounds(p.from.In(zone)), func(t time.Time) bool { return !t.Before(p.until) })
	bounds[0] = p.from.In(zone)
	return s, append(bounds, p.until.In(zone))
}

// wider returns the two minutes, the hour or the day around a shorter period, and else no bounds.
func (p interval) wider(zone *time.Location) interval {
	if p.from.IsZero() || p.until.IsZero() {
		return interval{}
	}
	for _, step := range []time.Duration{2 * time.Minute, time.Hour, day} {
		ends := span{step: step, bars: 2}.bounds(p.from.Add(-step).In(zone))
		i := slices.IndexFunc(ends, p.from.Before)
		if around := (interval{ends[i-1], ends[i]}); !around.until.Before(p.until) && around.until.Sub(around.from) > p.until.Sub(p.from) {
			return around
		}
	}
	return interval{}
}

func (p interval) text(zone *time.Location) string {
	from, until, clock := p.from.In(zone), p.until.In(zone), "15:04"
	if from.Second() != 0 && !from.IsZero() || until.Second() != 0 && !until.IsZero() {
		clock = time.TimeOnly
	}
	switch full := "Mon Jan 2, " + clock; {
	case from.IsZero():
		return "before " + until.Format(full)
	case until.IsZero():
		return "from " + from.Format(full) + " on"
	case from.Format(time.DateOnly) == until.Format(time.DateOnly):
		return from.Format(full) + " to " + until.Format(clock)
	default:
		return from.Format(full) + " to " + until.Format(full)
	}
}
