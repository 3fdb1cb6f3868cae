// Reminders sends text messages for many tenants, each with a queue of its own. It keeps to
// the provider's rate and to each recipient's quiet hours, and sends daily digests.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
	_ "time/tzdata" // a container often has no zone database

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "`address` to serve on")
	redisAddr := flag.String("redis", "127.0.0.1:6379", "Redis's `address`")
	flag.Parse()
	if err := run(*listen, *redisAddr); err != nil {
		log.Fatal(err)
	}
}

func run(listen, redisAddr string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	rdb := redis.NewClient(&redis.Options{Addr: redisAddr})
	defer rdb.Close()
	client := rdelay.NewClient(rdb)
	defer client.Close()

	service := NewService(client, logSMS)
	server := &http.Server{Addr: listen, Handler: routes(service), ReadTimeout: 10 * time.Second}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return service.Run(ctx) })
	tasks.Go(server.ListenAndServe)
	tasks.Go(func() error {
		<-ctx.Done()
		return server.Shutdown(context.WithoutCancel(ctx))
	})
	if err := tasks.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// logSMS stands where a real service calls its provider.
func logSMS(ctx context.Context, sms SMS) error {
	slog.InfoContext(ctx, "sent", "phone", sms.Phone, "text", sms.Text)
	return nil
}
