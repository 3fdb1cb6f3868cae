package editor

import (
	"errors"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// pieces is what an edit's earlier calls did. A key with several holders may take several
// calls to free, and the last call's answer alone would not be the truth.
type pieces struct {
	removed bool // some holders
	late    bool // another left before its turn, and may be delivered
}

// add takes an outcome that is Again, and prepares the edit for its next call.
func (p *pieces) add(edit *store.Edit, outcome store.Outcome) {
	p.removed, p.late, edit.Resent = p.removed || outcome.Partial, p.late || outcome.Late, true
	if outcome.Partial || outcome.Late {
		edit.NextHolder = outcome.NextHolder
		// The index had every holder when the edit began. ErrBehind now would start it anew.
		edit.AnyOrigin, edit.Target.AnyOrigin = false, false
	}
}

// conclude turns the last call's outcome into that of the whole edit.
func (p *pieces) conclude(outcome store.Outcome) store.Outcome {
	if p.removed && outcome.Err != nil && !errors.Is(outcome.Err, fault.ErrOutcomeUnknown) && !errors.Is(outcome.Err, fault.ErrNotDurable) {
		return unknown(outcome.Err) // any other error says that nothing has changed
	}
	outcome.Done = outcome.Done && !p.late
	return outcome
}
