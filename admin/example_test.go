package admin_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
)

// embedded stands in for a connection to a real server.
func embedded() (rdb *redis.Client, client *rdelay.Client, stop func()) {
	server, err := miniredis.Run()
	if err != nil {
		panic(err)
	}
	rdb = redis.NewClient(&redis.Options{Addr: server.Addr()})
	client = rdelay.NewClient(rdb)
	return rdb, client, func() {
		client.Close()
		rdb.Close()
		server.Close()
	}
}

func Example() {
	ctx := context.Background()
	_, client, stop := embedded()
	defer stop()

	reminders, err := admin.Open(client, "reminders")
	if err != nil {
		panic(err)
	}
	schedule := strings.NewReader(`
		{"payload": "renew the lease", "at": "2090-03-01 09:00:00"}
		{"payload": "water the plants", "at": "2090-01-05T09:00:00+08:00"}`)
	for range 2 {
		result, err := reminders.Import(ctx, schedule, admin.ImportOptions{Zone: time.UTC})
		if err != nil {
			panic(err)
		}
		fmt.Println("stored", result.Stored, "and skipped", result.Earlier)
	}
	for item, err := range reminders.Items(ctx, admin.StatePending) {
		if err != nil {
			panic(err)
		}
		fmt.Println(item.Time.UTC().Format(time.DateTime), string(item.Payload))
	}
	// Output:
	// stored 2 and skipped 0
	// stored 0 and skipped 2
	// 2090-01-05 01:00:00 water the plants
	// 2090-03-01 09:00:00 renew the lease
}

func ExampleQueue_Export() {
	ctx := context.Background()
	rdb, client, stop := embedded()
	defer stop()
	rdb.RPush(ctx, "orders", "order-42", "\x03order-4\xb3")

	orders, err := admin.Open(client, "orders")
	if err != nil {
		panic(err)
	}
	if _, err := orders.Export(ctx, os.Stdout, admin.ExportOptions{}); err != nil {
		panic(err)
	}
	// Output:
	// {"format":"rdelay-export","version":2,"queue":"orders"}
	// {"state":"ready","payload":"order-42"}
	// {"state":"ready","payload_base64":"A29yZGVyLTSz"}
	// {"end":2}
}

func ExampleCheck() {
	ctx := context.Background()
	rdb, client, stop := embedded()
	defer stop()

	// A hand-made queue becomes a delayed one, which nothing transfers yet.
	rdb.ZAdd(ctx, "jobs:scheduled", redis.Z{Score: 1700000000, Member: "job-1"})
	jobs, err := admin.Open(client, "jobs")
	if err != nil {
		panic(err)
	}
	if _, err := jobs.Migrate(ctx, "jobs:scheduled", admin.MigrateOptions{}); err != nil {
		panic(err)
	}

	findings, err := admin.Check(ctx, client, "jobs")
	if err != nil {
		panic(err)
	}
	for _, finding := range findings {
		if finding.Severity != admin.SeverityNote {
			fmt.Println(finding.Queue, finding.Severity, finding.Topic)
		}
	}
	// Output:
	// jobs error overdue
	// jobs warning subscriber
}
