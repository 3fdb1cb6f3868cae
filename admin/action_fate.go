package admin

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/internal/fault"
)

// fate is what actions have done to a selected item.
type fate uint8

const (
	unreached fate = iota
	gone
	fellDue // gone, with its due time past
	maybeChanged
	changed
)

// settle keeps the highest fate, since a second action finds gone what the first changed.
func (l *targetList) settle(index int, f fate) { l.fates[index] = max(l.fates[index], f) }

// fateOfCall is the fate of each item of a call that only counts those that it found.
func fateOfCall(handled, found int, err error) fate {
	switch {
	case err == nil && found == handled:
		return changed
	case err == nil && found == 0:
		return gone
	case err != nil && found == 0 && !inDoubt(err):
		return unreached
	}
	return maybeChanged
}

// inDoubt reports whether a call that failed may have changed something.
func inDoubt(err error) bool {
	return errors.Is(err, fault.ErrOutcomeUnknown) || errors.Is(err, fault.ErrNotDurable)
}

// FellDue returns the refs, for [Selector.IDs], of the pending items that an action missed
// because they fell due first, and that still wait in the ready list. It follows those that
// were due within an hour of the selection. Ready items have no identity, so an equal
// payload may stand for one that a consumer has taken.
func (s *Selection) FellDue(ctx context.Context) (refs []string, err error) {
	var sought []string
	if list := s.targets[StatePending]; list != nil {
		for index, digest := range list.dueSoon {
			if list.fates[index] == fellDue {
				sought = append(sought, readyRef{anywhere + index, digest}.String()) // equal refs would count as one
			}
		}
	}
	if sought == nil {
		return nil, nil
	}
	_, err = s.queue.Search(ctx, Selector{States: []State{StateReady}, IDs: sought}, nil, func(item Item) bool {
		refs = append(refs, item.Ref())
		return true
	})
	return refs, err
}

// noteIfDueSoon keeps what [Selection.FellDue] needs of the pending item that is added next.
// They come in due order, so those that are due soon are the list's first.
func (l *targetList) noteIfDueSoon(item Item) {
	if len(l.dueSoon) == l.length && time.Until(item.Time) < time.Hour {
		l.dueSoon = append(l.dueSoon, digestOf(item.Payload))
	}
}

// Waiting yields the IDs of the selected pending items and retries, with the times that they
// had then. Keep them before a [By]: if it stops, those that still have these times are left to move.
func (s *Selection) Waiting() iter.Seq2[string, time.Time] {
	return func(yield func(string, time.Time) bool) {
		for state, t := range s.allTargets() {
			id := t.name
			if state == StatePending {
				id = t.id().String()
			}
			if (state == StatePending || state == StateRetrying) && !yield(id, t.score.Time()) {
				return
			}
		}
	}
}

// TrimSaved copies what [SelectOptions.Save] got to w, without the items that an action is
// known not to have changed, which an import would double. It returns how many it kept. Any
// beyond [Outcome.Changed] are in doubt.
func (s *Selection) TrimSaved(w io.Writer, saved io.Reader) (int, error) {
	var keep []bool
	for _, state := range s.states {
		if list := s.targets[state]; list != nil {
			for _, f := range list.fates {
				keep = append(keep, f >= maybeChanged)
			}
		}
	}
	return queuefile.Trim(w, saved, keep)
}

// settleCall takes note of a call that only counts the items that it found.
func (a *action) settleCall(targets []target, found int, err error) {
	f := fateOfCall(len(targets), found, err)
	for _, t := range targets {
		a.targets.settle(t.index, f)
	}
	if err == nil {
		a.record(len(targets), found)
		return
	}
	if a.record(found, found); inDoubt(err) {
		a.outcome.Unknown += len(targets) - found
	}
}
