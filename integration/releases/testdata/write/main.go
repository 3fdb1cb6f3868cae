// Write leaves a release's data in a Redis, and saves it as a fixture. Copy this
// folder into a checkout of the release, and run it there against an empty server:
//
//	go run ./write localhost:6379 FOLDER
//
// c59b58a has none of the features in extras.go, so there addExtras is left empty.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
)

const century = 100 * 365 * 24 * time.Hour

var (
	ctx    = context.Background()
	rdb    = redis.NewClient(&redis.Options{Addr: os.Args[1]})
	client = rdelay.NewClient(rdb)
	due    = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
)

// picky carries any bytes but one word.
type picky struct{}

func (picky) Encode(value string) ([]byte, error) { return []byte(value), nil }

func (picky) Decode(payload []byte) (string, error) {
	if string(payload) == "undecodable" {
		return "", errors.New("the payload says so")
	}
	return string(payload), nil
}

func main() {
	must(rdb.ZAdd(ctx, compat.KeysOf("orders").Timeout, redis.Z{Score: 1, Member: "malformed"}).Result())
	orders := must(delayed.Open[string](ctx, client, "orders", picky{}))
	save("ids.txt", fmt.Sprintf("%v\n%v\n%v\n",
		must(orders.OfferAt(ctx, "plain", due)),
		must(orders.OfferAt(ctx, "keyed", due.Add(time.Hour), delayed.WithKey("order-42"))),
		must(orders.OfferAt(ctx, "\xff\x00", due.Add(2*time.Hour), delayed.WithKey("ключ\x00\xff")))))

	go worker.Run(ctx, orders.Ready(), handleByValue, worker.WithConcurrency(1), worker.WithLease(time.Hour),
		worker.WithBackoff(time.Hour, time.Hour), worker.WithUndecodableReturns(2))
	for _, value := range []string{"flaky", "bury", "undecodable"} {
		must(orders.Offer(ctx, value, 0))
	}
	await("orders", func(s admin.Stats) bool { return s.Retrying == 2 && s.Dead == 1 })
	for _, value := range []string{"hang", "ready"} {
		must(orders.Offer(ctx, value, 0))
	}
	await("orders", func(s admin.Stats) bool { return s.InFlight == 1 && s.Ready == 1 })

	// A sort that was cut off. The checkout's page size and threshold are lowered to 20.
	sorting := must(delayed.Open(ctx, client, "sorting", compat.String(), delayed.WithoutTransfer()))
	for n := range 30 {
		must(sorting.OfferAt(ctx, strconv.Itoa(n), due.Add(time.Duration(n*7%30)*time.Second)))
	}
	must(must(handle.Attach(client, "sorting")).Store.Sort(ctx, true))

	addExtras()
	export("orders")
	dump()
}

func handleByValue(_ context.Context, m worker.Message[string]) error {
	switch m.Value {
	case "flaky":
		return errors.New("no stock")
	case "bury":
		return worker.NoRetry(errors.New("buried"))
	}
	select {}
}

func export(name string) {
	var file strings.Builder
	must(must(admin.Open(client, name)).Export(ctx, &file, admin.ExportOptions{}))
	save(name+".jsonl", file.String())
}

// dump saves the commands that make every key again, one to a line.
func dump() {
	var file strings.Builder
	command := func(name string, args ...string) {
		for _, arg := range args {
			name += "\t" + strconv.Quote(arg)
		}
		file.WriteString(name + "\n")
	}
	for _, key := range slices.Sorted(slices.Values(rdb.Keys(ctx, "*").Val())) {
		switch rdb.Type(ctx, key).Val() {
		case "string":
			command("SET", key, rdb.Get(ctx, key).Val())
		case "list":
			command("RPUSH", append([]string{key}, rdb.LRange(ctx, key, 0, -1).Val()...)...)
		case "hash":
			for field, value := range rdb.HGetAll(ctx, key).Val() {
				command("HSET", key, field, value)
			}
		case "zset":
			for _, z := range rdb.ZRangeWithScores(ctx, key, 0, -1).Val() {
				command("ZADD", key, strconv.FormatFloat(z.Score, 'f', -1, 64), z.Member.(string))
			}
		}
		if ttl := rdb.PTTL(ctx, key).Val(); ttl > 0 {
			command("PEXPIRE", key, strconv.FormatInt(ttl.Milliseconds(), 10))
		}
	}
	save("redis.txt", file.String())
}

func await(name string, holds func(admin.Stats) bool) {
	for !holds(must(must(admin.Open(client, name)).Stats(ctx))) {
		time.Sleep(10 * time.Millisecond)
	}
}

func save(name, content string) {
	must(0, os.WriteFile(filepath.Join(os.Args[2], name), []byte(content), 0o644))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
