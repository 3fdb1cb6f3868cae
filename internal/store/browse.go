package store

import (
	"context"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/link"
)

var (
	countDueScript   = link.NewScript("count_due", link.Repeatable)
	scoresScript     = link.NewScript("scores", link.Repeatable)
	keyHoldersScript = link.NewScript("key_holders", link.Repeatable)
)

func membersOf(reply link.Reply) []Member {
	members := make([]Member, 0, reply.Len()/2)
	for row := range reply.Rows(2) {
		members = append(members, Member{Value: row.At(0).Text(), Score: scoreOf(row.At(1))})
	}
	return members
}

// ReadyPage is a run of the ready list.
type ReadyPage struct {
	Payloads [][]byte
	End      int // the position after the last
}

// ReadyAt reads a page of the ready list from a position.
func (q *Queue) ReadyAt(ctx context.Context, position int) (ReadyPage, error) {
	return q.readyPage(ctx, position)
}

// ReadyAnchor is how many of a page's last payloads find the next page.
const ReadyAnchor = 32

// ReadyAfter reads the page that follows another, wherever consumers have shifted that.
func (q *Queue) ReadyAfter(ctx context.Context, page ReadyPage) (ReadyPage, error) {
	args := []any{max(page.End, 0)}
	for _, payload := range page.Payloads[max(len(page.Payloads)-ReadyAnchor, 0):] {
		args = append(args, payload)
	}
	return q.readyPage(ctx, args...)
}

func (q *Queue) readyPage(ctx context.Context, args ...any) (ReadyPage, error) {
	reply, err := q.run(ctx, q.link.Borrowed, readyPageScript, args...)
	return ReadyPage{End: reply.At(0).Int(), Payloads: link.Map(reply.At(1), link.Reply.Bytes)}, err
}

// FindMembers returns those of up to a page of values that a sorted set has.
func (q *Queue) FindMembers(ctx context.Context, set string, values []string) ([]Member, error) {
	reply, err := q.runWith(ctx, q.link.Borrowed, scoresScript, extraKeys{"set": set}, appendStrings(nil, values)...)
	var members []Member
	for i := range reply.Len() {
		if score, ok := reply.At(i).Score(); ok {
			members = append(members, Member{Value: values[i], Score: Score(score)})
		}
	}
	return members, err
}

// MembersHolding returns the retries or else the pending items that hold a key, and reports
// false if they are too many to return them all.
func (q *Queue) MembersHolding(ctx context.Context, state State, key string) (members []Member, all bool, err error) {
	if state == StateRetrying {
		reply, err := q.run(ctx, q.link.Borrowed, keyHoldersScript, key)
		return membersOf(reply), true, err
	}
	holders, all, err := q.PendingHolding(ctx, Target{Key: key})
	for _, item := range holders {
		members = append(members, Member{Score: item.ID.Due, Value: string(compat.Entry{Tag: item.ID.Tag, Payload: item.Payload}.Bytes())})
	}
	return members, all, err
}

// CountBetween returns how many members of a sorted set have a score from low to high.
func (q *Queue) CountBetween(ctx context.Context, set string, low, high Score) (int, error) {
	reply, err := q.do(ctx, link.Repeatable, "zcount", set, low.String(), high.String())
	return reply.Int(), err
}

// CountDueBefore returns, at one instant, the number of pending items that are due
// before each of the times, and then the number of all.
func (q *Queue) CountDueBefore(ctx context.Context, times []Score) ([]int, error) {
	args := make([]any, len(times))
	for i, time := range times {
		args[i] = time.String()
	}
	reply, err := q.run(ctx, q.link.Borrowed, countDueScript, args...)
	return link.Map(reply, link.Reply.Int), err
}
