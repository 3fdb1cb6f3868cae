package admin

import (
	"cmp"
	"context"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
)

const (
	defaultPageSize = 100
	maxPageBytes    = 4 << 20
)

// PageOptions configures [Queue.Page]. The zero value asks for the first 100 items.
type PageOptions struct {
	Cursor   string // [Page.Next] of the page before
	Limit    int
	Progress Progress // counts the items read
}

// Page is some of the items that match a selector.
type Page struct {
	Tally // of this page alone, but for UnknownFields, which speaks of the pages before it too

	Items []Item

	// Next is the cursor of the next page, or empty if no item is left to read. It is
	// short, needs no escaping in a URL, and never expires. If the selector has
	// conditions, the next page may turn out empty.
	Next string
}

// Page returns the matching items that follow a cursor, up to the limit or the one that
// brings their payloads to 4 MiB. Reaching a cursor costs the same at any depth.
//
// Pages hold each item that stays in its state meanwhile, once. On the ready list that
// needs consumers to take at most 2,000 items between two pages; otherwise the next
// page starts at about the position where the last one ended.
//
// After an error the page has what was found so far, and a cursor from which to go on.
// So a deadline on ctx splits a long search into steps.
func (q *Queue) Page(ctx context.Context, selector Selector, options PageOptions) (Page, error) {
	return handle.Call(q.core, "page", func() (Page, error) {
		if options.Limit < 0 {
			return Page{}, fault.Invalid("the limit %d is negative", options.Limit)
		}
		s, err := q.newSearch(selector, options.Cursor, options.Progress)
		if err != nil {
			return Page{}, err
		}
		var page Page
		bytes := 0
		s.full = func() bool { return len(page.Items) == cmp.Or(options.Limit, defaultPageSize) || bytes >= maxPageBytes }
		err = s.run(ctx, func(r *row) bool {
			page.Items, bytes = append(page.Items, r.Item), bytes+len(r.Payload)
			return true
		})
		switch page.Tally = s.tally; {
		case s.last == nil && err != nil:
			page.Next = options.Cursor
		case s.stopped || err != nil:
			next := cursorAfter(s.last)
			if s.filter.where != nil {
				next.seen = s.filter.where.Seen()
			}
			page.Next = next.String()
		}
		return page, err
	})
}
