package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

func tenant(i int) string { return fmt.Sprint("tenant:", i) }

// openQueues opens one queue after the other, for each of n tenants.
func openQueues(ctx context.Context, client *rdelay.Client, n int) (queues []*delayed.Queue[[]byte], err error) {
	queues = make([]*delayed.Queue[[]byte], n)
	for i := 0; i < n && err == nil; i++ {
		queues[i], err = delayed.Open(ctx, client, tenant(i), compat.Bytes())
	}
	return queues, err
}

// opening times the opening of empty queues, and then watches them idle.
func opening(queues int) work {
	return func(ctx context.Context, t *trial) error {
		return t.startAndIdle(ctx, func(ctx context.Context) error {
			_, err := openQueues(ctx, t.rdelay().client, t.shrink.count(queues))
			return err
		})
	}
}

// startAndIdle times start. It reports Redis's CPU for the idle time after it, and the
// most connections at the end of either.
func (t *trial) startAndIdle(ctx context.Context, start func(context.Context) error) error {
	var settled, ended usage
	t.weighGo = true
	err := t.watch(ctx, func(ctx context.Context, opened time.Time) error {
		if err := start(ctx); err != nil {
			return err
		}
		t.readings[startTime] = reading{Value: time.Since(opened).Seconds()}
		errStarted := t.countConnections(ctx)
		time.Sleep(t.shrink.time(time.Second))
		var errSettled, errEnded error
		settled, errSettled = t.usage(ctx)
		time.Sleep(t.shrink.time(4 * time.Second))
		ended, errEnded = t.usage(ctx)
		return errors.Join(errStarted, errSettled, errEnded, t.countConnections(ctx))
	})
	t.readings[redisCPU] = ended.cpuSince(settled)
	return err
}

func (t *trial) countConnections(ctx context.Context) error {
	list, err := t.rdb.ClientList(ctx).Result()
	theirs := strings.Count(list, "\n") - strings.Count(list, " name="+ownClientName+" ")
	t.readings[connections] = reading{Value: max(t.readings[connections].Value, float64(theirs))}
	return err
}
