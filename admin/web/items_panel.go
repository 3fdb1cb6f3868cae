package web

import (
	"slices"
	"strconv"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// itemsPanel is the list on a queue's page, with its search.
type itemsPanel struct {
	clock
	search
	listing
	pager

	Zone     string
	Scope    string       // of the buttons that act on all matches
	Others   []stateCount // the matches in the states that have a tab of their own
	Actions  []frontend.Action
	Errors   *errorsPanel
	Live     bool
	Scans    bool
	Continue *link
	Invalid  string // why the search cannot be used
}

func (in *Inspector) fill(r *request, queue *admin.Queue, stats admin.Stats, p *itemsPanel) (err error) {
	if p.listing, err = in.readListing(r, queue, p.search); err != nil {
		return err
	}
	counted, err := r.number("counted")
	if err != nil {
		return err
	}
	matched := p.matchesIn(p.selector.States)
	switch {
	case len(p.Conditions) == 0:
		p.Scope = "All " + frontend.Count(p.State.count(stats), p.State.Noun)
	case p.Counted:
		p.Scope, counted = frontend.Count(matched, p.State.Noun)+frontend.Agree(matched, " matches", " match"), matched
	case r.query.Get("after") == "":
		p.Scope = "All that match: " + frontend.Number(matched) + " so far"
	case counted > 0: // counting again for each page would read the whole queue
		p.Scope = "All that match: " + frontend.Number(counted) + " when the search began"
	default:
		p.Scope = "All that match"
	}
	for _, s := range states {
		if n := p.matches[s.Name]; n > 0 && s.Name != p.State.Name && len(p.Conditions) > 0 {
			p.Others = append(p.Others, stateCount{state: s, Count: n, Link: s.in(p.Link)})
		}
	}

	p.pager = pagerOf(r, p.Link, p.next)
	for _, to := range []*link{p.Previous, p.Next} {
		if to != nil && to.Get("after") != "" && p.Scans && counted > 0 {
			*to = to.With("counted", strconv.Itoa(counted))
		}
	}
	if p.Unfinished {
		p.Continue = new(p.from(link{"queue", r.query}))
	}
	p.Live = !p.Scans && p.bytes <= maxLiveBytes
	p.Actions = in.actionsOn(p.State.Name)
	p.Errors, err = in.errorsPanelOf(r, queue, p.search, p.clock, p.State.count(stats))
	return err
}

// Wider leads to the same search in all states, if that would look anywhere else.
func (p *itemsPanel) Wider() *link {
	if searched := p.withLaterStates().States; p.timed() || slices.Contains(searched, admin.StatePending) {
		return nil
	}
	return new(everyState.in(p.Link))
}

// KeyAsText leads to the items that have the sought key in their payload.
func (p *itemsPanel) KeyAsText() *link {
	if p.selector.Key == "" || p.selector.Contains != "" {
		return nil
	}
	return new(everyState.in(p.Unsearched()).With("contains", p.selector.Key))
}
