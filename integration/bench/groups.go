package main

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

const groupHandlers = 64

// tenants is the work of the tenants' queues, which one or more groups share.
type tenants struct {
	t       *trial
	effort  time.Duration // of each handler
	loaded  int
	emptied chan struct{}
	groups  errgroup.Group
	running context.Context
	cancel  context.CancelFunc

	mu       sync.Mutex
	arrivals []arrival
}

// loadTenants gives each of the first tenants some ready items.
func (t *trial) loadTenants(ctx context.Context, queues, each int) (*tenants, error) {
	ts := &tenants{t: t, loaded: queues * each, emptied: make(chan struct{})}
	ts.running, ts.cancel = context.WithCancel(ctx)
	for i := range queues {
		items := make([]item, each)
		for n := range items {
			items[n] = t.next(time.Now())
		}
		if err := t.store(ctx, "rpush", tenant(i), items, appendPayload); err != nil {
			return nil, err
		}
	}
	return ts, nil
}

// newGroup opens the queues of the first tenants, and adds them to a group.
func (ts *tenants) newGroup(client *rdelay.Client, queues int, options ...worker.Option) (*worker.Group, error) {
	group, errGroup := worker.NewGroup(append(options, worker.WithConcurrency(groupHandlers))...)
	opened, errOpen := openQueues(ts.running, client, queues)
	err := errors.Join(errGroup, errOpen)
	for i := 0; i < queues && err == nil; i++ {
		err = worker.Handle(group, opened[i].Ready(), ts.handle)
	}
	return group, err
}

func (ts *tenants) handle(_ context.Context, m worker.Message[[]byte]) error {
	now := time.Now()
	time.Sleep(ts.effort)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.arrivals = append(ts.arrivals, arrival{parseItem(m.Value), now}); len(ts.arrivals) == ts.loaded {
		close(ts.emptied)
	}
	return nil
}

func (ts *tenants) run(group *worker.Group) {
	ts.groups.Go(func() error {
		if err := group.Run(ts.running); !errors.Is(err, rdelay.ErrClosed) {
			return err
		}
		return nil
	})
}

func (ts *tenants) awaitEmptied() error {
	select {
	case <-ts.emptied:
		return nil
	case <-ts.running.Done():
		return errors.New("the group did not get through its items")
	}
}

// stop returns once the last acknowledgement is in Redis, and keeps the books.
func (ts *tenants) stop() error {
	ts.cancel()
	err := ts.groups.Wait()
	for _, a := range ts.arrivals {
		ts.t.gone = append(ts.t.gone, a.serial)
	}
	return err
}

// leftovers returns the serials that a stopped group has left in the first tenants' queues.
func (t *trial) leftovers(ctx context.Context) (serials []int, err error) {
	client := rdelay.NewClient(t.rdb)
	defer client.Close()
	for i := range t.backlogs {
		queue, err := delayed.Open(ctx, client, tenant(i), compat.Bytes(), delayed.WithoutTransfer())
		if err != nil {
			return nil, err
		}
		if _, err := worker.Retire(ctx, queue.Ready()); err != nil {
			return nil, err
		}
		payloads, err := queue.Ready().Drain(ctx, t.issued)
		if err != nil {
			return nil, err
		}
		for _, payload := range payloads {
			serials = append(serials, parseItem(payload).serial)
		}
	}
	return serials, nil
}

// grouping times a group from the first Open until each queue's one item is handled, and
// then watches it idle.
func grouping(queues int) work {
	return func(ctx context.Context, t *trial) error {
		queues := t.shrink.count(queues)
		ts, err := t.loadTenants(ctx, queues, 1)
		if err != nil {
			return err
		}
		err = t.startAndIdle(ctx, func(context.Context) error {
			group, err := ts.newGroup(t.rdelay().client, queues)
			if err != nil {
				return err
			}
			ts.run(group)
			return ts.awaitEmptied()
		})
		return errors.Join(err, ts.stop())
	}
}

// quietAmongMany times 100 items a second in one queue of a group. The first of its 1,000
// other queues has this backlog, and the rest are idle.
func quietAmongMany(flood int) work {
	return func(ctx context.Context, t *trial) error {
		ts, err := t.loadTenants(ctx, 1, t.shrink.count(flood))
		if err != nil {
			return err
		}
		ts.effort, t.backlogs = 2*time.Millisecond, 1
		group, err := ts.newGroup(t.rdelay().client, t.shrink.count(1000))
		if err != nil {
			return err
		}
		t.rdelay().group = group
		ts.run(group)
		j, window := t.scatter(5 * time.Second)
		j.acknowledge = true
		if err := errors.Join(t.timeArrivals(ctx, j, 0, window), ts.stop()); err != nil {
			return err
		}
		if flood > 0 && len(ts.arrivals) == flood {
			return errors.New("the flood ended before the trial")
		}
		return nil
	}
}

// consumingMany is consuming, with the items spread over 100 queues.
func consumingMany(ctx context.Context, t *trial) error {
	const queues = 100
	ts, err := t.loadTenants(ctx, queues, t.shrink.count(1000))
	if err != nil {
		return err
	}
	group, err := ts.newGroup(t.rdelay().client, queues)
	if err != nil {
		return err
	}
	return t.watch(ctx, func(context.Context, time.Time) error {
		began := time.Now()
		ts.run(group)
		err := errors.Join(ts.awaitEmptied(), ts.stop())
		t.readings[callRate] = perSecond(ts.loaded, time.Since(began))
		return err
	})
}

// limiting has two groups, each with a client of its own, share one limit on ten backlogs.
func limiting(ctx context.Context, t *trial) error {
	const queues, limit = 10, 50
	ts, err := t.loadTenants(ctx, queues, 100)
	if err != nil {
		return err
	}
	t.backlogs = queues
	err = t.watch(ctx, func(context.Context, time.Time) error {
		for range 2 {
			group, err := ts.newGroup(t.newClient(t.server.Client()), queues, worker.WithRateLimit("sms", limit, time.Second))
			if err != nil {
				return errors.Join(err, ts.stop())
			}
			ts.run(group)
		}
		time.Sleep(t.shrink.time(11 * time.Second))
		return ts.stop()
	})
	starts := make([]time.Time, len(ts.arrivals))
	for i, a := range ts.arrivals {
		starts[i] = a.at
	}
	slices.SortFunc(starts, time.Time.Compare)
	t.readings[busiestSecond] = reading{Value: float64(mostWithin(starts, time.Second))}
	t.readings[callRate] = reading{Kind: atLeast}
	// The first second may hold a burst, which says nothing of the sustained rate.
	if later := starts[min(limit, len(starts)):]; len(later) > 1 {
		rate := perSecond(len(later)-1, later[len(later)-1].Sub(later[0]))
		t.readings[callRate] = reading{Value: math.Round(rate.Value*10) / 10}
	}
	return err
}

// mostWithin returns how many of the sorted times the fullest window holds.
func mostWithin(times []time.Time, window time.Duration) (most int) {
	oldest := 0
	for last, at := range times {
		for at.Sub(times[oldest]) >= window {
			oldest++
		}
		most = max(most, last-oldest+1)
	}
	return most
}
