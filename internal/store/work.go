package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	claimScript       = link.NewScript("claim", link.Consuming)
	renewScript       = link.NewScript("renew", link.Repeatable)
	countReturnScript = link.NewScript("count_return", link.Once)
	// A second run is harmless, but would report the leases as lost.
	acknowledgeScript = link.NewScript("acknowledge", link.Once)
	settleScript      = link.NewScript("settle", link.Once)
)

// MaxLeases is the most leases that one call claims, renews or settles.
const MaxLeases = 500

// Claim is an item under lease.
type Claim struct {
	ID      string
	Lease   string
	Attempt int
	Payload []byte
}

// Claimed is the result of one claim call.
type Claimed struct {
	Claims   []Claim
	Expired  []Claim       // any worker's, with Lease and Attempt only
	Wait     time.Duration // until there is more to do; negative if only the ready list can tell
	Vanished int           // retries whose payload was evicted
}

// Claim leases up to limit items under a token that is used only once. It makes
// one attempt, so that the caller knows when the leases began.
func (q *Queue) Claim(ctx context.Context, token string, lease time.Duration, limit int) (Claimed, error) {
	keys := q.Keys.bind(claimScript, nil)
	reply, err := q.link.Background.Attempt(ctx, claimScript, keys, callerClock(), token, lease.Milliseconds(), min(limit, MaxLeases))
	result := Claimed{
		Claims:   make([]Claim, 0, reply.At(0).Len()/3+reply.At(1).Len()),
		Wait:     time.Duration(min(reply.At(3).Int64(), time.Hour.Milliseconds())) * time.Millisecond,
		Vanished: reply.At(4).Int(),
	}
	for row := range reply.At(0).Rows(3) {
		id := row.At(0).Text()
		result.Claims = append(result.Claims, Claim{ID: id, Lease: id + " " + token, Attempt: row.At(1).Int(), Payload: row.At(2).Bytes()})
	}
	for i := range reply.At(1).Len() {
		id := token + "." + strconv.Itoa(i+1)
		result.Claims = append(result.Claims, Claim{ID: id, Lease: id, Attempt: 1, Payload: reply.At(1).At(i).Bytes()})
	}
	for row := range reply.At(2).Rows(2) {
		result.Expired = append(result.Expired, Claim{Lease: row.At(0).Text(), Attempt: row.At(1).Int()})
	}
	return result, q.explain(ctx, err, keys...)
}

// Renew extends up to MaxLeases leases, and reports which were still held.
func (q *Queue) Renew(ctx context.Context, leases []string, lease time.Duration) ([]bool, error) {
	args := appendStrings([]any{callerClock(), lease.Milliseconds()}, leases)
	reply, err := q.run(ctx, q.link.Background, renewScript, args...)
	return link.Map(reply, link.Reply.Bool), err
}

// Acknowledge ends up to MaxLeases leases and forgets their items. It reports for
// each whether it was there to end.
func (q *Queue) Acknowledge(ctx context.Context, leases []string) ([]bool, error) {
	args := appendStrings(make([]any, 0, len(leases)), leases)
	reply, err := q.run(ctx, q.link.Background, acknowledgeScript, args...)
	return link.Map(reply, link.Reply.Bool), err
}

// Verdict is where an item that is not done goes when its lease ends.
type Verdict string

// The verdicts.
const (
	Retry  Verdict = "retry"
	Bury   Verdict = "bury"
	ToHead Verdict = "head"
	ToTail Verdict = "tail"
)

// Settlement ends a lease.
type Settlement struct {
	Lease     string
	Verdict   Verdict
	Delay     time.Duration // before a retry
	Cause     string        // of a retry or a burial
	IfExpired bool          // do nothing if the holder has renewed it
}

// Settle ends up to MaxLeases leases, and reports for at least the first whether
// it was there to end.
func (q *Queue) Settle(ctx context.Context, settlements []Settlement) ([]bool, error) {
	args := append(make([]any, 0, 1+5*len(settlements)), callerClock())
	for _, s := range settlements {
		args = append(args, s.Lease, string(s.Verdict), ceilMicros(s.Delay), s.Cause, flag(s.IfExpired))
	}
	reply, err := q.run(ctx, q.link.Background, settleScript, args...)
	return link.Map(reply, link.Reply.Bool), err
}

// CountReturn counts a payload's trips back to the ready list, until memory
// passes without one.
func (q *Queue) CountReturn(ctx context.Context, payload []byte, memory time.Duration) (int, error) {
	digest := sha256.Sum256(payload)
	counter := sideKey("returns-"+hex.EncodeToString(digest[:16]), q.Keys.Ready)
	reply, err := q.runWith(ctx, q.link.Background, countReturnScript, extraKeys{"counter": counter}, memory.Milliseconds())
	return reply.Int(), err
}
