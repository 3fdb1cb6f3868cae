package store

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/rdelay/rdelay/internal/link"
)

// A second run writes the same IDs again.
var buryScript = link.NewScript("bury", link.Repeatable)

// MaxCauseSize is how much of an error's text is kept with an item, in bytes.
const MaxCauseSize = 4096

// CauseOf returns the text of an error as it is kept with an item: short, and valid UTF-8.
func CauseOf(err error) string {
	text := strings.ToValidUTF8(fmt.Sprint(err), "\uFFFD") // unlike err.Error, Sprint survives a typed nil
	return strings.ToValidUTF8(text[:min(len(text), MaxCauseSize)], "")
}

// Rejected is a payload that has left the queue, and why its consumer cannot use it.
type Rejected struct {
	Payload []byte
	Err     error
}

// Bury keeps the payloads of one pop as dead letters, and returns their IDs.
func (q *Queue) Bury(ctx context.Context, items []Rejected) ([]string, error) {
	ids, args := make([]string, len(items)), []any{callerClock()}
	for i, item := range items {
		ids[i] = hex.EncodeToString([]byte(q.tags.Next()))
		args = append(args, ids[i], item.Payload, CauseOf(item.Err))
	}
	if _, err := q.run(ctx, q.link.Borrowed, buryScript, args...); err != nil {
		return nil, err
	}
	return ids, nil
}
