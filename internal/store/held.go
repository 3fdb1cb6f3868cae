package store

import (
	"context"
	"strings"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	describeScript   = link.NewScript("describe", link.Repeatable)
	removeHeldScript = link.NewScript("remove_held", link.Once)
)

// Payloads reads the payloads of at least the first of some leases. That of an item
// that is gone is nil.
func (q *Queue) Payloads(ctx context.Context, leases []string) ([][]byte, error) {
	reply, err := q.run(ctx, q.link.Background, describeScript, appendStrings(nil, leases)...)
	return link.Map(reply, func(row link.Reply) []byte {
		if row.Len() == 0 {
			return nil
		}
		return row.At(0).Bytes()
	}), err
}

// describe reads the leading members, and leaves out any that have gone.
func (q *Queue) describe(ctx context.Context, state State, members []Member) (items []Item, rest []Member, err error) {
	args := make([]any, len(members))
	for i, member := range members {
		args[i] = member.Value
	}
	reply, err := q.run(ctx, q.link.Borrowed, describeScript, args...)
	for i, member := range members[:reply.Len()] {
		if row := reply.At(i); row.Len() > 0 {
			id, _, _ := strings.Cut(member.Value, " ")
			items = append(items, Item{
				State: state, Member: member, ID: id,
				Payload: row.At(0).Bytes(), Failures: row.At(1).Int(), LastError: row.At(2).Text(), Key: row.At(3).Text(),
			})
		}
	}
	return items, members[reply.Len():], err
}

// Removal says whether a removed item goes to the ready list or is deleted.
type Removal bool

// The kinds of removal.
const (
	Requeue Removal = true
	Delete  Removal = false
)

// RemoveHeld takes the named members out of a set of held items. It returns how
// many it found, also on an error.
func (q *Queue) RemoveHeld(ctx context.Context, set string, how Removal, members []string) (removed int, err error) {
	for err == nil && len(members) > 0 {
		var reply link.Reply
		reply, err = q.removeHeld(ctx, set, how, 0, members[:min(len(members), maxBatchItems)])
		members, removed = members[reply.At(0).Int():], removed+reply.At(1).Int()
	}
	return removed, err
}

// RemoveHeldUpTo is RemoveHeld for every member with a time up to the bound.
func (q *Queue) RemoveHeldUpTo(ctx context.Context, set string, how Removal, bound Score) (removed int, err error) {
	for {
		reply, err := q.removeHeld(ctx, set, how, bound, nil)
		if removed += reply.At(1).Int(); reply.At(2).Int() == 0 {
			return removed, err
		}
	}
}

// RemoveHeldUpToNow is RemoveHeldUpTo with Redis's clock as the bound.
func (q *Queue) RemoveHeldUpToNow(ctx context.Context, set string, how Removal) (int, error) {
	stats, err := q.Stats(ctx)
	if err != nil {
		return 0, err
	}
	return q.RemoveHeldUpTo(ctx, set, how, Score(stats.Now.UnixMilli()))
}

func (q *Queue) removeHeld(ctx context.Context, set string, how Removal, bound Score, members []string) (link.Reply, error) {
	args := appendStrings([]any{flag(how == Requeue), bound.String()}, members)
	return q.runWith(ctx, q.writes, removeHeldScript, extraKeys{"set": set}, args...)
}
