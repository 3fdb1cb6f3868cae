package worker

import (
	"context"
	"slices"
	"sync"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/session"
	"github.com/rdelay/rdelay/internal/store"
)

// owners decides which of a group's patterns takes a queue, if any.
type owners struct {
	mu sync.Mutex
	// A closed queue stays here if a pattern fits it, which would give it to the wrong handler.
	handled  map[queueID]*handle.Core // nil once it is closed
	patterns map[*session.Session][]selector
}

type queueID struct {
	session *session.Session
	name    string
}

// selector is a pattern and its filter, which may be nil.
type selector struct {
	glob   *finder.Pattern
	filter func(name string) bool
}

func (s selector) takes(name string) bool {
	return s.glob.Takes(name) && (s.filter == nil || s.filter(name))
}

func (o *owners) addHandled(queue *handle.Core) {
	id := queueID{queue.Session, queue.Name}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.handled == nil {
		o.handled = map[queueID]*handle.Core{}
	}
	o.handled[id] = queue
	context.AfterFunc(queue.Scope.Context(), func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		switch fits := func(s selector) bool { return s.glob.Takes(id.name) || s.glob.Takes(store.Twin(id.name)) }; {
		case o.handled[id] != queue: // it was opened again
		case slices.ContainsFunc(o.patterns[id.session], fits):
			o.handled[id] = nil
		default:
			delete(o.handled, id)
		}
	})
}

func (o *owners) isHandled(s *session.Session, name string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, handled := o.handled[queueID{s, name}]
	return handled
}

// addPattern returns the test of whether a queue is the new pattern's.
func (o *owners) addPattern(s *session.Session, added selector) (owns func(name string) bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	earlier := o.patterns[s]
	if slices.ContainsFunc(earlier, func(e selector) bool { return e.filter == nil && e.glob.String() == added.glob.String() }) {
		return nil, fault.Invalid("the group handles this pattern already")
	}
	if o.patterns == nil {
		o.patterns = map[*session.Session][]selector{}
	}
	o.patterns[s] = append(o.patterns[s], added)
	return func(name string) bool {
		// A transfer for shop would take the pending items of {shop}.
		return !o.isHandled(s, name) && !o.isHandled(s, store.Twin(name)) &&
			!slices.ContainsFunc(earlier, func(e selector) bool { return e.takes(name) }) && added.takes(name)
	}, nil
}
