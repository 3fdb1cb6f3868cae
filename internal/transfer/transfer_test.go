package transfer_test

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/internal/transfer"
)

func TestIdleQueuesHaveNoGoroutinesAndStillReport(t *testing.T) {
	e := te.New(t)
	queues := startMany(e.Client, often)
	for _, q := range queues {
		plant(e, e.Redis, q.Name, e.Now().Add(time.Hour))
		te.Must(e.Redis.RPush(e.Ctx, q.Name, "a", "b").Result())
	}
	awaitEach(e, queues, 3, func(event rdelay.TransferEvent) bool {
		return event == rdelay.TransferEvent{Queue: event.Queue, Pending: 1, Ready: 2}
	})
	if n := runtime.NumGoroutine(); n > many/2 {
		t.Errorf("%d goroutines for %d queues", n, many)
	}
}

func TestAPollFindsAnItemAheadOfTheKnownHead(t *testing.T) {
	e := te.New(t)
	for _, name := range []string{"q0", "q1", "q2"} {
		plant(e, e.Redis, name, e.Now().Add(30*time.Minute))
	}
	queues := startMany(e.Client, never)
	awaitEachSince(e, 0, queues, 1, healthy)

	// Of three in a row, at most one runs the script at its next poll.
	for _, q := range queues[:6] {
		plant(e, e.Redis, q.Name, e.Now().Add(50*time.Millisecond))
		te.Must(e.Redis.Publish(e.Ctx, q.Store.Keys.Channel, "no time").Result())
	}
	awaitEachSince(e, 0, queues[:6], 1, moved)
}

func TestManyQueuesFallDueTogetherBesideBrokenOnes(t *testing.T) {
	e := te.New(t)
	queues := startMany(e.Client, often)
	var broken, sound []*handle.Core
	due := e.Now().Add(often)
	for i, q := range queues {
		if i%30 == 0 {
			te.Must(e.Redis.Set(e.Ctx, q.Name, "in the way", 0).Result())
			broken = append(broken, q)
		} else {
			sound = append(sound, q)
		}
		plant(e, e.Redis, q.Name, due)
	}
	awaitEachSince(e, 0, sound, 1, moved)
	awaitEach(e, broken, 1, func(event rdelay.TransferEvent) bool { return errors.Is(event.Err, rdelay.ErrWrongType) })
	for _, q := range broken {
		te.Must(e.Redis.Del(e.Ctx, q.Name).Result())
	}
	awaitEachSince(e, 0, broken, 1, moved)
}

func TestADueTransferPassesPollsThatAreStuck(t *testing.T) {
	e := te.New(t)
	session := te.Must(handle.SessionOf(e.Client))
	var hold atomic.Bool
	var held atomic.Int32
	release := make(chan struct{})
	defer close(release)
	for range many {
		core := te.Must(handle.Attach(e.Client, "idle"))
		te.OK(t, session.Transfers.Start(transfer.Queue{
			Options: transfer.Options{PollInterval: often}, Store: core.Store, Scope: core.Scope, Log: core.Log,
			Report: func(store.Transferred, error) {
				if hold.Load() {
					held.Add(1)
					<-release
				}
			},
		}))
	}
	q := start(e.Client, "busy", never)
	awaitEachSince(e, 0, []*handle.Core{q}, 1, healthy)
	hold.Store(true)
	e.Await("polls hold every connection that they may", func() bool {
		te.Must(e.Redis.Publish(e.Ctx, "redisson_delay_queue_channel:{idle}", "").Result())
		return held.Load() >= 3
	})

	plant(e, e.Redis, q.Name, time.UnixMilli(1))
	q.ExpectDue(1)
	awaitEachSince(e, 0, []*handle.Core{q}, 1, moved)
}

func TestWatchersHearOfItemsThatOthersMoved(t *testing.T) {
	e := te.New(t)
	core := te.Must(handle.Attach(e.Client, "q1"))
	heard := make(chan int, 1)
	stop := core.OnReady(func(ready int) {
		select {
		case heard <- ready:
		default:
		}
	})
	queues := startMany(e.Client, often)
	te.Must(e.Redis.RPush(e.Ctx, "q1", "a", "b").Result())
	te.Equal(t, "ready", te.Receive(e.Ctx, t, heard), 2)

	stop()
	awaitEach(e, queues[1:2], 1, healthy)
	select {
	case <-heard:
	default:
	}
	awaitEach(e, queues[1:2], 2, healthy)
	te.Equal(t, "calls after stop", len(heard), 0)
}

func TestALostConnectionIsNoFailureToReport(t *testing.T) {
	e := te.NewProxied(t)
	q := start(e.Client, "q", never)
	awaitEachSince(e, 0, []*handle.Core{q}, 1, healthy)
	dropped := e.Proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("evalsha") })
	q.ExpectDue(0)
	te.Receive(e.Ctx, t, dropped)
	te.OK(t, q.Session.Transfers.CatchUp(e.Ctx))
	for _, event := range te.Events[rdelay.TransferEvent](e) {
		te.OK(t, event.Err)
	}
}

func TestCatchUpReturnsAFailureThatLasts(t *testing.T) {
	e := te.New(t)
	q := start(e.Client, "q", never)
	te.Must(e.Redis.Set(e.Ctx, "q", "in the way", 0).Result())
	te.Fails(t, q.Session.Transfers.CatchUp(e.Ctx), rdelay.ErrWrongType, `"q"`)
}

func TestNothingIsReportedAfterClose(t *testing.T) {
	e := te.New(t)
	session := te.Must(handle.SessionOf(e.Client))
	var churners sync.WaitGroup
	for range 4 {
		churners.Go(func() {
			for i := range 25 {
				core := te.Must(handle.Attach(e.Client, "q"))
				scope, closed := core.Scope.Child(), new(atomic.Bool)
				te.Must(0, session.Transfers.Start(transfer.Queue{
					Options: transfer.Options{PollInterval: transfer.MinPollInterval}, Store: core.Store, Scope: scope, Log: core.Log,
					Report: func(store.Transferred, error) {
						if closed.Load() {
							t.Error("a report came after Close")
						}
					},
				}))
				if i%2 == 0 {
					te.Must(0, session.Transfers.CatchUp(e.Ctx))
				}
				core.ExpectDue(0)
				scope.Close()
				closed.Store(true)
			}
		})
	}
	churners.Wait()
}
