package admin_test

import (
	"io"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func version2() string { return string(te.Must(os.ReadFile("testdata/export-v2.jsonl"))) }

func TestVersion2IsReadAndWrittenAsEver(t *testing.T) {
	e := te.New(t)
	te.Equal(t, "result", te.Must(load(e, version2(), admin.ImportOptions{})), admin.Imported{Stored: 4})
	te.Equal(t, "repeats", repeatRows(e), [][]any{
		{"digest", []byte("send"), "cron 0 0 * * * in UTC", farFuture, "4102444800000-07000000000000b1"},
		{"\xff", []byte("skipped"), "every 1h0m0s", farFuture, ""},
	})
	te.Equal(t, "pending", payloads(e, admin.StatePending), []string{"send", "order-42"})
	te.Equal(t, "the retry's key", items(e, admin.StateRetrying)[0].Key, "order-38")
	te.Equal(t, "lines", export(e), version2())
	te.Equal(t, "again", te.Must(load(e, version2(), admin.ImportOptions{Again: true})), admin.Imported{Duplicates: 4})
	te.Equal(t, "a key that a retry holds", te.Must(load(e, `{"payload":1,"in":"1h","key":"order-38"}`, admin.ImportOptions{})), admin.Imported{Duplicates: 1})

	te.Equal(t, "cancelled by that key", te.Must(producer(e, name).CancelKey(e.Ctx, "order-38")), true)
	checkListed(t, e)
}

func TestARepeatThatTheQueueHasKeepsItsOneOccurrence(t *testing.T) {
	e := te.New(t)
	te.OK(t, open(e).Repeat(e.Ctx, "digest", []byte("declared"), hourly))
	te.Equal(t, "result", te.Must(load(e, version2(), admin.ImportOptions{})), admin.Imported{Stored: 3, Duplicates: 1})
	te.Equal(t, "pending", payloads(e, admin.StatePending), []string{"declared", "order-42"})
}

func TestABadRepeatInAnExportIsRefused(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{"in UTC", "in Mars/Olympus", "Mars/Olympus"},
		{`"name":"digest",`, "", "1 to 1024 bytes"},
		{"every 1h0m0s", "every 0s", "at least 10ms"},
	} {
		e := te.New(t)
		te.Fails(t, te.ErrOf(load(e, strings.Replace(version2(), c.old, c.changed, 1), admin.ImportOptions{})), rdelay.ErrInvalid, "line ", c.want)
		te.Equal(t, "keys", allKeys(e), nil)
	}
}

func TestImportReportsTheSourcesSettingsAndAppliesNeither(t *testing.T) {
	from, to := te.New(t), te.New(t)
	offer(from, farFuture, "a")
	te.OK(t, open(from).Pause(from.Ctx))
	te.OK(t, open(from).SetOrderList(from.Ctx, false))
	te.Equal(t, "result", te.Must(load(to, export(from), admin.ImportOptions{})), admin.Imported{Stored: 1, Source: admin.SourceSettings{Paused: true, OrderListOff: true}})
	stats := te.Must(open(to).Stats(to.Ctx))
	te.Equal(t, "settings", []any{stats.Paused, stats.OrderList}, []any{false, admin.OrderListOn})
}

func TestAnOverflowedDueTimeIsExportedAsSetAside(t *testing.T) {
	from, to := te.New(t), te.New(t)
	overflowed := float64(math.MinInt64 + 1_800_000_000_000)
	from.Redis.ZAdd(from.Ctx, keys.Timeout, redis.Z{Score: overflowed, Member: entry(1, "never")}, redis.Z{Score: -(1 << 61), Member: entry(2, "early")})
	setAside(from, overflowed, entry(3, "never either"))
	te.Equal(t, "why", items(from, admin.StateSetAside)[0].Error, "its due time overflowed, as after a delay of Long.MAX_VALUE in Java")
	te.Must(load(to, export(from), admin.ImportOptions{}))
	te.Equal(t, "pending", payloads(to, admin.StatePending), []string{"early"})
	te.Equal(t, "set aside", sorted(payloads(to, admin.StateSetAside)), []string{"never", "never either"})
}

func TestImportingIntoAQueueThatWasLostIsNoSuccess(t *testing.T) {
	for title, file := range map[string]string{"export": version1(), "repeats": version2(), "times": schedule, "delays": `{"payload":1,"in":"1h"}`} {
		t.Run(title, func(t *testing.T) {
			e := te.New(t)
			stored := te.Must(load(e, file, admin.ImportOptions{})).Stored
			for _, key := range allKeys(e) {
				if key != inside(e).Keys.Imports() {
					e.Redis.Del(e.Ctx, key)
				}
			}
			te.Fails(t, te.ErrOf(load(e, file, admin.ImportOptions{})), admin.ErrImportedBefore)
			te.Equal(t, "again", te.Must(load(e, file, admin.ImportOptions{Again: true})), admin.Imported{Stored: stored})
			te.Equal(t, "once more", te.Must(load(e, file, admin.ImportOptions{})), admin.Imported{Earlier: stored})
		})
	}
}

func TestImportingItemsThatWereDeliveredIsHarmless(t *testing.T) {
	e, file := te.New(t), `{"payload":1,"in":"1ms"}`+"\n"+`{"payload":2,"at":"2020-01-01"}`
	te.Must(load(e, file, admin.ImportOptions{}))
	due := items(e, admin.StatePending)[1].Time
	e.Await("both are due", func() bool { return e.Now().After(due.Add(5 * time.Millisecond)) })
	te.Must(producer(e, name).Clear(e.Ctx))
	te.Equal(t, "result", te.Must(load(e, file, admin.ImportOptions{})), admin.Imported{Earlier: 2})
}

// tenants makes queues of every kind that a pattern must find, and backs them up.
func tenants(t *testing.T, e *te.Env) (file string) {
	te.Must(producer(e, "tenant:1").OfferAt(e.Ctx, []byte("a"), farFuture, delayed.WithKey("k")))
	te.OK(t, producer(e, "tenant:\x1b\xff").Repeat(e.Ctx, "digest", []byte("b"), hourly))
	e.Redis.RPush(e.Ctx, "tenant:ready", "c", "c")
	e.Redis.RPush(e.Ctx, "tenant:sessions", "no queue")
	e.Redis.Set(e.Ctx, "tenant:config", "no queue", 0)
	offer(e, farFuture, "another queue's")
	for _, name := range []string{name, "tenant:1", "tenant:\x1b\xff", "tenant:ready"} {
		te.OK(t, te.Must(admin.Open(e.Client, name)).Register(e.Ctx)) // producers do that in the background
	}

	names := te.Must(admin.Match(e.Ctx, e.Client, "tenant:*"))
	te.Equal(t, "names", names, []string{"tenant:\x1b\xff", "tenant:1", "tenant:ready"})
	var backup strings.Builder
	te.Equal(t, "items", te.Must(admin.Backup(e.Ctx, e.Client, &backup, names, admin.ExportOptions{})), 4)
	return backup.String()
}

func restore(e *te.Env, file, pattern string) ([]admin.Restored, error) {
	return admin.Restore(e.Ctx, e.Client, strings.NewReader(file), pattern, admin.ImportOptions{})
}

func TestManyQueuesAreBackedUpAndRestored(t *testing.T) {
	from, to := te.New(t), te.New(t)
	file := tenants(t, from)
	te.Equal(t, "by a leading wildcard", te.Must(admin.Match(from.Ctx, from.Client, "*")), []string{name, "tenant:\x1b\xff", "tenant:1", "tenant:ready"})

	te.Equal(t, "one of them", te.Must(restore(to, file, "tenant:r*")), []admin.Restored{{Queue: "tenant:ready", Imported: admin.Imported{Stored: 2}}})
	te.Equal(t, "all", te.Must(restore(to, file, "*")), []admin.Restored{
		{Queue: "tenant:\x1b\xff", Imported: admin.Imported{Stored: 1}},
		{Queue: "tenant:1", Imported: admin.Imported{Stored: 1}},
		{Queue: "tenant:ready", Imported: admin.Imported{Earlier: 2}},
	})
	var again strings.Builder
	te.Must(admin.Backup(to.Ctx, to.Client, &again, te.Must(admin.Match(to.Ctx, to.Client, "tenant:*")), admin.ExportOptions{}))
	te.Equal(t, "the destination's backup", again.String(), file)
}

func TestALostQueueDoesNotStopTheRestoreOfOthers(t *testing.T) {
	from, to := te.New(t), te.New(t)
	file := tenants(t, from)
	te.Must(restore(to, file, "tenant:1"))
	te.Must(producer(to, "tenant:1").Clear(to.Ctx))
	te.Fails(t, te.ErrOf(restore(to, file, "*")), admin.ErrImportedBefore, "tenant:1")
	te.Equal(t, "a later queue", to.Redis.LLen(to.Ctx, "tenant:ready").Val(), 2)
}

func TestABadBackupRestoresNothing(t *testing.T) {
	file, e := tenants(t, te.New(t)), te.New(t)
	for changed, want := range map[string]string{
		strings.Replace(file, `{"queues":3}`, "", 1):             `no "queues" line`,
		strings.Replace(file, `{"queues":3}`, `{"queues":4}`, 1): "3 queues",
		strings.Replace(file, `{"end":2}`, `{"end":3}`, 1):       "should have 3 items",
		strings.Replace(file, `"version":1`, `"version":2`, 1):   "the backup has format version 2",
		file + file: "it follows",
		schedule:    "names no queue",
	} {
		te.Fails(t, te.ErrOf(restore(e, changed, "*")), rdelay.ErrInvalid, want)
	}
	te.Fails(t, te.ErrOf(restore(e, file, "tennant:*")), rdelay.ErrInvalid, "fits none", "tenant:ready")
	te.Fails(t, te.ErrOf(load(e, file, admin.ImportOptions{})), rdelay.ErrInvalid, "a backup of many queues")
	te.Equal(t, "keys", allKeys(e), nil)
}

func TestABackupRenewsTheRecordUnlessTheQueueIsAbandoned(t *testing.T) {
	e := te.New(t)
	te.OK(t, te.Must(admin.Open(e.Client, "registered")).Register(e.Ctx))
	te.OK(t, e.Redis.RPush(e.Ctx, "ready", "a").Err())
	renewed := map[string]bool{"registered": true, "ready": true, "abandoned": false}
	for name := range renewed {
		te.OK(t, e.Redis.HSet(e.Ctx, "rdelay:queue:{"+name+"}", "name", name).Err())
		te.OK(t, e.Redis.Expire(e.Ctx, "rdelay:queue:{"+name+"}", time.Hour).Err())
	}
	te.Must(admin.Backup(e.Ctx, e.Client, io.Discard, te.Must(admin.Match(e.Ctx, e.Client, "*")), admin.ExportOptions{}))
	for name, want := range renewed {
		ttl := te.Must(e.Redis.TTL(e.Ctx, "rdelay:queue:{"+name+"}").Result())
		te.Equal(t, name, ttl == -1 || ttl > 29*24*time.Hour, want)
	}
}

func TestAQueueThatDrainsBeforeItsTurnIsNoMistypedName(t *testing.T) {
	e, to := te.New(t), te.New(t)
	te.OK(t, e.Redis.RPush(e.Ctx, "first", "a").Err())
	te.OK(t, e.Redis.RPush(e.Ctx, name, "b").Err())
	drain := func(int, int) { te.OK(t, e.Redis.Del(e.Ctx, name).Err()) }
	names := []string{"first", name}
	te.Equal(t, "during the backup", te.Must(admin.Backup(e.Ctx, e.Client, io.Discard, names, admin.ExportOptions{Progress: drain})), 1)
	te.Equal(t, "since the match", te.Must(admin.Backup(e.Ctx, e.Client, io.Discard, names, admin.ExportOptions{MayBeEmpty: true})), 1)

	te.Fails(t, te.ErrOf(open(e).MoveTo(e.Ctx, open(to), admin.MoveOptions{})), admin.ErrNoQueue)
	te.Equal(t, "moved", te.Must(open(e).MoveTo(e.Ctx, open(to), admin.MoveOptions{MayBeEmpty: true})), admin.Moved{})
}
