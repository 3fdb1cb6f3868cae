package web

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

const (
	itemsPerPage = 50
	// maxLiveBytes is the most payload that a page reads again at each refresh.
	maxLiveBytes = 512 << 10
)

// listing is a page of items, or one step of the search for it. It holds no whole payload.
type listing struct {
	searchProgress

	Rows       []itemRow
	Unfinished bool // the search needs another step
	Counted    bool // matches has all of them

	Cause    string // why an item could not be read
	Misspelt string

	bytes int
}

type itemRow struct {
	State              state
	Ref, Key, Error    string
	ReadyRef           string // of a pending item
	Time               time.Time
	Position, Attempts int
	Link               link
	Preview            preview
	Guess              bool
}

// rowsOf shows, of each item, the part for which the selector picked it.
func (in *Inspector) rowsOf(queue string, selector admin.Selector, items []admin.Item) []itemRow {
	matcher := frontend.NewMatcher(selector)
	rows := make([]itemRow, len(items))
	for i, item := range items {
		ref := item.Ref()
		rows[i] = itemRow{
			State: stateNamed(item.State), Ref: ref, Link: itemLink(queue, ref), Time: item.Time, Position: item.Position + 1,
			Key: frontend.Shorten(item.Key, 100), Error: frontend.Shorten(frontend.Excerpt(item.Error, selector.ErrorContains), 200), Attempts: item.Attempts,
			Preview: in.describe(item.Payload, frontend.LineLimit, &printer{room: maxPreview, search: matcher}), Guess: item.Guess,
		}
		if item.State == admin.StatePending {
			rows[i].ReadyRef = item.ReadyRef()
		}
	}
	return rows
}

func (in *Inspector) readListing(r *request, queue *admin.Queue, s search) (listing, error) {
	if s.scans() {
		return in.searchOneStep(r, queue, s)
	}
	after := r.query.Get("after")
	return in.listings.get(r.Context(), s.Link.With("after", after).String(), func(ctx context.Context) (l listing, err error) {
		page, err := queue.Page(ctx, s.selector, admin.PageOptions{Cursor: after, Limit: itemsPerPage})
		l.tally(page.Tally)
		l.Rows, l.Shown, l.next = in.rowsOf(queue.Name(), s.selector, page.Items), len(page.Items), page.Next
		for _, item := range page.Items {
			l.bytes += len(item.Payload)
		}
		if err != nil || len(s.Conditions) == 0 {
			return l, err
		}
		all, err := queue.Count(ctx, s.withLaterStates(), nil)
		l.matches, l.Counted = all.MatchedIn, true
		return l, err
	})
}

// tally adds what a part of the search has met.
func (l *listing) tally(t admin.Tally) {
	l.Read, l.Unreadable, l.Guessed = l.Read+t.Read, l.Unreadable+t.Unreadable, l.Guessed+t.Guessed
	if l.matches == nil {
		l.matches = map[admin.State]int{}
	}
	for state, n := range t.MatchedIn {
		l.matches[state] += n
	}
	if t.Cause != nil && l.Cause == "" {
		l.Cause = frontend.Shorten(messageOf(t.Cause), 500)
	}
}
