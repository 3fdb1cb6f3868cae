package store

import (
	"context"
	"iter"
	"strings"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	describeScript = link.NewScript("describe", link.Repeatable)
	dismissScript  = link.NewScript("dismiss", link.Once)
)

// Held is an item that is leased, waiting for a retry, or dead.
type Held struct {
	ID        string
	Time      Score // when its lease ends, when it is retried, or when it died
	Payload   []byte
	Failures  int
	LastError string
	Key       string // only of a retry
}

// HeldItems reads the leases, the retries or the dead letters, named by their
// key, in order of time. An error ends it.
func (q *Queue) HeldItems(ctx context.Context, set string) iter.Seq2[Held, error] {
	return func(yield func(Held, error) bool) {
		for members, err := range q.Pages(ctx, set) {
			for err == nil && len(members) > 0 {
				var items []Held
				items, members, err = q.describe(ctx, members)
				for _, item := range items {
					if !yield(item, nil) {
						return
					}
				}
			}
			if err != nil {
				yield(Held{}, err)
				return
			}
		}
	}
}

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
func (q *Queue) describe(ctx context.Context, members []Member) (items []Held, rest []Member, err error) {
	args := make([]any, len(members))
	for i, member := range members {
		args[i] = member.Value
	}
	reply, err := q.run(ctx, q.link.Borrowed, describeScript, args...)
	for i, member := range members[:reply.Len()] {
		if row := reply.At(i); row.Len() > 0 {
			id, _, _ := strings.Cut(member.Value, " ")
			items = append(items, Held{
				ID: id, Time: member.Score,
				Payload: row.At(0).Bytes(), Failures: row.At(1).Int(), LastError: row.At(2).Text(), Key: row.At(3).Text(),
			})
		}
	}
	return items, members[reply.Len():], err
}

// Fate is what becomes of a dismissed item.
type Fate bool

// The fates.
const (
	Requeue Fate = true
	Drop    Fate = false
)

// Dismiss takes the named members out of a set of held items. It returns how
// many it found, also on an error.
func (q *Queue) Dismiss(ctx context.Context, set string, fate Fate, members []string) (dismissed int, err error) {
	for err == nil && len(members) > 0 {
		var reply link.Reply
		reply, err = q.dismiss(ctx, set, fate, 0, members[:min(len(members), maxBatchItems)])
		members, dismissed = members[reply.At(0).Int():], dismissed+reply.At(1).Int()
	}
	return dismissed, err
}

// DismissUpTo is Dismiss for every member with a time up to the bound.
func (q *Queue) DismissUpTo(ctx context.Context, set string, fate Fate, bound Score) (dismissed int, err error) {
	for {
		reply, err := q.dismiss(ctx, set, fate, bound, nil)
		if dismissed += reply.At(1).Int(); reply.At(2).Int() == 0 {
			return dismissed, err
		}
	}
}

// DismissUpToNow is DismissUpTo with Redis's clock as the bound.
func (q *Queue) DismissUpToNow(ctx context.Context, set string, fate Fate) (int, error) {
	stats, err := q.Stats(ctx)
	if err != nil {
		return 0, err
	}
	return q.DismissUpTo(ctx, set, fate, Score(stats.Now.UnixMilli()))
}

func (q *Queue) dismiss(ctx context.Context, set string, fate Fate, bound Score, members []string) (link.Reply, error) {
	args := appendStrings([]any{flag(fate == Requeue), bound.String()}, members)
	return q.runWith(ctx, q.link.Borrowed, dismissScript, extraKeys{"set": set}, args...)
}
