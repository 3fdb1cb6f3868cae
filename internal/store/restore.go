package store

import (
	"context"

	"github.com/rdelay/rdelay/internal/link"
)

// It checks that its work is still to be done. A second run's counts are short, but its effect is right.
var restoreScript = link.NewScript("restore", link.Repeatable)

// BatchFull reports whether a call with so many items and bytes should take no more.
func BatchFull(items, bytes int) bool { return items >= maxBatchItems || bytes >= maxBatchBytes }

// The states of a Restored that are not an item's.
const (
	RestoredRepeat        = "repeat"
	RestoredPendingRepeat = "pending-repeat" // its occurrence is to be pending too
)

// Restored is an item to put back in any state, or a repeat.
type Restored struct {
	State    string // "pending", "ready", "set-aside", "retrying", "dead", one of the above, or a move's "pending-or-aside"
	Body     []byte // the payload if ready, retrying or dead, and otherwise the entry
	Time     Score
	Name     string // the ID if retrying or dead, or the repeat's name
	Key      string
	Failures int
	Text     string // the last error, or the repeat's schedule
}

// Checkpoint is how far a file has been restored.
type Checkpoint struct {
	Digest  string
	Done    int
	Started Score // when the latest run began; 0 if an older release made it
}

// Restoration is the result of one restore call.
type Restoration struct {
	Done            int // of the whole file, by anyone
	Stored, Existed int // of this call
}

// Restore stores a batch of a file's items, if exactly from.Done items of that file
// have been done.
func (q *Queue) Restore(ctx context.Context, from Checkpoint, items []Restored) (Restoration, error) {
	args := append(make([]any, 0, 4+7*len(items)), q.Keys.Channel, from.Digest, from.Done, from.Started.String())
	for _, item := range items {
		args = append(args, item.State, item.Body, item.Time.String(), item.Name, item.Key, item.Failures, item.Text)
	}
	reply, err := q.run(ctx, q.writes, restoreScript, args...)
	return Restoration{Done: reply.At(0).Int(), Stored: reply.At(1).Int(), Existed: reply.At(2).Int()}, err
}

const startedSuffix = ":started"

// RestoredSoFar returns a file's checkpoint.
func (q *Queue) RestoredSoFar(ctx context.Context, digest string) (Checkpoint, error) {
	reply, err := q.do(ctx, link.Repeatable, "hmget", q.Keys.Imports(), digest, digest+startedSuffix)
	return Checkpoint{Digest: digest, Done: int(scoreOf(reply.At(0))), Started: scoreOf(reply.At(1))}, err
}

// SetRestored declares so many items of a file done.
func (q *Queue) SetRestored(ctx context.Context, digest string, done int) error {
	_, err := q.do(ctx, link.Once, "hset", q.Keys.Imports(), digest, done)
	return err
}

// ForgetRestored lets a file be restored again.
func (q *Queue) ForgetRestored(ctx context.Context, digest string) error {
	_, err := q.do(ctx, link.Once, "hdel", q.Keys.Imports(), digest, digest+startedSuffix)
	return err
}
