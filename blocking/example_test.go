package blocking_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
)

func ExampleQueue_Take() {
	client, closeAll := newClient()
	defer closeAll()
	mail := must(blocking.Open(context.Background(), client, "mail", compat.String()))

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, err := mail.Take(ctx)
	fmt.Println("timed out:", errors.Is(err, context.DeadlineExceeded))
	// Output: timed out: true
}

func ExampleQueue_Consume() {
	ctx := context.Background()
	client, closeAll := newClient()
	defer closeAll()
	mail := must(blocking.Open(ctx, client, "mail", compat.String()))
	if err := errors.Join(mail.Put(ctx, "welcome"), mail.Put(ctx, "goodbye")); err != nil {
		panic(err)
	}

	for subject, err := range mail.Consume(ctx) {
		fmt.Println(subject, err)
		if subject == "goodbye" {
			break
		}
	}
	// Output:
	// welcome <nil>
	// goodbye <nil>
}

func ExampleTakeAny() {
	ctx := context.Background()
	client, closeAll := newClient()
	defer closeAll()
	urgent := must(blocking.Open(ctx, client, "{mail}:urgent", compat.String()))
	bulk := must(blocking.Open(ctx, client, "{mail}:bulk", compat.String()))
	if err := errors.Join(bulk.Put(ctx, "newsletter"), urgent.Put(ctx, "password reset")); err != nil {
		panic(err)
	}

	for range 2 {
		subject, from, err := blocking.TakeAny(ctx, urgent, bulk)
		if err != nil {
			panic(err)
		}
		fmt.Println(from.Name(), subject)
	}
	// Output:
	// {mail}:urgent password reset
	// {mail}:bulk newsletter
}

// newClient stands in for a program's own set-up, on an embedded Redis.
func newClient() (client *rdelay.Client, closeAll func()) {
	server := must(miniredis.Run())
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	client = rdelay.NewClient(rdb)
	return client, func() {
		client.Close()
		rdb.Close()
		server.Close()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
