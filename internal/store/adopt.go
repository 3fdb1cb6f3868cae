package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

var (
	// A second run's counts are short, but its effect is right.
	adoptScript      = link.NewScript("adopt", link.Repeatable)
	adoptBatchScript = link.NewScript("adopt_batch", link.Repeatable)

	disownScript = link.NewScript("disown", link.Once) // two batches must never share an ID
)

// Adoptee is a member of a plain sorted set, and the pending item that it becomes.
type Adoptee struct {
	Member

	Payload []byte
	Due     Score
}

// CountPlain returns the size of a plain sorted set.
func (q *Queue) CountPlain(ctx context.Context, set string) (int, error) {
	reply, err := q.do(ctx, link.Repeatable, "zcard", set)
	return reply.Int(), err
}

// Adopt moves up to a page of members from a plain sorted set into the queue, after any
// that an earlier call left between two Cluster slots. It returns how many it stored.
func (q *Queue) Adopt(ctx context.Context, set string, adoptees []Adoptee) (int, error) {
	var members []any
	for _, a := range adoptees {
		members = append(members, a.Value, a.Score.String(), q.NewEntry(a.Payload), a.Due.String())
	}
	switch {
	case q.link.Clustered() && hashTag(set) != hashTag(q.Keys.Timeout):
		return q.adoptAcrossSlots(ctx, set, members)
	case members == nil:
		return 0, nil
	}
	reply, err := q.runWith(ctx, q.writes, adoptScript, extraKeys{"plainSet": set}, append([]any{q.Keys.Channel}, members...)...)
	return reply.Int(), err
}

// adoptAcrossSlots passes the members through a list in the set's slot. The queue's last batch
// is read before the list is, so a batch that anyone stores meanwhile fails the comparison.
func (q *Queue) adoptAcrossSlots(ctx context.Context, set string, members []any) (stored int, err error) {
	if strings.Contains(hashTag(set), "}") {
		return 0, fault.Invalid("on Cluster, the source %.100q needs a hash tag, or a name with no braces", set)
	}
	field, list := "migrate "+set, fmt.Sprintf("%smigrating:{%s}:%s:%s", sidePrefix, hashTag(set), set, q.Keys.Ready)
	setWrites := writesOf(q.link, "{"+hashTag(set)+"}", link.Durability{})
	for {
		last, err := q.ReadProgress(ctx, field)
		if err != nil {
			return stored, err
		}
		ctx = context.WithoutCancel(ctx) // Ctrl-C leaves no batch between the slots
		id := rand.Text()
		reply, err := q.runWith(ctx, setWrites, disownScript, extraKeys{"plainSet": set, "batch": list}, append([]any{last, id}, members...)...)
		batch := link.Map(reply, link.Reply.Text)
		if err == nil && len(batch) == 0 {
			return stored, nil
		}
		if err == nil {
			reply, err = q.run(ctx, q.writes, adoptBatchScript, appendStrings([]any{q.Keys.Channel, field, last}, batch)...)
			stored += reply.Int()
		}
		if err != nil {
			return stored, fmt.Errorf("%w; members may wait in %.200q until the migration is run again", err, list)
		}
		if batch[0] == id {
			members = nil
		}
	}
}

// hashTag returns the part of a key that decides its Cluster slot.
func hashTag(key string) string {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		return tag
	}
	return key
}
