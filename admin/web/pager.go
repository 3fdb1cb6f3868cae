package web

import "slices"

// maxTrail is how many earlier pages an address holds, since proxies limit its length.
const maxTrail = 10

// pager has the links from a page of a list. Each may be nil.
type pager struct{ First, Previous, Next *link }

// pagerOf takes the cursor of the next page, if there is one. Cursors lead only forward, so the
// address has those of the pages before, as "back". inspector.js supplies any that it has dropped.
func pagerOf(r *request, first link, next string) (p pager) {
	start, trail := r.query.Get("after"), r.query["back"]
	at := func(cursor string, trail []string) *link {
		to := first.With("after", cursor)
		if len(trail) > 0 {
			to.query["back"] = trail
		}
		return &to
	}
	if start != "" {
		p.First = &first
	}
	if last := len(trail) - 1; last >= 0 {
		p.Previous = at(trail[last], trail[:last])
	}
	if next != "" {
		p.Next = at(next, slices.Concat(trail[max(len(trail)+1-maxTrail, 0):], []string{start}))
	}
	return p
}
