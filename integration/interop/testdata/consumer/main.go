// Command consumer prints the next item of the queue "orders". It is built as a
// module of its own, the way a user's program is.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/delayed"
)

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	client := rdelay.NewClient(redis.NewClient(&redis.Options{Addr: os.Args[1]}))
	defer client.Close()

	orders, err := delayed.Open(ctx, client, "orders", kryo.New[string]())
	if err != nil {
		log.Fatal(err)
	}
	order, err := orders.Take(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(order)
}
