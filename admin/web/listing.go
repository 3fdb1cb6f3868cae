package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

const (
	itemsPerPage = 50
	// searchStep is how long one request searches. inspector.js asks for the next step.
	searchStep = 300 * time.Millisecond
	// maxLiveBytes is the most payload that a page reads again at each refresh.
	maxLiveBytes = 512 << 10
)

var errStepOver = errors.New("the step is over")

// listing is a page of items, or one step of the search for it. It holds no whole payload.
type listing struct {
	Rows []itemRow

	Read, Total int  // by the search so far, and in all
	Found       int  // by this step and those before
	Unfinished  bool // the search goes on from next

	Unreadable    int
	Cause         string
	UnknownFields string

	next  string
	bytes int
}

// HasGuesses reports whether a row is marked as one.
func (l listing) HasGuesses() bool {
	return slices.ContainsFunc(l.Rows, func(row itemRow) bool { return row.Guess })
}

type itemRow struct {
	Ref, Key, Error    string
	Time               time.Time
	Position, Attempts int
	Link               link
	Preview            preview
	Guess              bool
}

func (in *Inspector) rowsOf(queue string, items []admin.Item) []itemRow {
	rows := make([]itemRow, len(items))
	for i, item := range items {
		ref := item.Ref()
		rows[i] = itemRow{
			Ref: ref, Key: frontend.Shorten(item.Key, 100), Error: frontend.Shorten(item.Error, 200), Time: item.Time, Position: item.Position + 1,
			Attempts: item.Attempts, Link: itemLink(queue, ref), Preview: in.previewOf(item.Payload), Guess: item.Guess,
		}
	}
	return rows
}

func (in *Inspector) readListing(r *request, queue *admin.Queue, s search) (listing, error) {
	options := admin.PageOptions{Cursor: r.query.Get("after"), Limit: itemsPerPage}
	if s.scans() {
		return in.searchOneStep(r, queue, s, options)
	}
	return in.listings.get(r.Context(), s.Link.With("after", options.Cursor).String(), func(ctx context.Context) (listing, error) {
		page, err := queue.Page(ctx, s.selector, options)
		return in.listingOf(queue, page), err
	})
}

func (in *Inspector) listingOf(queue *admin.Queue, page admin.Page) listing {
	l := listing{
		Rows: in.rowsOf(queue.Name(), page.Items), Read: page.Read, Found: len(page.Items), next: page.Next,
		Unreadable: page.Unreadable, UnknownFields: strings.Join(page.UnknownFields, " or "),
	}
	if page.Cause != nil {
		l.Cause = frontend.Shorten(messageOf(page.Cause), 500)
	}
	for _, item := range page.Items {
		l.bytes += len(item.Payload)
	}
	return l
}

// searchOneStep keeps no state, so a search ends when its viewer stops asking.
func (in *Inspector) searchOneStep(r *request, queue *admin.Queue, s search, options admin.PageOptions) (listing, error) {
	options.Cursor = cmp.Or(r.query.Get("at"), options.Cursor)
	var read, total, found, unreadable int
	for key, n := range map[string]*int{"read": &read, "total": &total, "found": &found, "unreadable": &unreadable} {
		var err error
		if *n, err = r.number(key); err != nil {
			return listing{}, err
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	ctx, endStep := context.WithCancelCause(ctx)
	defer endStep(nil)

	// A deadline could end every step before its first reply from a distant Redis.
	started := time.Now()
	options.Limit = max(itemsPerPage-found, 1)
	options.Progress = func(done, all int) {
		total = cmp.Or(total, all) // the first step's, since later ones count only what is left
		if done > 0 && time.Since(started) > searchStep {
			endStep(errStepOver)
		}
	}
	page, err := queue.Page(ctx, s.selector, options)
	l := in.listingOf(queue, page)
	l.Read, l.Found, l.Unreadable, l.Total = read+l.Read, found+l.Found, unreadable+l.Unreadable, max(total, read+l.Read)
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errStepOver) {
		l.Unfinished, err = l.Found < itemsPerPage, nil
	}
	return l, err
}
