package admin

import (
	"context"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/store"
)

// NameForm is one of the two ways to write a name that give the same keys. The queues
// "shop" and "{shop}" share their pending items, but each has its own ready list.
//
// Which is meant shows in the queue's record, or else in the one ready list that exists,
// or else in a name or a pattern's literal start. Where none does, as for a queue that only
// Java has used and the pattern "*", the name is in doubt.
type NameForm string

// The forms.
const (
	NamesPlain    = NameForm(finder.Plain)
	NamesInBraces = NameForm(finder.Braced)
)

// ErrNameInDoubt means that a queue was left alone, since its items might have gone to a
// list that nobody reads; see [NameForm]. [Queue.Register] ends the doubt.
var ErrNameInDoubt = fault.ErrNameInDoubt

// Register records that this is a delayed queue, and that this is its exact name. Patterns
// then find it, and the other form of the name is refused. A queue that a Go process has
// had open with items is registered already.
//
// The record lasts 30 days after the queue last had work or was exported.
//
// It overrules an earlier record, and processes that transfer under the other name stop.
// Items on that name's ready list stay there.
func (q *Queue) Register(ctx context.Context) error {
	return q.core.Do("register", func() error {
		if err := q.store.CheckTypes(ctx, q.store.Keys.Ready, q.store.Keys.Record()); err != nil {
			return err
		}
		return q.store.Note(ctx, store.Registrar)
	})
}
