package store

import (
	"context"
	"errors"

	"github.com/rdelay/rdelay/internal/link"
)

// Each acts on what it finds, so a second run does no harm.
var (
	readUnkeyedScript = link.NewScript("read_unkeyed", link.Repeatable)
	bindKeysScript    = link.NewScript("bind_keys", link.Repeatable)
)

// ErrBehind answers a call with AnyOrigin set, while items may be pending that no key
// function has seen. The call did nothing.
var ErrBehind = errors.New("the key index lacks the newest items")

// UnkeyedState says what a page of unkeyed items is part of.
type UnkeyedState string

// The states, in the order that a process meets them.
const (
	UnkeyedScan  UnkeyedState = "scan"  // the first scan of the whole queue
	UnkeyedWatch UnkeyedState = "watch" // nothing, as another process scans
	UnkeyedMore  UnkeyedState = "more"  // items that arrived since
	UnkeyedLast  UnkeyedState = "last"  // the last of those
)

// Undecoded stands for the items that a process has failed to decode. They wait in order
// of arrival, so it need not read them again.
type Undecoded struct {
	UpTo  string // the serial of the last item that it has read
	Count int
}

// Unkeyed is a page of pending items that a key function has yet to see.
type Unkeyed struct {
	State UnkeyedState
	Items []Pending

	Cursor, NextCursor string    // of a scan
	Undecoded          Undecoded // otherwise: Count is of those before the page, and UpTo is its end
}

// ReadUnkeyed returns the next page. It scans on only if the scan stands at the cursor.
func (q *Queue) ReadUnkeyed(ctx context.Context, cursor string, known Undecoded) (Unkeyed, error) {
	if known.UpTo == "" {
		known.UpTo = "0"
	}
	reply, err := q.run(ctx, q.link.Blocking, readUnkeyedScript, callerClock(), cursor, known.UpTo, known.Count)
	page := Unkeyed{State: UnkeyedState(reply.At(0).Text()), Items: pendingOf(reply.At(4))}
	if page.State == UnkeyedScan || page.State == UnkeyedWatch {
		page.Cursor, page.NextCursor = reply.At(1).Text(), reply.At(2).Text()
	} else {
		page.Undecoded = Undecoded{UpTo: reply.At(2).Text(), Count: reply.At(3).Int()}
	}
	return page, err
}

// Binding is what a key function made of an item.
type Binding struct {
	ID      ID
	Decoded bool
	Key     string // empty if the item has none
}

// BindKeys stores the keys of a page. It reports false if another process has taken over the
// page's scan or, outside a scan, if an item has left, perhaps for a new due time.
func (q *Queue) BindKeys(ctx context.Context, page Unkeyed, bindings []Binding) (bool, error) {
	args := append(make([]any, 0, 3+4*len(bindings)), callerClock(), page.Cursor, page.NextCursor)
	for _, b := range bindings {
		args = append(args, b.ID.Due.String(), b.ID.Tag, flag(b.Decoded), b.Key)
	}
	reply, err := q.run(ctx, q.link.Blocking, bindKeysScript, args...)
	return reply.Bool(), err
}
