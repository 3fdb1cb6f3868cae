//go:build integration

package conformance_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// timetable is a delayed queue of letters, each due at its place in the alphabet.
type timetable struct {
	*delayed.Queue[string]
	e     *te.Env
	start time.Time
}

const step = 20 * time.Millisecond

// newTimetable offers the letters in the given order. They fall due at once, but
// stay pending until a test calls deliver.
func newTimetable(t *testing.T, letters ...string) timetable {
	e := te.New(t)
	q := timetable{Queue: openDelayed(e, delayed.WithoutTransfer()), e: e, start: e.Now().Truncate(time.Millisecond)}
	for _, letter := range letters {
		te.Must(q.OfferAt(e.Ctx, letter, q.due(letter)))
	}
	return q
}

func openDelayed(e *te.Env, options ...delayed.Option) *delayed.Queue[string] {
	return te.Must(delayed.Open(e.Ctx, e.Client, "letters", compat.String(), options...))
}

func (q timetable) due(letter string) time.Time {
	return q.start.Add(time.Duration(letter[0]-'a') * step)
}

func (q timetable) pending() []string {
	var letters []string
	for item, err := range q.Pending(q.e.Ctx) {
		letters = append(letters, te.Must(item, err).Value)
	}
	return letters
}

func (q timetable) removeIf(pick func(letter string) bool) int {
	return te.Must(q.RemoveFunc(q.e.Ctx, func(item delayed.Item[string]) bool { return pick(item.Value) }))
}

// deliver returns all that arrives ahead of an item due after every letter, so a
// test need not sleep to see that something never does.
func (q timetable) deliver() []string {
	const end = "end"
	te.Must(q.OfferAt(q.e.Ctx, end, q.due("g")))
	var letters []string
	for letter, err := range openDelayed(q.e).Ready().Consume(q.e.Ctx) {
		if te.Must(letter, err) == end {
			return letters
		}
		letters = append(letters, letter)
	}
	panic("the last item never arrived")
}

func oneOf(letters ...string) func(string) bool {
	return func(letter string) bool { return slices.Contains(letters, letter) }
}

// testDealyedQueue
func TestItemsArriveInDueOrderAndNeverEarly(t *testing.T) {
	e := te.New(t)
	q := openDelayed(e)
	start := e.Now().Add(200 * time.Millisecond).Truncate(time.Millisecond)
	offers := []string{"a", "twin", "d", "twin", "c"}
	var requests []delayed.OfferRequest[string]
	for i, place := range []time.Duration{0, 4, 3, 1, 2} {
		requests = append(requests, delayed.OfferRequest[string]{Value: offers[i], At: start.Add(place * step)})
	}
	te.Must(q.OfferBatch(e.Ctx, requests))

	for place, want := range []string{"a", "twin", "c", "d", "twin"} {
		te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), want)
		if early := start.Add(time.Duration(place) * step).Sub(e.Now()); early > 0 {
			t.Errorf("%q arrived %v early", want, early)
		}
		if n := te.Must(q.Len(e.Ctx)); n >= len(offers)-place {
			t.Errorf("%d items are pending after %d were taken", n, place+1)
		}
	}
}

// testDestroy
func TestClosingEveryHandleStopsTheTransfer(t *testing.T) {
	e := te.New(t)
	idle := openDelayed(e, delayed.WithoutTransfer())
	for range 2 {
		te.OK(t, openDelayed(e, delayed.WithPollInterval(step)).Close())
	}
	te.Must(idle.Offer(e.Ctx, "a", 0))

	e.Await("the item is long overdue", func() bool {
		stats := te.Must(idle.Stats(e.Ctx))
		te.Equal(t, "ready", stats.Ready, 0)
		return stats.Overdue > 10*step
	})
}

// testDealyedQueueReadAll, where Java lists in offer order.
func TestPendingListsInDueOrder(t *testing.T) {
	te.Equal(t, "pending", newTimetable(t, "c", "a", "b").pending(), []string{"a", "b", "c"})
}

// testDealyedQueueContains, testDealyedQueueContainsAll
func TestContainsFindsOnlyPendingValues(t *testing.T) {
	q := newTimetable(t, "c", "a", "b")
	for _, letter := range []string{"a", "b", "c", "a"} {
		te.Equal(t, "contains "+letter, te.Must(q.Contains(q.e.Ctx, letter)), true)
	}
	te.Equal(t, "contains d", te.Must(q.Contains(q.e.Ctx, "d")), false)
}

// testRemove, testDealyedQueueRemove
func TestRemovedValueIsNeverDelivered(t *testing.T) {
	q := newTimetable(t, "c", "a", "b")
	te.Equal(t, "removed d", te.Must(q.Remove(q.e.Ctx, "d")), false)
	te.Equal(t, "removed a", te.Must(q.Remove(q.e.Ctx, "a")), true)

	te.Equal(t, "contains a", te.Must(q.Contains(q.e.Ctx, "a")), false)
	te.Equal(t, "pending", q.pending(), []string{"b", "c"})
	te.Equal(t, "delivered", q.deliver(), []string{"b", "c"})
}

// testRemoveAll, testDealyedQueueRemoveAll
func TestRemoveFuncAsRemoveAll(t *testing.T) {
	q := newTimetable(t, "c", "a", "b")
	te.Equal(t, "removed", q.removeIf(oneOf("a", "b")), 2)
	te.Equal(t, "pending", q.pending(), []string{"c"})
	te.Equal(t, "removed", q.removeIf(oneOf("c", "d")), 1)

	te.Equal(t, "length", te.Must(q.Len(q.e.Ctx)), 0)
	te.Equal(t, "delivered", q.deliver(), nil)
}

// testDealyedQueueRetainAll. Java goes on to deliver what retainAll dropped.
func TestRemoveFuncAsRetainAll(t *testing.T) {
	q := newTimetable(t, "c", "a", "b")
	retain := func(letters ...string) int {
		return q.removeIf(func(letter string) bool { return !slices.Contains(letters, letter) })
	}
	te.Equal(t, "dropped", retain("a", "b", "c"), 0)
	te.Equal(t, "dropped", retain("c", "a", "b", "f"), 0)
	te.Equal(t, "dropped", retain("a", "c"), 1)

	te.Equal(t, "pending", q.pending(), []string{"a", "c"})
	te.Equal(t, "delivered", q.deliver(), []string{"a", "c"})
}

// testDealyedQueuePeek
func TestPeekPendingShowsTheFirstOffered(t *testing.T) {
	q := newTimetable(t, "c", "a", "b")
	te.Equal(t, "peeked", te.Found(q.PeekPending(q.e.Ctx)).Value, "c")
	te.Equal(t, "length", te.Must(q.Len(q.e.Ctx)), 3)
}

// testPoll, testPollLimited, testDelayedQueueOrder
func TestPopPendingFollowsOfferOrder(t *testing.T) {
	offered := []string{"a", "d", "c", "b"}
	q := newTimetable(t, offered...)
	te.Must(q.Offer(q.e.Ctx, "not due", time.Hour))

	for _, want := range append(offered, "not due") {
		te.Equal(t, "popped", te.Found(q.PopPending(q.e.Ctx)).Value, want)
	}
	te.Equal(t, "popped another", te.Present(q.PopPending(q.e.Ctx)), false)
	te.Equal(t, "delivered", q.deliver(), nil)
}
