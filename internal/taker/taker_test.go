package taker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// complaints is what go-redis would print on standard error.
var complaints recorder

type recorder struct {
	mu    sync.Mutex
	lines []string
}

func (r *recorder) Printf(_ context.Context, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func (r *recorder) take() (lines []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines, r.lines = r.lines, nil
	return lines
}

func TestMain(m *testing.M) {
	redis.SetLogger(&complaints)
	leaks.VerifyTestMain(m)
}

// fixture is a Taker on ready lists, which closes in a client's order.
type fixture struct {
	*Taker

	t     *testing.T
	e     *te.Env
	close func()
}

func newFixture(t *testing.T, e *te.Env, rdb *redis.Client, names ...string) fixture {
	l, s := te.Must(link.New(rdb, slog.Default())), scope.New()
	var queues []*store.Queue
	for _, name := range names {
		queues = append(queues, te.Must(store.New(l, store.NewTags(), name)))
	}
	f := fixture{Taker: New(s, slog.New(slog.NewTextHandler(e, nil)), queues...), t: t, e: e}
	f.close = func() {
		s.Close()
		l.Close()
	}
	t.Cleanup(f.close)
	return f
}

func (f fixture) state() (waiting, reserved int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.waiting), f.reserved
}

// start begins a take, and returns once it waits for a pop.
func (f fixture) start(ctx context.Context) (result func() (string, error)) {
	before, _ := f.state()
	outcomes := make(chan outcome, 1)
	go func() {
		item, err := f.Take(ctx)
		outcomes <- outcome{item: item, err: err}
	}()
	f.e.Await("the take waits", func() bool {
		waiting, reserved := f.state()
		return waiting > before && reserved > 0
	})
	return func() (string, error) {
		o := te.Receive(f.e.Ctx, f.t, outcomes)
		return string(o.item.Payload), o.err
	}
}

func TestTakesAreServedInOrderAndNothingIsPoppedForNobody(t *testing.T) {
	e := te.New(t)
	f := newFixture(t, e, e.Redis, "q")
	ctx, cancel := context.WithCancel(e.Ctx)
	first, cancelled, second, third := f.start(e.Ctx), f.start(ctx), f.start(e.Ctx), f.start(e.Ctx)
	cancel()
	te.Fails(t, te.ErrOf(cancelled()), context.Canceled)

	te.OK(t, e.Redis.RPush(e.Ctx, "q", "a", "b", "c", "d", "e").Err())
	te.Equal(t, "taken", []string{te.Must(first()), te.Must(second()), te.Must(third())}, []string{"a", "b", "c"})
	f.close()
	te.Equal(t, "left", e.Redis.LRange(e.Ctx, "q", 0, -1).Val(), []string{"d", "e"})
}

func TestEarlierQueuesHavePriority(t *testing.T) {
	e := te.New(t)
	f := newFixture(t, e, e.Redis, "urgent", "bulk")
	e.Redis.RPush(e.Ctx, "bulk", "b")
	e.Redis.RPush(e.Ctx, "urgent", "u")
	te.Equal(t, "taken", []Item{te.Must(f.Take(e.Ctx)), te.Must(f.Take(e.Ctx))}, []Item{{0, []byte("u")}, {1, []byte("b")}})
}

func TestAPermanentErrorOrCloseEndsEveryTake(t *testing.T) {
	e := te.New(t)
	f := newFixture(t, e, e.Redis, "q")
	e.Redis.Set(e.Ctx, "q", "a string", 0)
	te.Fails(t, te.ErrOf(f.Take(e.Ctx)), fault.ErrWrongType, `"q"`)

	e.Redis.Del(e.Ctx, "q")
	first, second := f.start(e.Ctx), f.start(e.Ctx)
	f.close()
	for _, err := range []error{te.ErrOf(first()), te.ErrOf(second()), te.ErrOf(f.Take(e.Ctx))} {
		te.Fails(t, err, fault.ErrClosed)
	}
}

func TestALostReplyCostsAnItemForEachTakeAtMost(t *testing.T) {
	e := te.NewProxied(t)
	f := newFixture(t, e, e.Connect(&redis.Options{Addr: e.Proxy.Addr()}), "q")
	first, second, third := f.start(e.Ctx), f.start(e.Ctx), f.start(e.Ctx)
	e.Proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("eval", "evalsha") })
	e.Redis.RPush(e.Ctx, "q", "a", "lost", "lost", "b", "c")
	te.Equal(t, "taken", []string{te.Must(first()), te.Must(second()), te.Must(third())}, []string{"a", "b", "c"})
	e.AwaitLog("one item for each waiting take")
}

func TestItemsThatComeForTakesThatGaveUpGoBackInOrder(t *testing.T) {
	e := te.New(t)
	f := newFixture(t, e, e.Redis, "q")
	e.Redis.RPush(e.Ctx, "q", "c")
	f.putBack(e.Ctx, f.deliver([]Item{{Payload: []byte("a")}, {Payload: []byte("b")}}, nil))
	te.Equal(t, "the list", e.Redis.LRange(e.Ctx, "q", 0, -1).Val(), []string{"a", "b", "c"})
}

// refuseBLPOP makes each BLPOP name a command that no server has.
type refuseBLPOP struct{ *redis.Client }

func (c refuseBLPOP) Process(ctx context.Context, cmd redis.Cmder) error {
	if cmd.Name() == "blpop" {
		cmd.Args()[0] = "renamed"
	}
	return c.Client.Process(ctx, cmd)
}

func TestTheSourcePollsWhereRedisWillNotBlock(t *testing.T) {
	e := te.New(t)
	l := te.Must(link.New(refuseBLPOP{e.Connect(&redis.Options{Addr: miniredis.RunT(t).Addr()})}, slog.Default()))
	defer l.Close()
	q := te.Must(store.New(l, store.NewTags(), "q"))
	te.OK(t, q.Put(e.Ctx, []byte("a")))
	s := source{queues: []*store.Queue{q}, waiter: store.NewWaiter(q)}
	te.Equal(t, "the refused pop", te.Must(s.pop(e.Ctx, 1)), nil)
	te.Equal(t, "the poll", te.Must(s.pop(e.Ctx, 1)), []Item{{Payload: []byte("a")}})
}

// The wake-up of a cancelled take may still be on its way when the pools close.
func TestClosingAfterACancelledTakePrintsNothing(t *testing.T) {
	e := te.New(t)
	for range 100 {
		f := newFixture(t, e, e.Redis, "q")
		ctx, cancel := context.WithCancel(e.Ctx)
		result := f.start(ctx)
		cancel()
		te.Fails(t, te.ErrOf(result()), context.Canceled)
		f.close()
	}
	printed := slices.DeleteFunc(complaints.take(), func(line string) bool { return !strings.Contains(line, "Unexpected conn") })
	te.Equal(t, "printed", printed, nil)
}
