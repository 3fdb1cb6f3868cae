package rdelay_test

import (
	"context"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

func Example() {
	ctx := context.Background()
	server, err := miniredis.Run() // in place of your Redis
	if err != nil {
		panic(err)
	}
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer rdb.Close()

	client := rdelay.NewClient(rdb)
	defer client.Close()
	orders, err := delayed.Open(ctx, client, "orders", compat.String())
	if err != nil {
		panic(err)
	}

	if _, err := orders.Offer(ctx, "order-42", 20*time.Millisecond); err != nil {
		panic(err)
	}
	fmt.Println(orders.Take(ctx))

	_, err = orders.Offer(ctx, "order-43", -time.Second)
	fmt.Println(err)
	// Output:
	// order-42 <nil>
	// rdelay: queue "orders": offer: invalid argument: the delay -1s is negative
}
