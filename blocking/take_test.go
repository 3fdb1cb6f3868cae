package blocking_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func numbers(n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = strconv.Itoa(i)
	}
	return slices.Sorted(slices.Values(values))
}

// watch reports each command that the proxy sees answered, and drops none.
func watch(e *te.Env, command string) <-chan struct{} {
	seen := make(chan struct{}, 1000)
	e.Proxy.DropReply(func(c faultproxy.Command) bool {
		if c.Is(command) {
			seen <- struct{}{}
		}
		return false
	})
	return seen
}

func TestCancellationLosesNothing(t *testing.T) {
	e := te.New(t)
	// With this setting, go-redis would drop an item that arrives at the deadline.
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, ContextTimeoutEnabled: true}))
	q := open(e, "q")
	values := numbers(600)

	var mu sync.Mutex
	var taken []string
	var racers sync.WaitGroup
	for round := range slices.Chunk(values, 2) {
		for _, value := range round {
			ctx, cancel := context.WithTimeout(e.Ctx, 300*time.Microsecond+rand.N(time.Millisecond))
			racers.Go(func() {
				defer cancel()
				value, err := q.Take(ctx)
				mu.Lock()
				defer mu.Unlock()
				if err == nil {
					taken = append(taken, value)
				} else if !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
			})
			racers.Go(func() {
				<-ctx.Done()
				te.Must(e.Redis.RPush(e.Ctx, "q", value).Result())
			})
		}
		racers.Wait()
		taken = append(taken, te.Must(q.Drain(e.Ctx, 2))...)
	}
	te.Equal(t, "taken or left", slices.Sorted(slices.Values(taken)), values)
}

func TestCancellationWakesThePopInsteadOfWaitingItOut(t *testing.T) {
	e := te.NewProxied(t)
	q := open(e, "q")
	scripts := watch(e, "eval")
	ctx, cancel := context.WithTimeout(e.Ctx, 50*time.Millisecond)
	defer cancel()
	te.Fails(t, te.ErrOf(q.Take(ctx)), context.DeadlineExceeded, `queue "q"`, "take")
	te.Receive(e.Ctx, t, scripts)
	e.Await("the wake key is gone", func() bool { return te.Must(e.Redis.DBSize(e.Ctx).Result()) == 0 })
}

func TestAnEndedContextTakesNothing(t *testing.T) {
	e := te.New(t)
	q := open(e, "q", "a")
	ctx, cancel := context.WithCancel(e.Ctx)
	cancel()
	te.Fails(t, te.ErrOf(q.Take(ctx)), context.Canceled)
	te.Fails(t, te.ErrOf(q.TakeTo(ctx, q)), context.Canceled)
	te.Fails(t, te.ErrOfFind(q.Poll(ctx)), context.Canceled)
	te.Fails(t, te.ErrOf(q.Drain(ctx, 1)), context.Canceled)
	te.Equal(t, "contents", contents(e, "q"), []string{"a"})
}

func TestBlockedTakesLeaveTheCallersPoolFree(t *testing.T) {
	e := te.New(t)
	rdb := e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, PoolSize: 2, MaxActiveConns: 2})
	e.Client = e.NewClient(rdb)
	names := numbers(20)
	taken := make(chan string)
	for _, name := range names {
		q := open(e, name)
		go func() { taken <- te.Must(q.Take(e.Ctx)) }()
	}
	for _, name := range names {
		stats := rdb.PoolStats()
		te.Equal(t, "the caller's connections in use", stats.TotalConns-stats.IdleConns, 0)
		te.OK(t, open(e, name).Put(e.Ctx, name))
		te.Equal(t, "taken", <-taken, name)
	}
	te.Equal(t, "waits for the caller's pool", rdb.PoolStats().WaitCount, 0)
}

func TestManyTakersShareOneConnectionAndNoItem(t *testing.T) {
	e := te.NewProxied(t)
	// go-redis may or may not dial another connection for a pipeline.
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Proxy.Addr(), PipelinePoolSize: -1}))
	values := numbers(2000)
	q := open(e, "q", values[:1000]...)
	taken := make([]string, len(values))
	var takers sync.WaitGroup
	for share := range slices.Chunk(taken, 40) {
		takers.Go(func() {
			for i := range share {
				share[i] = te.Must(q.Take(e.Ctx))
			}
		})
	}
	for _, value := range values[1000:] {
		te.Must(e.Redis.RPush(e.Ctx, "q", value).Result())
	}
	takers.Wait()
	te.Equal(t, "taken", slices.Sorted(slices.Values(taken)), values)
	te.Equal(t, "connections, with the one that Open used", e.Proxy.Count(faultproxy.All), 2)
}

func TestTakeOutlastsAnOutage(t *testing.T) {
	e := te.NewProxied(t)
	q := open(e, "q")
	e.Proxy.Refuse(faultproxy.All)
	e.Proxy.Cut(faultproxy.All)
	taken := make(chan string)
	go func() { taken <- te.Must(q.Take(e.Ctx)) }()
	e.AwaitLog("take")

	impatient, cancel := context.WithTimeout(e.Ctx, time.Millisecond)
	defer cancel()
	te.Fails(t, te.ErrOf(q.Take(impatient)), context.DeadlineExceeded, "last attempt")

	te.Must(e.Redis.RPush(e.Ctx, "q", "a").Result())
	e.Proxy.Admit()
	te.Equal(t, "taken", <-taken, "a")
}

func TestTakeOnALentClientIgnoresItsReadTimeout(t *testing.T) {
	e := te.NewProxied(t)
	type wrapper struct{ redis.UniversalClient }
	e.Client = e.NewClient(wrapper{e.Connect(&redis.Options{Addr: e.Proxy.Addr(), ReadTimeout: time.Second})})
	q := open(e, "q")
	expired := watch(e, "blpop")
	taken := make(chan string)
	go func() { taken <- te.Must(q.Take(e.Ctx)) }()
	te.Receive(e.Ctx, t, expired)
	te.OK(t, q.Put(e.Ctx, "a"))
	te.Equal(t, "taken", <-taken, "a")
	te.Equal(t, "log", e.Log(), "")
}

func TestTakeAnyPrefersEarlierQueues(t *testing.T) {
	e := te.New(t)
	urgent, normal := open(e, "urgent", "u1", "u2"), open(e, "normal", "n1")
	next := func() string {
		value, from, err := blocking.TakeAny(e.Ctx, urgent, normal)
		return te.Must(from, err).Name() + " " + value
	}
	te.Equal(t, "order", []string{next(), next(), next()}, []string{"urgent u1", "urgent u2", "normal n1"})

	taken := make(chan string)
	go func() { taken <- next() }()
	te.OK(t, normal.Put(e.Ctx, "n2"))
	te.Equal(t, "on arrival", <-taken, "normal n2")
}

func TestTakeAnyEndsWhenAnyQueueCloses(t *testing.T) {
	e := te.New(t)
	first, second := open(e, "first"), open(e, "second")
	takeAny := func(queues ...*blocking.Queue[string]) error {
		_, _, err := blocking.TakeAny(e.Ctx, queues...)
		return err
	}
	te.Fails(t, takeAny(), rdelay.ErrInvalid, "at least one")
	te.Fails(t, takeAny(first, nil), rdelay.ErrInvalid, "nil")

	ended := make(chan error)
	go func() { ended <- takeAny(first, second) }()
	second.Close()
	te.Fails(t, <-ended, rdelay.ErrClosed)
}
