//go:build integration

package admin_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var busyItems = flag.Int("busy-items", 10_000, "the number of items that stay in the queue while it is exported")

func TestAnExportOfABusyQueueIsWhole(t *testing.T) {
	e := te.New(t)
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String()))
	anyTime := func() time.Time { return farFuture.Add(rand.N(time.Hour)) }
	// Even items have their payload as their key.
	requests := make([]delayed.OfferRequest[string], *busyItems)
	for i := range requests {
		request := &requests[i]
		request.Value, request.At = fmt.Sprint("stays-", i), farFuture.Add(time.Hour/time.Duration(len(requests))*time.Duration(i))
		if i%2 == 0 {
			request.Options = []delayed.OfferOption{delayed.WithKey(request.Value)}
		}
	}
	results := te.Must(q.OfferBatch(e.Ctx, requests))

	ctx, stop := context.WithCancel(e.Ctx)
	var users errgroup.Group
	var rescheduled, offered, handled atomic.Int64
	repeatedly := func(step func() error) {
		users.Go(func() (err error) {
			for err == nil && ctx.Err() == nil {
				err = step()
			}
			return err
		})
	}
	const reschedulers = 32
	for first := range reschedulers {
		repeatedly(func() (err error) {
			mine := &results[first+reschedulers*rand.N(len(results)/reschedulers)]
			mine.ID, _, err = q.Reschedule(e.Ctx, mine.ID, anyTime())
			rescheduled.Add(1)
			return err
		})
	}
	repeatedly(func() error {
		return te.ErrOf(q.Offer(e.Ctx, fmt.Sprint("passes-", offered.Add(1)), rand.N(200*time.Millisecond)))
	})
	users.Go(func() error {
		return worker.Run(ctx, q.Ready(), func(context.Context, worker.Message[string]) error {
			if handled.Add(1)%10 == 0 {
				return worker.Snooze(50 * time.Millisecond)
			}
			return nil
		})
	})
	e.Await("the queue is busy", func() bool { return rescheduled.Load() > 100 && handled.Load() > 100 })

	before, started := rescheduled.Load(), time.Now()
	var file strings.Builder
	_, err := open(e).Export(e.Ctx, &file, admin.ExportOptions{})
	during, took := rescheduled.Load()-before, time.Since(started)
	stop()
	te.OK(t, errors.Join(err, users.Wait()))

	copies, doubled := map[string]int{}, 0
	for line := range strings.Lines(file.String()) {
		var row struct{ Key, Payload string }
		te.OK(t, json.Unmarshal([]byte(line), &row))
		if copies[row.Key+"="+row.Payload]++; row.Payload != "" && copies[row.Key+"="+row.Payload] > 1 {
			doubled++
		}
	}
	for _, request := range requests {
		row := "=" + request.Value
		if request.Options != nil {
			row = request.Value + row
		}
		te.Equal(t, "copies of "+row, copies[row], 1)
	}
	t.Logf("%d reschedules in %v; %d rows, of which %d are second copies of items that passed through", during, took, len(copies)+doubled, doubled)
}
