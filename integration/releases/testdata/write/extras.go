package main

import (
	"context"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// addExtras uses what dbd10c3 added to the formats.
func addExtras() {
	// Repeats, a retry with a key, a rate limit, a pause, and no order list.
	jobs := must(delayed.Open(ctx, client, "jobs", compat.String(), delayed.WithKeyFunc(func(v string) string { return "key-" + v })))
	must(0, jobs.Repeat(ctx, "digest", "send", delayed.Cron("0 9 1-7 * MON", "Europe/Paris")))
	must(0, jobs.Repeat(ctx, "sweep", "sweep", delayed.Every(8760*time.Hour)))
	must(jobs.OfferAt(ctx, "later", due))
	must(jobs.Offer(ctx, "snoozed", 0))
	go worker.Run(ctx, jobs.Ready(), func(context.Context, worker.Message[string]) error { return worker.Snooze(century) },
		worker.WithRateLimit("mail", 1000, time.Hour))
	await("jobs", func(s admin.Stats) bool { return s.Retrying == 1 })
	must(0, must(admin.Open(client, "jobs")).Pause(ctx))
	must(0, must(admin.Open(client, "jobs")).SetOrderList(ctx, false))
	export("jobs")

	// An import that remembers its file.
	const schedule = `{"payload":"imported","at":"2100-01-01T00:00:00Z"}` + "\n"
	must(must(admin.Open(client, "imported")).Import(ctx, strings.NewReader(schedule), admin.ImportOptions{}))
	save("schedule.jsonl", schedule)

	// A move that was killed with its batch on the way.
	moving := must(delayed.Open(ctx, client, "moving", compat.String(), delayed.WithoutTransfer()))
	must(moving.OfferAt(ctx, "in transit", due, delayed.WithKey("order-7")))
	must(rdb.RPush(ctx, "moving", "ready in transit").Result())
	must(0, must(handle.Attach(client, "arrived")).Store.SetRestored(ctx, "move-1", 1))
	must(must(handle.Attach(client, "moving")).Store.MoveOut(ctx, "move-1", 1, store.FirstBatch))

	var file strings.Builder
	must(admin.Backup(ctx, client, &file, []string{"orders", "jobs"}, admin.ExportOptions{}))
	save("backup.jsonl", file.String())
}
