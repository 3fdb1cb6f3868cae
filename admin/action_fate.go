package admin

import (
	"errors"
	"io"
	"iter"

	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/internal/fault"
)

// fate is what actions have done to a selected item.
type fate uint8

const (
	unreached fate = iota
	gone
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
	case err != nil && found == 0 && !errors.Is(err, fault.ErrOutcomeUnknown) && !errors.Is(err, fault.ErrNotDurable):
		return unreached
	}
	return maybeChanged
}

// Unfinished yields the IDs of the pending items and retries that an action left when it
// failed. Select those to finish a [By] and move no item twice.
//
// After [rdelay.ErrOutcomeUnknown] it includes the pending items in doubt, since the ID of
// one that did move names no item. It leaves out the retries in doubt, which keep their IDs.
func (s *Selection) Unfinished() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, state := range []State{StatePending, StateRetrying} {
			list := s.targets[state]
			if list == nil {
				continue
			}
			for t := range list.all() {
				id, f := t.name, list.fates[t.index]
				if state == StatePending {
					id = t.id().String()
				}
				if (f == unreached || f == maybeChanged && state == StatePending) && !yield(id) {
					return
				}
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

func (a *action) settleAll(targets []target, f fate) {
	for _, t := range targets {
		a.targets.settle(t.index, f)
	}
}
