package admin

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// StalledAfter is how long a source may go without success before [Transferrer.Stalled]
// lists it. That is ten missed polls.
const StalledAfter = 10 * time.Second

// TransferSource is a queue or a pattern of a [Transferrer].
type TransferSource struct {
	Name    string
	Pattern bool
}

// Stalled returns the queues whose transfer has not worked within [StalledAfter], and the
// patterns whose SCAN has not, sorted by name. It does not ask Redis. A backlog does not
// count, and at the start a source is stalled until it first works.
func (t *Transferrer) Stalled() []TransferSource {
	return t.health.where(func(h *sourceHealth) bool {
		last := h.lastWorked.Load()
		return last == nil || time.Since(*last) > StalledAfter
	})
}

// Queues returns the names of the queues that it transfers now, sorted, as for a [Watcher].
func (t *Transferrer) Queues() (names []string) {
	for _, source := range t.health.where(func(*sourceHealth) bool { return true }) {
		if !source.Pattern {
			names = append(names, source.Name)
		}
	}
	return names
}

// Unseen returns the named queues that have had no item since Run began, and the patterns
// that have matched no queue, sorted by name. Each may be mistyped, or meant for another
// database. One that is stalled is left out, since nothing is known of it.
func (t *Transferrer) Unseen(ctx context.Context) []TransferSource {
	stalled := t.Stalled()
	unseen := t.health.where(func(h *sourceHealth) bool { return !h.seen.Load() })
	return slices.DeleteFunc(unseen, func(source TransferSource) bool {
		_, isStalled := slices.BinarySearchFunc(stalled, source, compareSources)
		return isStalled || !source.Pattern && !t.isEmpty(ctx, source)
	})
}

// isEmpty also looks at the states that transfer does not see. It is false if unknown.
func (t *Transferrer) isEmpty(ctx context.Context, source TransferSource) bool {
	q, err := Open(t.client, source.Name)
	if err != nil {
		return false
	}
	stats, err := q.store.Stats(ctx)
	if stats.Items() > 0 {
		t.health.of(source).seen.Store(true)
		return false
	}
	return err == nil
}

// transferHealth knows how each source is doing.
type transferHealth struct {
	mu      sync.Mutex
	sources map[TransferSource]*sourceHealth
}

type sourceHealth struct {
	lastWorked atomic.Pointer[time.Time]
	seen       atomic.Bool
}

func (h *sourceHealth) worked() { h.lastWorked.Store(new(time.Now())) }

// add begins a source's record. A queue that was just found starts out well, so that
// no health check fails before its first transfer.
func (h *transferHealth) add(source TransferSource, found bool) *sourceHealth {
	added := &sourceHealth{}
	if found {
		added.worked()
		added.seen.Store(true)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sources == nil {
		h.sources = map[TransferSource]*sourceHealth{}
	}
	h.sources[source] = added
	return added
}

func (h *transferHealth) of(source TransferSource) *sourceHealth {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sources[source]
}

func (h *transferHealth) remove(source TransferSource) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.sources, source)
}

func (h *transferHealth) where(holds func(*sourceHealth) bool) (sources []TransferSource) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for source, health := range h.sources {
		if holds(health) {
			sources = append(sources, source)
		}
	}
	slices.SortFunc(sources, compareSources)
	return sources
}

// compareSources puts a queue before a pattern of the same text.
func compareSources(a, b TransferSource) int {
	switch {
	case a.Name != b.Name || a.Pattern == b.Pattern:
		return cmp.Compare(a.Name, b.Name)
	case a.Pattern:
		return 1
	}
	return -1
}
