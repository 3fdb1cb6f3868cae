package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/admin"
)

const (
	// searchStep is how long one request searches. inspector.js asks for the next step.
	searchStep = 300 * time.Millisecond
	// countedPerCall is how many matches are held at once while they are only counted.
	countedPerCall = 10_000
)

var errStepOver = errors.New("the step is over")

// searchProgress is how far a search has come. It travels in the address of the next step,
// so the inspector keeps nothing, and a search ends when its viewer stops asking.
type searchProgress struct {
	Read, Total         int
	Shown               int // rows of this page
	Unreadable, Guessed int

	matches  map[admin.State]int
	at, next string // the cursors of the next step and, once this page is full, of the next page
}

func (p *searchProgress) counters() map[string]*int {
	return map[string]*int{"read": &p.Read, "total": &p.Total, "shown": &p.Shown, "unreadable": &p.Unreadable, "guessed": &p.Guessed}
}

func progressOf(r *request) (p searchProgress, err error) {
	p.at, p.next, p.matches = cmp.Or(r.query.Get("at"), r.query.Get("after")), r.query.Get("next"), map[admin.State]int{}
	for key, n := range p.counters() {
		if *n, err = r.number(key); err != nil {
			return p, err
		}
	}
	for _, state := range admin.States() {
		if p.matches[state], err = r.number("in-" + string(state)); err != nil {
			return p, err
		}
	}
	return p, nil
}

// from returns the address of the next step of a page.
func (p *searchProgress) from(page link) link {
	pairs := []string{"at", p.at, "next", p.next}
	for key, n := range p.counters() {
		pairs = append(pairs, key, strconv.Itoa(*n))
	}
	for state, n := range p.matches {
		if n > 0 {
			pairs = append(pairs, "in-"+string(state), strconv.Itoa(n))
		}
	}
	return page.With(pairs...)
}

// matchesIn counts the matches in some states.
func (p *searchProgress) matchesIn(states []admin.State) (total int) {
	for _, state := range states {
		total += p.matches[state]
	}
	return total
}

// searchOneStep looks for the rows of a page. For the first page it then reads on to the end,
// and through the later states, to count the matches.
func (in *Inspector) searchOneStep(r *request, queue *admin.Queue, s search) (l listing, err error) {
	if l.searchProgress, err = progressOf(r); err != nil {
		return l, err
	}
	selector, counts := s.selector, r.query.Get("after") == ""
	if counts {
		selector = s.withLaterStates()
	}
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	ctx, endStep := context.WithCancelCause(ctx)
	defer endStep(nil)

	// A deadline could end every step before its first reply from a distant Redis.
	started := time.Now()
	progress := func(done, total int) {
		l.Total = cmp.Or(l.Total, total) // the first call's, since later ones count only what is left
		if done > 0 && time.Since(started) > searchStep {
			endStep(errStepOver)
		}
	}
	for {
		options := admin.PageOptions{Cursor: l.at, Limit: countedPerCall, Progress: progress}
		filling := l.Shown < itemsPerPage && l.matchesIn(admin.States()) == l.Shown // else it has reached a later state
		if filling {
			options.Limit = itemsPerPage - l.Shown
		}
		page, err := queue.Page(ctx, selector, options)
		stepOver := errors.Is(context.Cause(ctx), errStepOver)
		if err != nil && (!stepOver || !errors.Is(err, context.Canceled)) {
			return l, err
		}
		l.tally(page.Tally)
		l.at, l.Total = page.Next, max(l.Total, l.Read)
		if filling {
			own := slices.DeleteFunc(page.Items, func(item admin.Item) bool { return !slices.Contains(s.selector.States, item.State) })
			l.Rows, l.Shown = append(l.Rows, in.rowsOf(queue.Name(), selector, own)...), l.Shown+len(own)
			if l.Shown == itemsPerPage {
				l.next = page.Next
			}
		}
		switch {
		case l.at == "":
			l.finish(page.Tally, s, counts)
			return l, nil
		case l.next != "" && !counts:
			return l, nil
		case stepOver:
			l.Unfinished = true
			return l, nil
		}
	}
}

// finish notes what only the end of a search shows.
func (l *listing) finish(last admin.Tally, s search, counted bool) {
	if err := last.Misspelt(); err != nil {
		l.Misspelt = err.Error()
	}
	if l.Counted = counted; l.matchesIn(s.selector.States) == l.Shown {
		l.next = ""
	}
}
