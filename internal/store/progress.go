package store

import (
	"context"
	"errors"
	"strings"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// A second run would change nothing, but would give a false outcome.
var (
	relayScript    = link.NewScript("relay", link.Once)
	progressScript = link.NewScript("progress", link.Once)
)

// ErrProgressMoved means that a relay's progress did not have the expected value, so nothing was done.
var ErrProgressMoved = errors.New("the progress has moved")

// Progress is a change to a value in which an outbox's relay keeps its progress.
type Progress struct {
	Field    string
	From, To string // a field that does not exist is empty
}

func appendProgress(args []any, edits []Edit) []any {
	args = append(args, edits[0].Progress.Field, edits[0].Progress.From)
	for i := range edits {
		args = append(args, edits[i].Progress.To)
	}
	return args
}

// ReadProgress returns the value of a field.
func (q *Queue) ReadProgress(ctx context.Context, field string) (string, error) {
	reply, err := q.do(ctx, link.Repeatable, "hget", q.Keys.Progress(), field)
	return reply.Text(), err
}

// MoveProgress changes a relay's progress with no edit, or returns ErrProgressMoved.
func (q *Queue) MoveProgress(ctx context.Context, c Progress) error {
	reply, err := q.run(ctx, q.writes, progressScript, c.Field, c.From, c.To)
	switch {
	case err != nil && !errors.Is(err, fault.ErrNotDurable):
		return err
	case !reply.Bool():
		return ErrProgressMoved
	}
	return nil
}

// EachHeldPayload visits the payloads of leased, retrying and dead items. Unlike a walk
// of those states, it cannot miss an item that moves between them.
func (q *Queue) EachHeldPayload(ctx context.Context, visit func(payload string)) error {
	for cursor := "0"; ; {
		reply, err := q.do(ctx, link.Repeatable, "hscan", q.Keys.Items(), cursor, "count", 100)
		if err != nil {
			return err
		}
		for field := range reply.At(1).Rows(2) {
			if !strings.Contains(field.At(0).Text(), ":") {
				visit(field.At(1).Text())
			}
		}
		if cursor = reply.At(0).Text(); cursor == "0" {
			return nil
		}
	}
}
