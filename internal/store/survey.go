package store

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	readyPageScript = link.NewScript("ready_page", link.Repeatable)
	heldPageScript  = link.NewScript("held_page", link.Repeatable)
)

// Lasting returns every key that can outlast a pause in the queue's use.
func (k *Keys) Lasting() []string {
	return []string{
		k.Ready, k.Timeout, k.Order, k.Record(), k.OrderSetting(), k.KeyIndex(), k.KeyDue(), k.KeyOld(), k.KeyShared(), k.KeyUnread(), k.RetryKeys(), k.RetryIndex(),
		k.SetAside(), k.Items(), k.Leases(), k.Retries(), k.Dead(), k.Paused(), k.Repeats(), k.RepeatsDue(), k.Occurrences(), k.Transit(),
	}
}

// AllHeld reads, in no order, every item that stays with the workers meanwhile,
// however it moves among leases, retries and dead letters. It may yield one twice.
// An error ends it.
func (q *Queue) AllHeld(ctx context.Context) iter.Seq2[[]Item, error] {
	return func(yield func([]Item, error) bool) {
		for cursor := "0"; ; {
			reply, err := q.run(ctx, q.link.Borrowed, heldPageScript, cursor)
			var page []Item
			for row := range reply.At(1).Rows(7) {
				item := Item{State: StateInFlight, ID: row.At(0).Text(), Payload: row.At(1).Bytes(), Failures: row.At(2).Int(), LastError: row.At(3).Text()}
				if due, ok := row.At(4).Score(); ok {
					item.State, item.Member.Score, item.Key = StateRetrying, Score(due), row.At(6).Text()
				} else if died, ok := row.At(5).Score(); ok {
					item.State, item.Member.Score = StateDead, Score(died)
				}
				page = append(page, item)
			}
			if cursor = reply.At(0).Text(); !yield(page, err) || err != nil || cursor == "0" {
				return
			}
		}
	}
}

// Owns reports whether a key is this queue's ready list, or is Redisson's or
// rdelay's for any queue.
func (k *Keys) Owns(key string) bool {
	return slices.Contains(k.Lasting(), key) || NamesOf(key) != nil || strings.HasPrefix(key, sidePrefix)
}
