package delayed_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

func ExampleQueue_Cancel() {
	ctx := context.Background()
	client, closeAll := newClient()
	defer closeAll()
	orders := must(delayed.Open(ctx, client, "orders", compat.String()))

	stored := must(orders.Offer(ctx, "order-42", 30*time.Minute)).String() // keep it with the order

	// Later, in any process, the order is paid.
	id := must(delayed.ParseID(stored))
	fmt.Println(orders.Cancel(ctx, id))
	fmt.Println(orders.Cancel(ctx, id))
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleWithKey() {
	ctx := context.Background()
	client, closeAll := newClient()
	defer closeAll()
	orders := must(delayed.Open(ctx, client, "orders", compat.Long()))

	for range 2 {
		_, err := orders.Offer(ctx, 42, 30*time.Minute, delayed.WithKey("order-42"))
		fmt.Println("duplicate:", errors.Is(err, rdelay.ErrDuplicate))
	}
	fmt.Println("cancelled:", must(orders.CancelKey(ctx, "order-42")))
	// Output:
	// duplicate: false
	// duplicate: true
	// cancelled: true
}

func ExampleWithReplace() {
	ctx := context.Background()
	client, closeAll := newClient()
	defer closeAll()
	saves := must(delayed.Open(ctx, client, "saves", compat.String()))

	// Save a document a minute after its last edit.
	for _, draft := range []string{"draft 1", "draft 2", "draft 3"} {
		must(saves.Offer(ctx, draft, time.Minute, delayed.WithKey("document-7"), delayed.WithReplace()))
	}
	for item, err := range saves.Pending(ctx) {
		fmt.Println(item.Key, item.Value, err)
	}
	// Output: document-7 draft 3 <nil>
}

func ExampleQueue_OfferBatch() {
	ctx := context.Background()
	client, closeAll := newClient()
	defer closeAll()
	reminders := must(delayed.Open(ctx, client, "reminders", compat.String()))

	meeting := time.Date(2100, time.January, 5, 9, 0, 0, 0, time.UTC)
	results, err := reminders.OfferBatch(ctx, []delayed.OfferRequest[string]{
		{Value: "tomorrow", At: meeting.Add(-24 * time.Hour)},
		{Value: "in ten minutes", At: meeting.Add(-10 * time.Minute)},
	})
	fmt.Println("batch:", err)
	for _, result := range results {
		fmt.Println(result.ID.Due().UTC(), result.Err)
	}
	// Output:
	// batch: <nil>
	// 2100-01-04 09:00:00 +0000 UTC <nil>
	// 2100-01-05 08:50:00 +0000 UTC <nil>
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
