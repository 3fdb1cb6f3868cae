package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	pauseScript = link.NewScript("pause", link.Repeatable)
	// A second run would only waste permits.
	takePermitsScript = link.NewScript("take_permits", link.Repeatable)
)

// SetPaused stops the queue's workers from claiming, or lets them go on.
func (q *Queue) SetPaused(ctx context.Context, paused bool) error {
	_, err := q.run(ctx, q.writes, pauseScript, callerClock(), flag(paused))
	return err
}

// PermitRequest asks a rate limit for permits.
type PermitRequest struct {
	Name   string
	Limit  int // in each Period
	Period time.Duration
	MaxAge time.Duration // of a permit that nobody took at its time
	Lead   time.Duration // how long after the answer they will be used
	Wanted int
}

// Permits is a rate limit's answer.
type Permits struct {
	Count int
	Age   time.Duration // of the oldest
	Wait  time.Duration // until there are more
}

// TakePermits makes one attempt to take permits of a limit on the queue's Redis.
func (q *Queue) TakePermits(ctx context.Context, request PermitRequest) (Permits, error) {
	key := sideKey("rate", request.Name)
	spacing := float64(request.Period) / float64(time.Microsecond) / float64(request.Limit)
	reply, err := q.link.Background.Attempt(ctx, takePermitsScript, []string{key},
		callerClock(), request.Wanted, strconv.FormatFloat(spacing, 'f', -1, 64), request.MaxAge.Microseconds(), request.Lead.Microseconds())
	if err != nil {
		return Permits{}, fmt.Errorf("the key %q: %w", key, err)
	}
	return Permits{
		Count: reply.At(0).Int(),
		Age:   time.Duration(reply.At(1).Int64()) * time.Microsecond,
		Wait:  time.Duration(reply.At(2).Int64()) * time.Microsecond,
	}, nil
}
