package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/rdelay/rdelay/admin"
)

// repeatsTab is the value of "state" for the one tab that is no state.
const repeatsTab = "repeats"

// summary is the top of a queue's page.
type summary struct {
	health admin.Health // of this queue alone
	stats  admin.Stats
	due    dueCounts
}

type summaryKey struct {
	queue, span, zone string
	period            interval
}

func (in *Inspector) readSummary(r *request, queue *admin.Queue, span string, p interval) (summary, error) {
	return in.summaries.get(r.Context(), summaryKey{queue.Name(), span, r.zone.String(), p}, func(ctx context.Context) (s summary, err error) {
		if s.health, err = in.watcher.Read(ctx, queue.Name()); err != nil {
			return s, errors.Unwrap(err)
		}
		if s.stats, err = s.health.Queues[0].Stats, s.health.Queues[0].Err; err != nil {
			return s, err
		}
		in.depths.record(queue.Name(), s.stats, time.Now())
		s.due, err = countDue(ctx, queue, span, p, s.stats, r.zone)
		return s, err
	})
}

type queuePage struct {
	clock

	Name       string
	Alias      string // set if the name is in doubt
	Register   func(name string) (command string)
	Queue      link // with nothing but the name
	Here       link
	Tab        string
	Stats      admin.Stats
	Rates      admin.Rates
	Troubles   verdict
	Due        dueChart
	Depth      depthChart
	Tabs       []stateCount
	RepeatsTab link
	Running    []taskStatus
	CanChange  bool

	// One of these is set, unless the request is for the top of the page alone.
	Items   *itemsPanel
	Repeats *repeatsPanel
}

func (in *Inspector) showQueue(r *request) error {
	queue, alias, err := in.identify(r)
	if err != nil {
		return err
	}
	span, err := r.choice("span", spanNames())
	if err != nil {
		return err
	}
	tab, err := r.choice("state", append(stateNames(), string(everyState.Name), repeatsTab))
	if err != nil {
		return err
	}
	s, invalid := in.searchOf(r, queue)
	s.Link = s.Link.With("span", span)
	if invalid != nil {
		s.selector = admin.Selector{} // so that the chart does not follow it
	}
	sum, err := in.readSummary(r, queue, span, s.period())
	if err != nil {
		return err
	}

	here := link{"queue", r.query}.With("done", "", "part", "")
	p := queuePage{
		clock: clock{sum.stats.Now, r.zone}, Name: queue.Name(), Alias: alias, Queue: queueLink(queue.Name()), Stats: sum.stats,
		Here: here, Tab: cmp.Or(tab, string(admin.StatePending)),
		Rates: sum.health.Queues[0].Rates, Troubles: in.troublesOf(sum.health),
		Due: sum.due.chart(here, s), Depth: in.depths.chart(queue.Name(), sum.stats, time.Now()),
		Tabs: s.tabs(sum.stats), RepeatsTab: queueLink(queue.Name()).With("span", span, "state", repeatsTab),
		Running: in.tasks.runningOn(queue.Name()), CanChange: in.options.AllowChanges, Register: in.registerCommand,
	}
	out := page{template: "queue", Title: queue.Name(), Content: &p, Refresh: here.With("part", "top").String()}
	live := false
	switch {
	case r.query.Get("part") == "top":
	case tab == repeatsTab:
		if p.Repeats, err = in.repeatsPanelOf(r, queue, p.clock, p.RepeatsTab); err == nil {
			live = p.Repeats.bytes <= maxLiveBytes
		}
	default:
		p.Items = &itemsPanel{clock: p.clock, search: s, Zone: r.zone.String(), Scans: s.scans()}
		if err = invalid; err == nil {
			err = in.fill(r, queue, sum.stats, p.Items)
		}
		if err != nil && explain(err).status == http.StatusBadRequest { // the form stays, to be corrected
			p.Items.Invalid, out.status, err = messageOf(err), http.StatusBadRequest, nil
		}
		live = p.Items.Live
	}
	if err != nil {
		return err
	}
	if live {
		out.Refresh = here.String()
	}
	return in.render(r, out)
}
