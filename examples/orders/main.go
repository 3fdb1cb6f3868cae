// Orders is a shop that closes an order unless it is paid in time. An order and its
// timeout commit together in SQLite, and an outbox takes the timeout to Redis.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
)

var (
	listen    = flag.String("listen", "127.0.0.1:8080", "`address` to serve on")
	redisAddr = flag.String("redis", "127.0.0.1:6379", "Redis's `address`")
	dbPath    = flag.String("db", "orders.db", "SQLite `file`")
	timeToPay = flag.Duration("timeout", 30*time.Minute, "how long an order may stay unpaid")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	store, err := OpenStore(ctx, *dbPath)
	if err != nil {
		return err
	}
	defer store.Close()
	rdb := redis.NewClient(&redis.Options{Addr: *redisAddr})
	defer rdb.Close()
	client := rdelay.NewClient(rdb)
	defer client.Close()
	shop, err := NewShop(ctx, store, client, *timeToPay)
	if err != nil {
		return err
	}

	server := &http.Server{Addr: *listen, Handler: routes(shop), ReadTimeout: 10 * time.Second}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return shop.Run(ctx) })
	group.Go(server.ListenAndServe)
	group.Go(func() error {
		<-ctx.Done()
		return server.Shutdown(context.WithoutCancel(ctx))
	})
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
