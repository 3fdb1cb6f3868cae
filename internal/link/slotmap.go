package link

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// Limits on the time that a node has to send the slot map.
	minSlotMapWait, maxSlotMapWait = 300 * time.Millisecond, time.Minute
	// roundTripsToConnect allows for TCP, TLS and logging in, which the next request may need.
	roundTripsToConnect = 8
)

// slotMapHook keeps a frozen node from holding up the calls to all others. A new Cluster
// client sends nothing until it has the slot map, and asks one node after another at random.
// So a node gets only a short time. That time grows where the network is slow.
type slotMapHook struct {
	hasOthers func() bool  // whether any other node is known
	wait      atomic.Int64 // a time.Duration
}

func (h *slotMapHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() != "cluster" || !h.hasOthers() {
			return next(ctx, cmd)
		}
		began, wait := time.Now(), min(max(time.Duration(h.wait.Load()), minSlotMapWait), maxSlotMapWait)
		ctx, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		err := next(ctx, cmd)
		if isTimeout(err) {
			h.wait.Store(int64(2 * wait))
		} else if err == nil {
			h.wait.Store(int64(roundTripsToConnect * time.Since(began)))
		}
		return err
	}
}

func (*slotMapHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*slotMapHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
