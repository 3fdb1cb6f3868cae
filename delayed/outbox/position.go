package outbox

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rdelay/rdelay/internal/store"
)

// cursor is a row's place in the order in which rows are sent.
type cursor struct {
	Due int64  `json:"due"`
	Key []byte `json:"key"`
}

// position says which rows Redis has. It is stored in Redis, by the script that applies them.
type position struct {
	Batch  int64   `json:"batch"`            // Redis has every batch up to this, apart from Replay
	After  *cursor `json:"after,omitempty"`  // and the next batch, up to this row
	Replay *replay `json:"replay,omitempty"` // what it has lost
	Lost   int64   `json:"lost,omitempty"`   // the last batch when a loss was last found

	Refused *refusal `json:"refused,omitempty"` // rows that must leave their batch before anything is sent
}

// refusal is a row that Redis would not take, and the later offers of its batch from a size up.
type refusal struct {
	cursor

	Batch int64 `json:"batch"`
	Size  int   `json:"size"`
}

// replay is the batches above From and up to To, of which Redis has the rows up to After.
type replay struct {
	From  int64   `json:"from"`
	To    int64   `json:"to"`
	After *cursor `json:"after,omitempty"`
	Began int64   `json:"began"`
}

// progress is a value as it was read from Redis, so that it can be changed only if it is still there.
type progress[V position | mark] struct {
	field, text string
	value       V
}

func readProgress[V position | mark](ctx context.Context, q *store.Queue, field string) (c progress[V], err error) {
	c.field = field
	if c.text, err = q.ReadProgress(ctx, field); c.text == "" {
		return c, err
	}
	if err := json.Unmarshal([]byte(c.text), &c.value); err != nil {
		return c, fmt.Errorf("the field %s of %s is damaged; delete it, and the relay replays the table: %w", field, q.Keys.Progress(), err)
	}
	return c, nil
}

// moveTo returns the change for Redis to make.
func (c *progress[V]) moveTo(value V) store.Progress {
	text, _ := json.Marshal(value) //nolint:errchkjson // numbers and bytes cannot fail
	change := store.Progress{Field: c.field, From: c.text, To: string(text)}
	c.text, c.value = change.To, value
	return change
}
