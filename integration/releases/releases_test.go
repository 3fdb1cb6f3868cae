package releases

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const oddKey = "ключ\x00\xff"

var due = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)

// wantOrders checks the queue that has an item in every state. An import turns the item
// that was in flight into a retry.
func (f fixture) wantOrders(t *testing.T, imported bool) {
	t.Helper()
	want := map[admin.State][]item{
		admin.StatePending:  {{Payload: "plain"}, {Payload: "keyed", Key: "order-42"}, {Payload: "\xff\x00", Key: oddKey}},
		admin.StateReady:    {{Payload: "ready"}},
		admin.StateInFlight: {{Payload: "hang"}},
		admin.StateRetrying: {
			{Payload: "flaky", Attempts: 1, Error: "no stock"},
			{Payload: "undecodable", Attempts: 1, Error: "cannot decode a payload of 11 bytes: the payload says so"},
		},
		admin.StateDead:     {{Payload: "bury", Attempts: 1, Error: "buried"}},
		admin.StateSetAside: {{Payload: "malformed"}},
	}
	if imported {
		want[admin.StateRetrying] = slices.Insert(want[admin.StateRetrying], 1, want[admin.StateInFlight]...)
		delete(want, admin.StateInFlight)
	}
	got := f.items("orders")
	slices.SortFunc(got[admin.StateRetrying], func(a, b item) int { return strings.Compare(a.Payload, b.Payload) })
	te.Equal(t, "items", got, want)

	q := te.Must(delayed.Open(f.Ctx, f.Client, "orders", compat.Bytes(), delayed.WithoutTransfer()))
	for n, text := range strings.Fields(f.file("ids.txt")) {
		found := te.Found(q.Lookup(f.Ctx, te.Must(delayed.ParseID(text))))
		te.Equal(t, "the item of "+text, item{Payload: string(found.Value), Key: found.Key}, want[admin.StatePending][n])
		te.Equal(t, "its ID", found.ID.String(), text)
		te.Equal(t, "its time", found.ID.Due(), due.Add(time.Duration(n)*time.Hour))
	}
}

// storedIDs returns the IDs in the release's own export, by payload.
func (f fixture) storedIDs() map[string]string {
	ids := map[string]string{}
	for line := range strings.Lines(f.file("orders.jsonl")) {
		var row struct{ ID, Payload string }
		te.Must(0, json.Unmarshal([]byte(line), &row))
		ids[row.Payload] = row.ID
	}
	return ids
}

func TestRedisDataOpens(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.load()
		f.wantOrders(t, false)
	})
}

func TestExportsImport(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		imported := te.Must(f.queue("orders").Import(f.Ctx, strings.NewReader(f.file("orders.jsonl")), admin.ImportOptions{}))
		te.Equal(t, "stored", imported.Stored, 9)
		f.wantOrders(t, true)
	})
}

func TestIDsAndKeysFindTheirItems(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.load()
		ids := strings.Fields(f.file("ids.txt"))
		q := te.Must(delayed.Open(f.Ctx, f.Client, "orders", compat.Bytes()))
		holder, err := q.Offer(f.Ctx, []byte("again"), 0, delayed.WithKey("order-42"))
		te.Fails(t, err, rdelay.ErrDuplicate)
		te.Equal(t, "the key's holder", holder.String(), ids[1])
		te.Equal(t, "cancelled by key", te.Must(q.CancelKey(f.Ctx, oddKey)), true)
		te.Equal(t, "cancelled by ID", te.Must(q.Cancel(f.Ctx, te.Must(delayed.ParseID(ids[0])))), true)
		te.Found(q.RescheduleKey(f.Ctx, "order-42", due.Add(time.Minute)))
		te.Equal(t, "pending", f.items("orders")[admin.StatePending], []item{{Payload: "keyed", Key: "order-42"}})
		te.Equal(t, "listed", f.stats("orders").Listed, 1)
	})
}

func TestAWorkerGoesOnWhereTheReleaseStopped(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.load()
		for _, key := range []string{"rdelay:leases:{orders}", "rdelay:retries:{orders}"} { // as if their time had come
			for _, member := range f.Redis.ZRange(f.Ctx, key, 0, -1).Val() {
				te.Must(f.Redis.ZAdd(f.Ctx, key, redis.Z{Score: 1, Member: member}).Result())
			}
		}
		ids, ready := f.storedIDs(), te.Must(delayed.Open(f.Ctx, f.Client, "orders", compat.Bytes())).Ready()
		te.Equal(t, "sent back", te.Must(worker.SendBack(f.Ctx, ready, ids["bury"])), 1)

		ctx, stop := context.WithCancel(f.Ctx)
		defer stop()
		messages, stopped := make(chan worker.Message[[]byte], 10), make(chan error, 1)
		go func() {
			stopped <- worker.Run(ctx, ready, func(_ context.Context, m worker.Message[[]byte]) error {
				messages <- m
				return nil
			}, worker.WithBackoff(time.Millisecond, time.Millisecond))
		}()
		attempts := map[string]int{}
		for range 5 {
			m := te.Receive(f.Ctx, t, messages)
			if attempts[string(m.Value)] = m.Attempt; m.Attempt > 1 {
				te.Equal(t, "the ID of "+string(m.Value), m.ID, ids[string(m.Value)])
			}
		}
		te.Equal(t, "attempts", attempts, map[string]int{"ready": 1, "bury": 1, "flaky": 2, "hang": 2, "undecodable": 2})
		stop()
		te.OK(t, te.Receive(f.Ctx, t, stopped))
	})
}

func TestASortThatWasCutOffHarmsNothing(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.load()
		q := te.Must(delayed.Open(f.Ctx, f.Client, "sorting", compat.String()))
		for n := range 30 {
			te.Equal(t, "removed", te.Must(q.Remove(f.Ctx, strconv.Itoa(n))), true)
			stats := f.stats("sorting")
			te.Equal(t, "pending and listed", []int{stats.Pending, stats.Listed}, []int{29 - n, 29 - n})
		}
	})
}

// wantJobs checks the queue that has repeats and a retry with a key.
func (f fixture) wantJobs(t *testing.T) {
	t.Helper()
	schedules := map[string]string{}
	for repeat, err := range f.queue("jobs").Repeats(f.Ctx) {
		te.OK(t, err)
		schedules[repeat.Name+": "+string(repeat.Payload)] = repeat.Schedule.String()
	}
	te.Equal(t, "repeats", schedules, map[string]string{"digest: send": "cron 0 9 1-7 * MON in Europe/Paris", "sweep: sweep": "every 8760h0m0s"})
	te.Equal(t, "retries", f.items("jobs")[admin.StateRetrying], []item{{Payload: "snoozed", Key: "key-snoozed"}})

	q := te.Must(delayed.Open(f.Ctx, f.Client, "jobs", compat.String(), delayed.WithoutTransfer()))
	te.Equal(t, "cancelled and stopped", []bool{
		te.Must(q.CancelKey(f.Ctx, "key-later")), te.Must(q.CancelKey(f.Ctx, "key-snoozed")),
		te.Must(q.StopRepeat(f.Ctx, "digest")), te.Must(q.StopRepeat(f.Ctx, "sweep")),
	}, []bool{true, true, true, true})
	te.Equal(t, "items left", f.items("jobs"), nil)
}

func TestRepeatsRetryKeysAndSettingsOpen(t *testing.T) {
	f := newFixture(t, second)
	f.load()
	stats := f.stats("jobs")
	te.Equal(t, "pending, paused and the order list", []any{stats.Pending, stats.Paused, stats.OrderList}, []any{3, true, admin.OrderListOff})
	f.wantJobs(t)
}

func TestAnExportWithRepeatsImports(t *testing.T) {
	f := newFixture(t, second)
	te.Must(f.queue("jobs").Import(f.Ctx, strings.NewReader(f.file("jobs.jsonl")), admin.ImportOptions{}))
	f.wantJobs(t)
}

func TestABackupRestores(t *testing.T) {
	f := newFixture(t, second)
	te.Must(admin.Restore(f.Ctx, f.Client, strings.NewReader(f.file("backup.jsonl")), "*", admin.ImportOptions{}))
	f.wantOrders(t, true)
	f.wantJobs(t)
}

func TestAnImportedFileIsRemembered(t *testing.T) {
	f := newFixture(t, second)
	f.load()
	imported := te.Must(f.queue("imported").Import(f.Ctx, strings.NewReader(f.file("schedule.jsonl")), admin.ImportOptions{}))
	te.Equal(t, "stored now, and earlier", []int{imported.Stored, imported.Earlier}, []int{0, 1})
	te.Equal(t, "items", f.items("imported"), map[admin.State][]item{admin.StatePending: {{Payload: "imported"}}})
}

func TestAKilledMoveFinishes(t *testing.T) {
	f := newFixture(t, second)
	f.load()
	te.Must(f.queue("moving").MoveTo(f.Ctx, f.queue("arrived"), admin.MoveOptions{}))
	te.Equal(t, "items", f.items("arrived"), map[admin.State][]item{
		admin.StatePending: {{Payload: "in transit", Key: "order-7"}},
		admin.StateReady:   {{Payload: "ready in transit"}},
	})
	te.Equal(t, "items left", f.items("moving"), nil)
}
