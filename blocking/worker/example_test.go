package worker_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

func ExampleRun() {
	server, err := miniredis.Run() // in place of your Redis
	if err != nil {
		panic(err)
	}
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer rdb.Close()
	client := rdelay.NewClient(rdb, rdelay.WithLogger(slog.New(slog.DiscardHandler)))
	defer client.Close()

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	orders, err := delayed.Open(ctx, client, "orders", compat.String())
	if err != nil {
		panic(err)
	}
	if _, err := orders.Offer(ctx, "order-42", 10*time.Millisecond); err != nil {
		panic(err)
	}

	err = worker.Run(ctx, orders.Ready(), func(_ context.Context, m worker.Message[string]) error {
		fmt.Println(m.Value, "attempt", m.Attempt)
		if m.Attempt == 1 {
			return worker.RetryAfter(10*time.Millisecond, errors.New("the database is busy"))
		}
		stop()
		return worker.NoRetry(errors.New("no such order"))
	}, worker.WithConcurrency(8))
	fmt.Println("stopped:", err)

	for letter, err := range worker.DeadLetters(context.Background(), orders.Ready()) {
		fmt.Printf("dead: %s, %s, %v\n", letter.Payload, letter.LastError, err)
	}
	// Output:
	// order-42 attempt 1
	// order-42 attempt 2
	// stopped: <nil>
	// dead: order-42, no such order, <nil>
}

func ExampleGroup() {
	server, err := miniredis.Run() // in place of your Redis
	if err != nil {
		panic(err)
	}
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer rdb.Close()
	client := rdelay.NewClient(rdb)
	defer client.Close()

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	orders, err := delayed.Open(ctx, client, "orders", compat.Long())
	check(err)
	texts, err := delayed.Open(ctx, client, "texts", compat.String())
	check(err)

	group, err := worker.NewGroup(worker.WithConcurrency(64), worker.WithTimeout(time.Minute))
	check(err)
	check(worker.Handle(group, orders.Ready(), func(ctx context.Context, m worker.Message[int64]) error {
		fmt.Println("closing order", m.Value)
		_, err := texts.Offer(ctx, fmt.Sprintf("Order %d was closed.", m.Value), 0)
		return err
	}, worker.WithWeight(4)))
	check(worker.Handle(group, texts.Ready(), func(_ context.Context, m worker.Message[string]) error {
		fmt.Println("sending:", m.Value)
		stop()
		return nil
	}, worker.WithRateLimit("sms", 50, time.Second)))

	_, err = orders.Offer(ctx, 42, 10*time.Millisecond)
	check(err)
	check(group.Run(ctx))
	// Output:
	// closing order 42
	// sending: Order 42 was closed.
}
