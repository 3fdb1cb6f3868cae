//go:build integration

package production

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/scripts"
)

// unknownTo60 is what the docs say to leave out of an ACL for Redis 6.0.
var unknownTo60 = regexp.MustCompile(` (resetchannels|&\S+|\+blmove)`)

// A new script fails this test until something here runs it.
func TestEveryScriptWithTheDocumentedACLs(t *testing.T) {
	t.Parallel()
	sources := scripts.Sources()
	for _, flavor := range []redisserver.Flavor{redisserver.Redis60, redisserver.Redis8} {
		parallel(t, string(flavor), func(t *testing.T) {
			server := redisserver.Start(t, redisserver.WithFlavor(flavor), withAOF)
			root, least := server.Client(), documentedACL(t, leastLine)
			if flavor == redisserver.Redis60 {
				least = unknownTo60.ReplaceAllString(least, "")
			}
			t.Log("the server is Redis", root.InfoMap(t.Context(), "server").Item("Server", "redis_version"))
			execute(t, root, least)
			a := newApp(t, logIn(server))
			ran := func(script string) bool {
				return testenv.Must(redis.NewScript(sources[script]).Exists(a.ctx, root).Result())[0]
			}

			a.useEveryOperation()
			a.useRepeats()
			a.useLongQueues()
			expectNoDenials(t, root)
			execute(t, root, documentedACL(t, rateLimitLine))
			a.useWorkerOptions(ran)
			expectNoDenials(t, root)
			execute(t, root, documentedACL(t, toolsLine))
			a.useTools()
			expectNoDenials(t, root)

			for script := range sources {
				// The first four need a Cluster or a replica. The others need a database, so integration/outbox runs them.
				if !ran(script) && !slices.Contains([]string{"disown", "adopt_batch", "read", "write_nothing", "relay", "progress"}, script) {
					t.Errorf("the script %s has not run", script)
				}
			}
		})
	}
}

func (a *app) useRepeats() {
	t, q := a.t, a.open("orders-repeated")
	testenv.OK(t, q.Repeat(a.ctx, "tick", "tock", delayed.Every(10*time.Millisecond)))
	a.expectTake(q, "tock")
	a.expectTake(q, "tock")
	for repeat, err := range q.Repeats(a.ctx) {
		testenv.Equal(t, "stopped", testenv.Must(q.StopRepeat(a.ctx, testenv.Must(repeat, err).Name)), true)
	}
	testenv.Must(q.Ready().Clear(a.ctx))
	a.awaitEmpty(q)
}

// useLongQueues has one long queue sorted, and cancels from the middle of another while
// some other process's edit waits for a walk, so that it is deferred too.
func (a *app) useLongQueues() {
	a.offerShuffled("orders-long")
	a.drainShuffled("orders-long")

	q, later := a.openProducer("orders-kept"), time.Now().Add(time.Hour)
	requests := make([]delayed.OfferRequest[string], 60_000) // a shorter list never rests
	for i := range requests {
		requests[i] = delayed.OfferRequest[string]{Value: "kept", At: later}
	}
	requests[len(requests)/3].Options = []delayed.OfferOption{delayed.WithKey("next")}
	middle := testenv.Must(q.OfferBatch(a.ctx, requests))[len(requests)/2].ID
	testenv.OK(a.t, a.rdb.Do(a.ctx, "zadd", "rdelay:deferred:{orders-kept}", 1, "head-of-a-dead-process").Err())
	testenv.Equal(a.t, "cancelled", testenv.Must(q.Cancel(a.ctx, middle)), true)
	testenv.Equal(a.t, "cancelled next", testenv.Must(q.CancelKey(a.ctx, "next")), true)
	testenv.Must(q.Clear(a.ctx))
}

func (a *app) useWorkerOptions(ran func(script string) bool) {
	t, q := a.t, a.open("orders-worked", delayed.WithKeyFunc(func(value string) string { return value }))
	a.offer(a.openProducer("orders-worked"), "unkeyed", time.Hour)
	testenv.Equal(t, "cancelled by a key that it got later", testenv.Must(q.CancelKey(a.ctx, "unkeyed")), true)
	testenv.OK(t, errors.Join(worker.Pause(a.ctx, q.Ready()), worker.Resume(a.ctx, q.Ready())))
	a.offer(q, "snoozed", 0)
	renewed := make(chan struct{})
	stop := a.work(q, func(_ context.Context, m worker.Message[string]) error {
		if m.Value == "done" {
			return nil
		}
		<-renewed
		return worker.Snooze(time.Hour)
	}, worker.WithRateLimit("sms", 100, time.Second), worker.WithLease(time.Second), worker.WithUndecodableReturns(1), worker.WithMaxAttempts(100))
	a.await("a lease is renewed", func() bool { return ran("renew") })
	close(renewed)
	a.await("the snoozed item is cancelled", func() bool { return testenv.Must(q.CancelKey(a.ctx, "snoozed")) })
	a.offer(q, "done", 0)
	a.await("an item is acknowledged", func() bool { return a.handled(rdelay.OutcomeAcknowledged) > 0 })
	testenv.OK(t, a.rdb.RPush(a.ctx, q.Name(), "\xff").Err())
	testenv.Equal(t, "the dead letter", a.awaitDeadLetter(q).Payload, []byte("\xff"))
	stop()
	testenv.OK(t, a.rdb.RPush(a.ctx, q.Name(), "\xff").Err())
	taken, _ := errors.AsType[*rdelay.DecodeError](testenv.ErrOf(q.Take(a.ctx)))
	testenv.Equal(t, "a take's undecodable item", taken.Outcome, rdelay.OutcomeDead)
}

func (a *app) useTools() {
	t, ctx, name := a.t, a.ctx, "orders-tools"
	q, keys := testenv.Must(admin.Open(a.producer, name)), compat.KeysOf(name)
	const file = `{"format":"rdelay-export","version":2}
{"state":"repeat","name":"digest","schedule":"every 1h0m0s","time_ms":4102444800000,"payload":"digest"}
{"state":"pending","id":"4102444800000-07000000000000a1","time_ms":4102444800000,"key":"a","payload":"a"}
{"state":"pending","id":"4102444800001-07000000000000a2","time_ms":4102444800001,"payload":"b"}
{"state":"ready","payload":"c"}
{"state":"retrying","id":"5f0c.2","time_ms":4102444700000,"key":"d","payload":"d"}
{"state":"set-aside","time_ms":1,"payload":"malformed"}
{"end":6}`
	testenv.Equal(t, "imported", testenv.Must(q.Import(ctx, strings.NewReader(file), admin.ImportOptions{})).Stored, 6)
	testenv.OK(t, a.rdb.ZAdd(ctx, "orders-plain", redis.Z{Score: 4102444800, Member: "e"}).Err())
	testenv.Equal(t, "migrated", testenv.Must(q.Migrate(ctx, "orders-plain", admin.MigrateOptions{})), 1)

	testenv.OK(t, a.rdb.LSet(ctx, keys.Order, 1, a.rdb.LIndex(ctx, keys.Order, 0).Val()).Err())
	testenv.Equal(t, "repaired", testenv.Must(q.Repair(ctx, admin.RepairOptions{})), admin.Repaired{Relisted: 1, Repeats: 1})
	testenv.OK(t, errors.Join(q.SetOrderList(ctx, false), q.SetOrderList(ctx, true)))
	for _, finding := range testenv.Must(admin.Check(ctx, a.producer, name)) {
		if finding.Severity == admin.SeverityError || strings.Contains(finding.Problem, "not checked") {
			t.Errorf("the check found %+v", finding)
		}
	}

	testenv.Equal(t, "the retry by its key", string(testenv.Found(q.LookupKey(ctx, "d")).Payload), "d")
	testenv.Equal(t, "the retry by its ID", string(testenv.Found(q.Lookup(ctx, "5f0c.2")).Payload), "d")
	testenv.Equal(t, "by period", testenv.Must(q.CountByPeriod(ctx, time.Now())), []int{0, 3})
	waiting := admin.Selector{States: []admin.State{admin.StatePending, admin.StateReady, admin.StateRetrying}}
	testenv.Must(testenv.Must(q.Select(ctx, waiting, admin.SelectOptions{Save: io.Discard})).Reschedule(ctx, admin.By(time.Hour), admin.ActionOptions{}))
	testenv.Must(testenv.Must(q.Select(ctx, admin.Selector{Key: "a"}, admin.SelectOptions{})).Release(ctx, admin.ActionOptions{}))
	aside := testenv.Must(q.Select(ctx, admin.Selector{States: []admin.State{admin.StateSetAside}}, admin.SelectOptions{}))
	testenv.Equal(t, "purged", testenv.Must(aside.Remove(ctx, admin.ActionOptions{})).Changed, 1)

	names := testenv.Must(admin.Match(ctx, a.producer, "orders-t*"))
	testenv.Equal(t, "backed up", testenv.Must(admin.Backup(ctx, a.producer, io.Discard, names, admin.ExportOptions{})), 6)
	testenv.Equal(t, "moved", testenv.Must(q.MoveTo(ctx, testenv.Must(admin.Open(a.producer, "orders-moved")), admin.MoveOptions{})), admin.Moved{Items: 6})
}
