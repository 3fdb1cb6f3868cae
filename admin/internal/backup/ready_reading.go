package backup

import (
	"slices"

	"github.com/rdelay/rdelay/internal/store"
)

// maxShift is how far from a page's end a reading looks for a place that it could be mistaken for.
const maxShift = 5000

// readyReading is the payloads of one walk of the ready list.
type readyReading struct {
	payloads []digest
	anchors  [][2]int // the stretches of payloads by which the next page was found
	length   int      // the list's, after the latest page
	changed  bool
}

func (r *readyReading) add(page []store.Item, length int) {
	for _, item := range page {
		r.payloads = append(r.payloads, payloadDigest(item.Payload))
	}
	if end := len(r.payloads); page[len(page)-1].Position+1 < max(r.length, length) {
		r.anchors = append(r.anchors, [2]int{end - min(len(page), store.ReadyAnchor), end})
	}
	r.length, r.changed = length, r.changed || length != r.length
}

// split takes the list's head, or nil, and returns the payloads that have certainly left
// the list, and the rest.
func (r *readyReading) split(head []byte) (taken, waiting []digest) {
	n := len(r.payloads)
	if head != nil {
		if n = slices.Index(r.payloads, payloadDigest(head)); n < 0 {
			n = max(len(r.payloads)-r.length, 0)
		}
	}
	return r.payloads[:n], r.payloads[n:]
}

// mayHaveSkipped reports whether the list moved while a page ended in a stretch that
// repeats, such as a long run of one payload. The next page may then have begun too far on.
// If the whole list repeats so, what was skipped equals what was read in its place.
func (r *readyReading) mayHaveSkipped() bool {
	all := r.payloads
	for _, anchor := range r.anchors {
		stretch := all[anchor[0]:anchor[1]]
		recursAt := func(start int) bool {
			return start >= 0 && start+len(stretch) <= len(all) && slices.Equal(all[start:][:len(stretch)], stretch)
		}
		for period := 1; r.changed && period <= maxShift; period++ {
			if recursAt(anchor[0]-period) || recursAt(anchor[0]+period) {
				return !slices.Equal(all[period:], all[:len(all)-period])
			}
		}
	}
	return false
}
