// Package rdelay is delayed queues on Redis, in the format of Redisson's
// RDelayedQueue, so Go and Java programs can share them.
//
// This package holds what all queues have in common: the [Client], the errors and
// the [Observer]. A program makes one client, and opens queues on it:
//
//	client := rdelay.NewClient(redis.NewClient(&redis.Options{Addr: "localhost:6379"}))
//	defer client.Close()
//
//	orders, err := delayed.Open(ctx, client, "orders", compat.String())
//
// An offer waits in Redis until it is due, unless it is cancelled first:
//
//	_, err = orders.Offer(ctx, "order-42", 30*time.Minute, delayed.WithKey("order-42"))
//	...
//	cancelled, err := orders.CancelKey(ctx, "order-42") // it was paid
//
// Every process that has the queue open moves due items to its ready list. Take gets
// the next one, at most once, as Java's take does:
//
//	order, err := orders.Take(ctx)
//
// A worker gets each at least once, with retries and dead letters:
//
//	err = worker.Run(ctx, orders.Ready(), func(ctx context.Context, m worker.Message[string]) error {
//		return closeIfUnpaid(ctx, m.Value)
//	})
//
// # Where to go next
//
//   - [github.com/rdelay/rdelay/delayed]: offer, cancel and inspect pending items.
//   - [github.com/rdelay/rdelay/blocking]: the ready list.
//   - [github.com/rdelay/rdelay/blocking/worker]: retries, rate limits, and groups of queues.
//   - [github.com/rdelay/rdelay/compat]: codecs. There is no default, because
//     Redisson's has changed three times; name the one that your Java side uses.
//   - [github.com/rdelay/rdelay/compat/jar]: structs from a Java app's classes.
//   - [github.com/rdelay/rdelay/delayed/delayedtest]: tests with a movable clock.
//   - [github.com/rdelay/rdelay/admin]: search, bulk changes, health and backups.
//   - [github.com/rdelay/rdelay/admin/web]: the inspector, as an http.Handler.
//   - [github.com/rdelay/rdelay/prom]: Prometheus metrics.
package rdelay
