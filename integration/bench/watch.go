package main

import (
	"context"
	"errors"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	pingInterval = 10 * time.Millisecond
	megabyte     = 1e6
)

// watch runs f on the open queue, then stops the contender. It records what f did
// to Redis and to a bystander.
func (t *trial) watch(ctx context.Context, f func(ctx context.Context, opened time.Time) error) error {
	debug.FreeOSMemory() // loading leaves garbage
	if err := t.rdb.Do(ctx, "slowlog", "reset").Err(); err != nil {
		return err
	}
	before, err := t.usage(ctx)
	if err != nil {
		return err
	}

	var (
		pings     []time.Duration
		goPeak    uint64
		bystander errgroup.Group
		done      = make(chan struct{})
	)
	bystander.Go(func() error {
		for tick := time.Tick(pingInterval); ; {
			sent := time.Now()
			if err := t.rdb.Ping(ctx).Err(); err != nil {
				return err
			}
			// A stall also counts against each ping that it kept from being sent.
			for waited := time.Since(sent); waited > 0; waited -= pingInterval {
				pings = append(pings, waited)
			}
			goPeak = max(goPeak, goMemoryInUse())
			select {
			case <-tick:
			case <-done:
				return nil
			}
		}
	})
	pprof.Do(ctx, pprof.Labels("phase", "measured"), func(ctx context.Context) {
		opened := time.Now()
		if err = t.session.open(ctx); err == nil {
			err = f(ctx, opened)
		}
	})
	close(done)
	after, usageErr := t.usage(ctx)
	if err := errors.Join(err, usageErr, bystander.Wait(), t.close()); err != nil {
		return err
	}

	t.readings[pingP99] = millis(percentile(pings, 99))
	t.readings[redisCPU] = after.cpuSince(before)
	t.readings[redisMemory] = reading{Value: after.peakMemory / megabyte}
	if t.weighGo && t.who != redisson && t.who != bullMQ {
		t.readings[goMemory] = reading{Value: float64(goPeak) / megabyte}
	}
	return t.readSlowLog(ctx)
}

func (t *trial) readSlowLog(ctx context.Context) error {
	calls, err := t.rdb.SlowLogGet(ctx, 100_000).Result()
	longest := reading{Value: 1, Kind: below} // the log's threshold
	for _, call := range calls {
		if took := millis(call.Duration); took.Value >= longest.Value {
			longest = took
		}
	}
	t.readings[longestCall] = longest
	return err
}

// goMemoryInUse is the size that the collector lets the heap reach, plus the stacks. The
// heap itself would flatter a drain too short to fill it with garbage.
func goMemoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}

// usage is Redis's own account of itself.
type usage struct {
	at                               time.Time
	cpuSeconds, commands, peakMemory float64
}

func (t *trial) usage(ctx context.Context) (usage, error) {
	info := t.rdb.InfoMap(ctx)
	err := info.Err()
	number := func(section, name string) float64 {
		value, parseErr := strconv.ParseFloat(info.Item(section, name), 64)
		err = errors.Join(err, parseErr)
		return value
	}
	u := usage{
		at:         time.Now(),
		cpuSeconds: number("CPU", "used_cpu_user") + number("CPU", "used_cpu_sys"),
		commands:   number("Stats", "total_commands_processed"),
		peakMemory: number("Memory", "used_memory_peak"),
	}
	return u, err
}

func (u usage) cpuSince(before usage) reading {
	return reading{Value: 100 * (u.cpuSeconds - before.cpuSeconds) / u.at.Sub(before.at).Seconds()}
}
