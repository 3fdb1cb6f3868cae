package store

import (
	"context"
	"iter"

	"github.com/rdelay/rdelay/internal/link"
)

var searchScript = link.NewScript("search", link.Repeatable)

// Without payloads, each entry read is also sent back, so fewer fit one call.
const listedWithPayloads, listedWithout = OrderedLimit, 2500

// Search yields, a page at a time, the pending items that hold any of the payloads:
// first those near the order list's head in offer order, and then all in due order, so
// some come twice. sought is asked before each page, and lists a payload as often as it
// is wanted. If it lists none, every item matches. An error ends it.
func (q *Queue) Search(ctx context.Context, sought func() [][]byte) iter.Seq2[[]Pending, error] {
	return func(yield func([]Pending, error) bool) {
		payloads := sought()
		place := []any{"list", listedWithPayloads, ""}
		if len(payloads) == 0 {
			place[1] = listedWithout
		}
		for listed := true; ; listed, payloads = false, sought() {
			for _, payload := range payloads {
				place = append(place, payload)
			}
			reply, err := q.run(ctx, q.link.Borrowed, searchScript, place...)
			if !yield(pendingOf(reply.At(0)), err) || err != nil || !listed && reply.Len() == 1 {
				return
			}
			place = []any{"set", reply.At(1).Text(), reply.At(2).Text()}
		}
	}
}
