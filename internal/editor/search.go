package editor

import (
	"context"
	"slices"

	"github.com/rdelay/rdelay/internal/store"
)

// maxSoughtBytes is small because the payloads go out again with every page.
const maxSoughtBytes = 128 << 10

// search asks for a pending item that holds a payload.
type search struct {
	payload   []byte
	exclusive bool // it will be removed, so no other such search may get the same item
}

type found struct {
	id store.ID
	ok bool
}

// Contains reports whether a pending item holds payload.
func (e *Editor) Contains(ctx context.Context, payload []byte) (bool, error) {
	result, err := e.find(ctx, search{payload: payload})
	return result.ok, err
}

// Remove removes one pending item that holds payload: the first offered if that is near
// the order list's head, and otherwise the first due.
func (e *Editor) Remove(ctx context.Context, payload []byte) (bool, error) {
	for {
		result, err := e.find(ctx, search{payload: payload, exclusive: true})
		if !result.ok {
			return false, err
		}
		if removed, err := e.Cancel(ctx, store.Target{ID: result.id}); removed || err != nil {
			return removed, err
		}
	}
}

func (e *Editor) find(ctx context.Context, s search) (found, error) {
	// A copy, since the shared search can outlast a caller whose context ends.
	s.payload = slices.Clone(e.canonical(s.payload))
	result, err := e.searches.Do(ctx, s)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err() // a search changes nothing, so its outcome is known
	}
	return result, err
}

func (e *Editor) canonical(payload []byte) []byte {
	if e.config.Canonical != nil {
		if canonical, ok := e.config.Canonical(payload); ok {
			return canonical
		}
	}
	return payload
}

func fitSearches(searches []search) int {
	bytes := 0
	for i, s := range searches {
		if bytes += len(s.payload); i > 0 && bytes > maxSoughtBytes {
			return i
		}
	}
	return len(searches)
}

// searchAll answers all searches with one pass over the queue.
func (e *Editor) searchAll(ctx context.Context, searches []search) ([]found, error) {
	results := make([]found, len(searches))
	unanswered := map[string][]int{}
	for i, s := range searches {
		unanswered[string(s.payload)] = append(unanswered[string(s.payload)], i)
	}
	taken := map[store.ID][]byte{} // by exclusive searches

	sought := func() (payloads [][]byte) {
		if e.config.Canonical != nil {
			return nil // Redis cannot compare these
		}
		for i, s := range searches {
			if !results[i].ok {
				payloads = append(payloads, s.payload)
			}
		}
		for _, payload := range taken {
			if unanswered[string(payload)] != nil {
				payloads = append(payloads, payload) // its item may be met again
			}
		}
		return payloads
	}

	for matches, err := range e.config.Store.Search(ctx, sought) {
		if err != nil {
			return nil, err
		}
		for _, item := range matches {
			payload := e.canonical(item.Payload)
			left := slices.DeleteFunc(unanswered[string(payload)], func(i int) bool {
				if searches[i].exclusive {
					if _, isTaken := taken[item.ID]; isTaken {
						return false
					}
					taken[item.ID] = searches[i].payload
				}
				results[i] = found{item.ID, true}
				return true
			})
			if len(left) > 0 {
				unanswered[string(payload)] = left
			} else {
				delete(unanswered, string(payload))
			}
		}
		if len(unanswered) == 0 || e.config.Scope.Err() != nil {
			return results, e.config.Scope.Err()
		}
	}
	return results, nil
}
