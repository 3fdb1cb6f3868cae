// Package recipes holds the functions that the manual shows, so that they are compiled and tested.
package recipes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/prom"
)

//go:generate go run ../../cmd/rdelay gen --classpath ../../internal/testbed/shop/testdata/shop.jar --output order.go com.shop.Order

// Codec stands for what "rdelay gen --queue" writes, which needs a queue with Java's items.
var Codec = kryo.New[Order]()

func openOrders(ctx context.Context, client *rdelay.Client) (*delayed.Queue[Order], error) {
	return delayed.Open(ctx, client, "orders", Codec,
		delayed.WithKeyFunc(func(order Order) string { return fmt.Sprint(*order.ID) }))
}

func paid(ctx context.Context, orders *delayed.Queue[Order], orderID string) (inTime bool, err error) {
	return orders.CancelKey(ctx, orderID)
}

func placed(ctx context.Context, orders *delayed.Queue[Order], order Order) error {
	_, err := orders.Offer(ctx, order, 30*time.Minute)
	if errors.Is(err, rdelay.ErrDuplicate) {
		return nil // an earlier try stored it
	}
	return err
}

func serve(ctx context.Context, rdb redis.UniversalClient, closeIfUnpaid worker.Handler[Order]) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()

	metrics := prom.New()
	prometheus.MustRegister(metrics) // for your promhttp.Handler
	client := rdelay.NewClient(rdb, rdelay.WithObserver(metrics))
	defer client.Close()

	orders, err := openOrders(ctx, client)
	if err != nil {
		return err
	}
	return worker.Run(ctx, orders.Ready(), closeIfUnpaid, worker.WithConcurrency(8), worker.WithTimeout(time.Minute))
}

func edited(ctx context.Context, reindex *delayed.Queue[string], documentID string) error {
	_, err := reindex.Offer(ctx, documentID, time.Minute, delayed.WithKey(documentID), delayed.WithReplace())
	return err
}

func serveTenants(ctx context.Context, client *rdelay.Client, send func(tenant, text string) error) error {
	group, err := worker.NewGroup(worker.WithConcurrency(16), worker.WithRateLimit("sms", 50, time.Second))
	if err != nil {
		return err
	}
	err = worker.HandlePattern(group, client, "sms:*", compat.String(), func(_ context.Context, m worker.Message[string]) error {
		return send(strings.TrimPrefix(m.Queue, "sms:"), m.Value)
	})
	if err != nil {
		return err
	}
	return group.Run(ctx)
}

func notAtNight(localNow func() time.Time, send worker.Handler[string]) worker.Handler[string] {
	return func(ctx context.Context, m worker.Message[string]) error {
		now := localNow()
		year, month, day := now.Date()
		if now.Hour() >= 21 {
			day++
		}
		if morning := time.Date(year, month, day, 8, 0, 0, 0, now.Location()); now.Before(morning) {
			return worker.Snooze(morning.Sub(now))
		}
		return send(ctx, m)
	}
}

func declareDigest(ctx context.Context, jobs *delayed.Queue[string]) error {
	return jobs.Repeat(ctx, "digest", "send-digest", delayed.Cron("0 9 * * *", "Europe/Paris"))
}

func handBackToJava(ctx context.Context, orders *delayed.Queue[string]) error {
	if _, err := worker.Retire(ctx, orders.Ready()); err != nil {
		return err
	}
	stats, err := worker.ReadStats(ctx, orders.Ready())
	if err == nil && stats.InFlight > 0 {
		err = fmt.Errorf("%d items are still leased; try again when their leases have ended", stats.InFlight)
	}
	return err
}
