//go:build integration

package production

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// useEveryOperation checks each kind of call once, on queues whose names hold "orders".
func (a *app) useEveryOperation() {
	a.usePending(a.open("orders"))
	a.useKeys(a.open("orders-keyed"))
	a.useReady(a.open("{orders}:a").Ready(), a.open("{orders}:b").Ready())
	q := a.open("orders-failing")
	a.offer(q, "bad", 0)
	a.useDeadLetters(q, "bad")
}

func (a *app) usePending(q *queue) {
	t, ctx := a.t, a.ctx
	cancelled, moved := a.offer(q, "cancelled", time.Hour), a.offer(q, "moved", time.Hour)
	a.offer(q, "removed", time.Hour)
	a.offer(q, "cleared", 2*time.Hour)
	testenv.Equal(t, "the first offered", testenv.Found(q.PeekPending(ctx)).Value, "cancelled")
	testenv.Equal(t, "Cancel", testenv.Must(q.Cancel(ctx, cancelled)), true)
	testenv.Equal(t, "a second Cancel", testenv.Must(q.Cancel(ctx, cancelled)), false)
	testenv.Equal(t, "Remove", testenv.Must(q.Remove(ctx, "removed")), true)
	testenv.Found(q.Reschedule(ctx, moved, time.Unix(1, 0)))
	a.expectTake(q, "moved")
	testenv.Equal(t, "Len", testenv.Must(q.Len(ctx)), 1)

	testenv.Equal(t, "Expire", testenv.Must(q.Expire(ctx, time.Hour)), true)
	testenv.Equal(t, "TTL is set", testenv.Present(q.TTL(ctx)), true)
	testenv.Equal(t, "Persist", testenv.Must(q.Persist(ctx)), true)
	testenv.Equal(t, "Clear", testenv.Must(q.Clear(ctx)), 1)
	testenv.OK(t, q.Close())
}

func (a *app) useKeys(q *queue) {
	t, ctx, key := a.t, a.ctx, delayed.WithKey("order-42")
	a.offer(q, "first", time.Hour, key)
	testenv.Fails(t, testenv.ErrOf(q.Offer(ctx, "second", 0, key)), rdelay.ErrDuplicate)
	a.offer(q, "third", time.Hour, key, delayed.WithReplace())
	var pending []string
	for item, err := range q.Pending(ctx) {
		testenv.OK(t, err)
		pending = append(pending, item.Key+"="+item.Value)
	}
	testenv.Equal(t, "the pending items", pending, []string{"order-42=third"})
	testenv.Found(q.RescheduleKey(ctx, "order-42", time.Unix(1, 0)))
	a.expectTake(q, "third")

	a.offer(q, "fourth", time.Hour, key)
	testenv.Equal(t, "the key's holder", testenv.Found(q.LookupKey(ctx, "order-42")).Value, "fourth")
	testenv.Equal(t, "CancelKey", testenv.Must(q.CancelKey(ctx, "order-42")), true)
	a.awaitEmpty(q)
}

func (a *app) useReady(first, second *blocking.Queue[string]) {
	t, ctx := a.t, a.ctx
	for _, value := range []string{"moved", "removed", "drained"} {
		testenv.OK(t, first.Put(ctx, value))
	}
	testenv.Equal(t, "Peek", testenv.Found(first.Peek(ctx)), "moved")
	testenv.Equal(t, "Contains", testenv.Must(first.Contains(ctx, "removed")), true)
	testenv.Equal(t, "Remove", testenv.Must(first.Remove(ctx, "removed")), true)
	testenv.Equal(t, "TakeTo", testenv.Must(first.TakeTo(ctx, second)), "moved")
	testenv.Equal(t, "Drain", testenv.Must(first.Drain(ctx, 5)), []string{"drained"})
	value, from, err := blocking.TakeAny(ctx, first, second)
	testenv.OK(t, err)
	testenv.Equal(t, "TakeAny", value+" from "+from.Name(), "moved from "+second.Name())

	brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	testenv.Fails(t, testenv.ErrOf(first.Take(brief)), context.DeadlineExceeded)
}

// useDeadLetters fails the queue's one item until it is dead, and sends it back.
func (a *app) useDeadLetters(q *queue, value string) {
	t, ctx := a.t, a.ctx
	stop := a.work(q, func(context.Context, worker.Message[string]) error { return errors.New("no luck") }, worker.WithMaxAttempts(3))
	letter := a.awaitDeadLetter(q)
	stop()
	testenv.Equal(t, "the dead letter", letter,
		worker.DeadLetter{ID: letter.ID, Time: letter.Time, Payload: []byte(value), Attempts: 3, LastError: "no luck"})
	testenv.Equal(t, "SendBack", testenv.Must(worker.SendBack(ctx, q.Ready(), letter.ID)), 1)
	a.expectTake(q, value)
	a.awaitEmpty(q)
}

func (a *app) awaitDeadLetter(q *queue) (first worker.DeadLetter) {
	a.t.Helper()
	a.await("there is a dead letter", func() bool {
		for letter, err := range worker.DeadLetters(a.ctx, q.Ready()) {
			testenv.OK(a.t, err)
			first = letter
			return true
		}
		return false
	})
	return first
}

// longQueue is enough for transfer to prefer a sort to its searches.
const longQueue = 20_000

// offerShuffled stores a long queue that is all due, in an order far from due order.
func (a *app) offerShuffled(name string) {
	a.t.Helper()
	requests := make([]delayed.OfferRequest[string], longQueue)
	for i, rank := range rand.Perm(longQueue) {
		requests[i] = delayed.OfferRequest[string]{Value: strconv.Itoa(rank), At: time.UnixMilli(int64(1 + rank))}
	}
	testenv.OK(a.t, testenv.ErrOf(a.openProducer(name).OfferBatch(a.ctx, requests)))
}

// drainShuffled checks that the items of offerShuffled arrive once, in due order.
func (a *app) drainShuffled(name string) {
	a.t.Helper()
	q := a.open(name)
	var ranks []int
	a.await("the long queue has arrived", func() bool {
		for _, value := range testenv.Must(q.Ready().Drain(a.ctx, longQueue)) {
			ranks = append(ranks, testenv.Must(strconv.Atoi(value)))
		}
		return len(ranks) >= longQueue
	})
	testenv.Equal(a.t, "in due order", slices.IsSorted(ranks), true)
	testenv.Equal(a.t, "distinct items", len(slices.Compact(ranks)), longQueue)
	a.awaitEmpty(q)
	for _, key := range []string{"redisson_delay_queue:{" + name + "}", "rdelay:sort-copy:{" + name + "}"} {
		testenv.Equal(a.t, key, testenv.Must(a.rdb.Type(a.ctx, key).Result()), "none")
	}
}
