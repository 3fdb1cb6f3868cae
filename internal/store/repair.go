package store

import (
	"context"
	"iter"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	// Both check each entry before they act, so a second run harms nothing.
	auditScript            = link.NewScript("audit", link.Repeatable)
	removeSecondCopyScript = link.NewScript("remove_second_copy", link.Repeatable)

	relistScript      = link.NewScript("relist", link.Once)
	removeAsideScript = link.NewScript("remove_aside", link.Once)
)

// Audited is a page of the order list.
type Audited struct {
	Pending []string // the entries that the timeout set has too
	Orphans int      // the number of those that it lacks
}

// Audit reads the order list from its tail to its head, and with mend sets orphans
// aside. It yields every entry that stays listed meanwhile, and some twice if others
// leave. An error ends it.
func (q *Queue) Audit(ctx context.Context, mend bool) iter.Seq2[Audited, error] {
	return func(yield func(Audited, error) bool) {
		for position := -1; position != 0; {
			reply, err := q.run(ctx, q.link.Borrowed, auditScript, callerClock(), position, flag(mend))
			position = reply.At(0).Int()
			if !yield(Audited{Orphans: reply.At(1).Int(), Pending: link.Map(reply.At(2), link.Reply.Text)}, err) {
				return
			}
		}
	}
}

// Relist appends up to a page of entries to an order list that is too short, and
// returns how many it appended.
func (q *Queue) Relist(ctx context.Context, entries []string) (int, error) {
	reply, err := q.run(ctx, q.link.Borrowed, relistScript, appendStrings(nil, entries)...)
	return reply.Int(), err
}

// ListedTwice scans the order list for a second copy of an entry.
func (q *Queue) ListedTwice(ctx context.Context, entry string) (bool, error) {
	reply, err := q.do(ctx, link.Repeatable, "lpos", q.Keys.Order, entry, "rank", 2)
	return !reply.IsNil(), err
}

// RemoveSecondCopy scans the order list for a second copy of an entry, and removes it.
func (q *Queue) RemoveSecondCopy(ctx context.Context, entry string) (bool, error) {
	reply, err := q.run(ctx, q.link.Borrowed, removeSecondCopyScript, entry)
	return reply.Bool(), err
}

// RemoveAside takes up to a page of entries out of the set-aside ones, and returns
// how many left. A malformed one cannot be requeued, and stays.
func (q *Queue) RemoveAside(ctx context.Context, how Removal, entries []string) (int, error) {
	args := appendStrings([]any{flag(how == Requeue)}, entries)
	reply, err := q.run(ctx, q.link.Borrowed, removeAsideScript, args...)
	return reply.Int(), err
}
