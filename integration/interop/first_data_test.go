//go:build integration

package interop_test

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/firstrelease"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const oddKey = "ключ\x00\xff"

// inheritance is a queue in which the first release left an item in every state.
type inheritance struct {
	*stage
	ids       []string          // of the pending items "plain", "keyed" and "\xff\x00"
	workerIDs map[string]string // by value
}

func inherit(t *testing.T) inheritance {
	t.Parallel()
	s := newStage(t, redisserver.Start(t), nil)
	i := inheritance{stage: s, workerIDs: map[string]string{}}
	te.Must(s.redis.ZAdd(s.ctx, compat.KeysOf(s.name).Timeout, redis.Z{Score: 1, Member: "malformed"}).Result())

	peer := firstrelease.Start(t, s.addr())
	old := peer.Open(t, s.name, moving)
	i.ids = old.Offer(
		firstrelease.Offer{Value: "plain", Delay: time.Hour},
		firstrelease.Offer{Value: "keyed", Delay: 2 * time.Hour, Key: "order-42"},
		firstrelease.Offer{Value: "\xff\x00", Delay: 3 * time.Hour, Key: oddKey})
	old.Work(firstrelease.Worker{Lease: time.Hour, Backoff: time.Hour, UndecodableReturns: 2})
	// The undecodable one goes back once, and then waits as a retry.
	old.Offer(firstrelease.Offer{Value: "flaky"}, firstrelease.Offer{Value: "bury"}, firstrelease.Offer{Value: "undecodable"})
	s.await("the worker has settled them", func() bool { return s.stats().Retrying == 2 && s.stats().Dead == 1 })
	old.Offer(firstrelease.Offer{Value: "hang"}, firstrelease.Offer{Value: "ready"})
	s.await("the worker hangs", func() bool { return len(old.Attempts()) == 3 && s.stats().Ready == 1 })
	for _, attempt := range old.Attempts() {
		i.workerIDs[attempt.Value] = attempt.ID
	}
	peer.Kill()

	for _, purpose := range []string{"keys", "keys-due", "items", "leases", "retries", "dead", "set-aside", "returns-*"} {
		te.Equal(t, "keys for "+purpose, len(s.redis.Keys(s.ctx, s.sideKey(purpose)).Val()), 1)
	}
	return i
}

// firstCommand runs the first release's command, and returns what it printed.
func (s *stage) firstCommand(input string, args ...string) string {
	s.Helper()
	cmd := firstrelease.Command(s, s.addr(), args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		s.Fatalf("the first release's %v: %v\n%s%s", args, err, output, exit.Stderr)
	}
	return string(te.Must(output, err))
}

func (s *stage) export() string {
	var file bytes.Buffer
	te.Must(s.admin().Export(s.ctx, &file, admin.ExportOptions{}))
	return file.String()
}

func TestFirstReleasesDataExportsTheSame(t *testing.T) {
	i := inherit(t)
	stats := i.stats()
	te.Equal(t, "counts", []int{stats.Pending, stats.Listed, stats.Ready, stats.InFlight, stats.Retrying, stats.Dead, stats.SetAside}, []int{3, 3, 1, 1, 2, 1, 1})
	te.Equal(t, "the export", i.export(), i.firstCommand("", "export", i.name))
}

func TestFirstReleasesIDsAndKeysFindTheirItems(t *testing.T) {
	i := inherit(t)
	q := te.Must(delayed.Open[string](i.ctx, i.client, i.name, pickyCodec{}, delayed.WithoutTransfer()))
	for n, want := range [][2]string{{"plain", ""}, {"keyed", "order-42"}, {"\xff\x00", oddKey}} {
		item := te.Found(q.Lookup(i.ctx, te.Must(delayed.ParseID(i.ids[n]))))
		te.Equal(t, "the item", []string{item.ID.String(), item.Value, item.Key}, []string{i.ids[n], want[0], want[1]})
	}
	holder, err := q.Offer(i.ctx, "again", 0, delayed.WithKey("order-42"))
	te.Fails(t, err, rdelay.ErrDuplicate)
	te.Equal(t, "the key's holder", holder.String(), i.ids[1])
	te.Equal(t, "cancelled by key", te.Must(q.CancelKey(i.ctx, oddKey)), true)
	te.Equal(t, "cancelled by ID", te.Must(q.Cancel(i.ctx, te.Must(delayed.ParseID(i.ids[0])))), true)
	moved := te.Found(q.RescheduleKey(i.ctx, "order-42", time.Now().Add(time.Minute)))
	te.Must(q.Offer(i.ctx, "today's", time.Hour, delayed.WithKey("order-43")))

	// A rollback works too.
	old := i.openFirst(still)
	te.Equal(t, "cancelled by the first release", []bool{old.Cancel(moved.String()), old.CancelKey("order-43")}, []bool{true, true})
	te.Equal(t, "keys left", i.redis.Exists(i.ctx, compat.KeysOf(i.name).Timeout, compat.KeysOf(i.name).Order, i.sideKey("keys"), i.sideKey("keys-due")).Val(), 0)
}

// pickyCodec carries any bytes, but refuses what the first release's peer does.
type pickyCodec struct{}

func (pickyCodec) Encode(value string) ([]byte, error) { return []byte(value), nil }

func (pickyCodec) Decode(payload []byte) (string, error) {
	if string(payload) == "undecodable" {
		return "", errors.New("the payload says so")
	}
	return string(payload), nil
}

func TestWorkerGoesOnWhereTheFirstReleaseStopped(t *testing.T) {
	i := inherit(t)
	for _, purpose := range []string{"leases", "retries"} { // as if the hour had passed
		for _, member := range i.redis.ZRange(i.ctx, i.sideKey(purpose), 0, -1).Val() {
			te.Must(i.redis.ZAdd(i.ctx, i.sideKey(purpose), redis.Z{Score: 1, Member: member}).Result())
		}
	}
	ready := te.Must(delayed.Open[string](i.ctx, i.client, i.name, pickyCodec{})).Ready()
	for letter, err := range worker.DeadLetters(i.ctx, ready) {
		te.OK(t, err)
		te.Equal(t, "the dead letter", []string{letter.ID, string(letter.Payload), letter.LastError}, []string{i.workerIDs["bury"], "bury", "the first release buried it"})
	}
	te.Equal(t, "sent back", te.Must(worker.SendBack(i.ctx, ready, i.workerIDs["bury"])), 1)

	messages := make(chan worker.Message[string], 10)
	defer i.background(func(ctx context.Context) error {
		return worker.Run(ctx, ready, func(_ context.Context, m worker.Message[string]) error {
			messages <- m
			return nil
		}, worker.WithUndecodableReturns(2), worker.WithBackoff(time.Millisecond, time.Millisecond))
	})()
	attempts := map[string]int{}
	for range 4 {
		m := te.Receive(i.ctx, t, messages)
		if attempts[m.Value] = m.Attempt; m.Attempt > 1 {
			te.Equal(t, "the ID of "+m.Value, m.ID, i.workerIDs[m.Value])
		}
	}
	te.Equal(t, "attempts", attempts, map[string]int{"ready": 1, "bury": 1, "flaky": 2, "hang": 2})
	i.await("the undecodable item is dead", func() bool { return i.stats().Dead == 1 })
	counter := i.redis.Keys(i.ctx, i.sideKey("returns-*")).Val()
	te.Equal(t, "counters of returns", len(counter), 1)
	te.Equal(t, "returns, with the first release's two", i.redis.Get(i.ctx, counter[0]).Val(), "3")
}

func TestFirstReleasesExportImportsWhole(t *testing.T) {
	i := inherit(t)
	file := i.firstCommand("", "export", i.name)
	items := strings.Count(file, "\n") - 2
	te.Equal(t, "items in the file", items, 9)

	// An item in flight comes back as a retry, timed by its import.
	timeless := func(s *stage) (all []admin.Item) {
		for _, state := range []admin.State{admin.StatePending, admin.StateReady, admin.StateRetrying, admin.StateDead, admin.StateSetAside} {
			for item, err := range s.admin().Items(s.ctx, state) {
				if te.OK(t, err); item.ID == i.workerIDs["hang"] {
					item.Time = time.Time{}
				}
				all = append(all, item)
			}
		}
		return all
	}
	byFirst, byToday := newStage(t, redisserver.Start(t), nil), newStage(t, redisserver.Start(t), nil)
	byFirst.firstCommand(file, "import", i.name, "-")
	imported := func(s *stage) admin.Imported {
		return te.Must(s.admin().Import(s.ctx, strings.NewReader(file), admin.ImportOptions{}))
	}
	te.Equal(t, "imported", imported(byToday), admin.Imported{Stored: items})
	te.Equal(t, "the number of items", len(timeless(byToday)), items)
	te.Equal(t, "the items", timeless(byToday), timeless(byFirst))
	te.Equal(t, "imported after the first release did", imported(byFirst), admin.Imported{Earlier: items})
}
