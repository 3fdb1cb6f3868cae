package web

import (
	"crypto/sha256"
	"slices"
	"sync"
)

const (
	// maxTrail is how many earlier pages an address holds, since proxies limit its length.
	maxTrail = 10
	// maxRemembered is about how many more an inspector holds, for all its viewers.
	maxRemembered = 20_000
)

// pager has the links from a page of a list. Each may be nil.
type pager struct{ First, Previous, Next *link }

// trails has the cursor of the page before a page, because cursors lead only forward. The
// nearest are in the address, as "back", and so work in any process. These are the others.
type trails struct {
	mu            sync.Mutex
	recent, older map[[sha256.Size]byte]string
}

func pageKey(first link, cursor string) [sha256.Size]byte {
	return sha256.Sum256([]byte(first.With("after", cursor, "span", "").String()))
}

func (t *trails) remember(first link, cursor, before string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.recent == nil || len(t.recent) >= maxRemembered/2 {
		t.recent, t.older = map[[sha256.Size]byte]string{}, t.recent
	}
	t.recent[pageKey(first, cursor)] = before
}

func (t *trails) before(first link, cursor string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, cursors := range []map[[sha256.Size]byte]string{t.recent, t.older} {
		if before, known := cursors[pageKey(first, cursor)]; known {
			return []string{before}
		}
	}
	return nil
}

// pager returns the links from the page that was asked for. Next is the cursor of the next, if any.
func (t *trails) pager(r *request, first link, next string) (p pager) {
	start, trail := r.query.Get("after"), r.query["back"]
	at := func(cursor string, trail []string) *link {
		to := first.With("after", cursor)
		if len(trail) > 0 {
			to.query["back"] = trail
		}
		return &to
	}
	if start != "" {
		if p.First = &first; len(trail) == 0 {
			trail = t.before(first, start)
		}
	}
	if last := len(trail) - 1; last >= 0 {
		p.Previous = at(trail[last], trail[:last])
	}
	if next != "" {
		trail = append(slices.Clone(trail), start)
		for ; len(trail) > maxTrail; trail = trail[1:] {
			t.remember(first, trail[1], trail[0])
		}
		p.Next = at(next, trail)
	}
	return p
}
