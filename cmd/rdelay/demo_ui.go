package main

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"github.com/alicebob/miniredis/v2"
	miniserver "github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat/jar"
)

func (a *app) demoInspector(ctx context.Context, access *uiAccess) error {
	if err := access.check(); err != nil {
		return badInput("%w", err)
	}
	embedded, err := miniredis.Run()
	if err != nil {
		return err
	}
	defer embedded.Close()
	embedded.Server().SetPreHook(answerInfo)
	rdb := redis.NewClient(&redis.Options{Addr: embedded.Addr()})
	defer rdb.Close()
	client := rdelay.NewClient(rdb, rdelay.WithLogger(slog.New(slog.DiscardHandler))) // handlers fail on purpose
	defer client.Close()

	workers, err := worker.NewGroup(worker.WithConcurrency(32), worker.WithGracePeriod(time.Millisecond))
	if err != nil {
		return err
	}
	shop := &demoShop{client: client, workers: workers}
	shop.serial.Store(84000)
	for _, open := range []func(context.Context) error{shop.orders, shop.webhooks, shop.reminders, shop.coupons, shop.reports, shop.refunds} {
		if err := open(ctx); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return workers.Run(ctx) })
	group.Go(func() error { return shop.trade(ctx) })
	group.Go(func() error {
		site := &uiServer{app: a, access: access, options: web.Options{
			AllowChanges: true, Title: "Demo shop", Decoder: jar.NewDecoder(nil), Encoder: demoEncoder{jar.NewEncoder(nil)},
			CommandFlags: "--url redis://" + embedded.Addr(),
		}}
		return site.inspect(ctx, client)
	})
	return group.Wait()
}

// answerInfo tells Health what is true of the embedded server, whose own INFO has none of it.
func answerInfo(peer *miniserver.Peer, command string, _ ...string) (answered bool) {
	if command != "INFO" {
		return false
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	peer.WriteBulk(fmt.Sprintf("redis_version:embedded\r\nrole:master\r\nconnected_slaves:0\r\nused_memory:%d\r\nmaxmemory_policy:noeviction\r\n", memory.HeapAlloc))
	return true
}
