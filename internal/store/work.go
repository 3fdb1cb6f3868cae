package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	renewScript       = link.NewScript("renew", link.Repeatable)
	countReturnScript = link.NewScript("count_return", link.Once)
	// A second run is harmless, but would report the leases as lost.
	acknowledgeScript = link.NewScript("acknowledge", link.Once)
	settleScript      = link.NewScript("settle", link.Once)
)

// MaxLeases is the most leases that one call claims, renews or settles.
const MaxLeases = 500

// Renew extends up to MaxLeases leases, and reports which were still held.
func (q *Queue) Renew(ctx context.Context, leases []string, lease time.Duration) ([]bool, error) {
	args := appendStrings([]any{callerClock(), lease.Milliseconds()}, leases)
	reply, err := q.run(ctx, q.link.Background, renewScript, args...)
	return bools(reply), err
}

// Acknowledge ends up to MaxLeases leases and forgets their items. It reports for
// each whether it was there to end.
func (r *Round) Acknowledge(q *Queue, leases []string) *Answer[[]bool] {
	return addScript(r, q, acknowledgeScript, bools, appendStrings(make([]any, 0, len(leases)), leases))
}

func bools(reply link.Reply) []bool { return link.Map(reply.AsArray(), link.Reply.Bool) }

// Verdict is where an item that is not done goes when its lease ends.
type Verdict string

// The verdicts.
const (
	Retry  Verdict = "retry"
	Snooze Verdict = "snooze" // among the retries, with no failure counted
	Keep   Verdict = "keep"   // the same, and first in line
	Bury   Verdict = "bury"
	ToTail Verdict = "tail"
)

// Settlement ends a lease.
type Settlement struct {
	Lease     string
	Verdict   Verdict
	Delay     time.Duration // of a retry or a snooze
	Cause     string        // of a retry or a burial
	Key       string        // the item's, which stays taken while it is among the retries
	IfExpired bool          // do nothing if the holder has renewed it
}

// Settle ends up to MaxLeases leases, and reports for at least the first whether
// it was there to end.
func (q *Queue) Settle(ctx context.Context, settlements []Settlement) ([]bool, error) {
	reply, err := q.run(ctx, q.link.Background, settleScript, settleArgs(settlements)...)
	return bools(reply), err
}

// Settle is [Queue.Settle] as part of a round.
func (r *Round) Settle(q *Queue, settlements []Settlement) *Answer[[]bool] {
	return addScript(r, q, settleScript, bools, settleArgs(settlements))
}

func settleArgs(settlements []Settlement) []any {
	args := append(make([]any, 0, 1+6*len(settlements)), callerClock())
	for _, s := range settlements {
		args = append(args, s.Lease, string(s.Verdict), ceilMicros(s.Delay), s.Cause, s.Key, flag(s.IfExpired))
	}
	return args
}

// CountReturn counts a payload's trips back to the ready list, until memory
// passes without one.
func (q *Queue) CountReturn(ctx context.Context, payload []byte, memory time.Duration) (int, error) {
	digest := sha256.Sum256(payload)
	counter := sideKey("returns-"+hex.EncodeToString(digest[:16]), q.Keys.Ready)
	reply, err := q.runWith(ctx, q.link.Background, countReturnScript, extraKeys{"counter": counter}, memory.Milliseconds())
	return reply.Int(), err
}
