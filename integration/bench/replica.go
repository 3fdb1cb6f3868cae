package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

// replicated times offers, or cancels of the newest offers, on a master with one replica.
type replicated struct {
	callers     int
	cancels     bool
	unconfirmed bool
}

func replicaScenarios() (all []scenario) {
	for _, r := range []replicated{{callers: 1}, {callers: 64}, {callers: 64, cancels: true}} {
		confirmed := r.name()
		all = append(all, scenario{confirmed, replicaTable, "Confirmed by the replica", []contender{ours}, r.measure})
		r.unconfirmed = true
		all = append(all, scenario{r.name(), replicaTable, "The same, not confirmed", []contender{ours}, r.measure})
	}
	return all
}

func (r replicated) name() string {
	kind, call := "confirmed", "offer"
	if r.unconfirmed {
		kind = "unconfirmed"
	}
	if r.cancels {
		call = "cancel"
	}
	return fmt.Sprintf("%s-%s-%d", kind, call, r.callers)
}

func (r replicated) measure(ctx context.Context, t *trial) error {
	t.server.StartReplica()
	options := []delayed.Option{delayed.WithoutTransfer()}
	if r.unconfirmed {
		options = append(options, delayed.WithoutReplicaAck())
	}
	q, err := delayed.Open(ctx, t.newClient(t.server.Client()), "replicated", compat.Bytes(), options...)
	if err != nil {
		return err
	}
	payload := make([]byte, 64)
	// A replica is online for up to a second before its stream starts.
	if err := errors.Join(t.rdb.Publish(ctx, "warm-up", "").Err(), t.rdb.Wait(ctx, 1, time.Minute).Err()); err != nil {
		return err
	}

	ids := make([]delayed.ID, t.shrink.count(min(10_000*r.callers, 100_000)))
	step := func(i int) (err error) {
		ids[i], err = q.Offer(ctx, payload, distant)
		return err
	}
	if r.cancels {
		if err := r.each(len(ids), step); err != nil {
			return err
		}
		step = func(i int) error {
			found, err := q.Cancel(ctx, ids[len(ids)-1-i])
			if err == nil && !found {
				return errors.New("a cancel missed its item")
			}
			return err
		}
	}
	return t.watch(ctx, func(context.Context, time.Time) error {
		began := time.Now()
		err := r.each(len(ids), step)
		t.readings[callRate] = perSecond(len(ids), time.Since(began))
		return err
	})
}

// each shares n steps among the callers.
func (r replicated) each(n int, step func(i int) error) error {
	var next atomic.Int64
	var callers errgroup.Group
	for range r.callers {
		callers.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < n && err == nil; i = int(next.Add(1)) - 1 {
				err = step(i)
			}
			return err
		})
	}
	return callers.Wait()
}
