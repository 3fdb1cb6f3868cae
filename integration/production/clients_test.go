//go:build integration

package production

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// breaker is a Limiter and a credentials provider that fail on demand.
type breaker struct {
	open atomic.Bool
	err  error
}

func (b *breaker) Allow() error {
	if b.open.Load() {
		return b.err
	}
	return nil
}

func (*breaker) ReportResult(error) {}

func (b *breaker) credentials(context.Context) (username, password string, err error) {
	return "", "", b.Allow()
}

func TestAFailureBeforeSendingIsCertain(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	for name, c := range map[string]struct {
		err       error
		configure func(*redis.Options, *breaker)
	}{
		"Limiter": {errors.New("circuit open"), func(o *redis.Options, b *breaker) { o.Limiter = b }},
		// This looks like a lost reply, and a connection is opened for each call.
		"credentials": {fmt.Errorf("token service: %w", io.EOF), func(o *redis.Options, b *breaker) {
			o.CredentialsProviderContext, o.ConnMaxLifetime = b.credentials, time.Nanosecond
		}},
	} {
		parallel(t, name, func(t *testing.T) {
			options, b := server.Options(), &breaker{err: c.err}
			c.configure(options, b)
			a := newApp(t, redis.NewClient(options))
			q := a.openProducer(name)
			id := a.offer(q, "kept", time.Hour)
			testenv.OK(t, q.Ready().Put(a.ctx, "kept"))
			b.open.Store(true)
			a.await("the pool's connections have expired", func() bool { return a.rdb.Ping(a.ctx).Err() != nil })

			errs := make(chan error)
			calls := []func() error{
				func() error { return testenv.ErrOf(q.Offer(a.ctx, "refused", 0)) },
				func() error { return testenv.ErrOf(q.Cancel(a.ctx, id)) },
				func() error { return testenv.ErrOf(q.Clear(a.ctx)) },
				func() error { return q.Ready().Put(a.ctx, "refused") },
				func() error { return testenv.ErrOfFind(q.Ready().Poll(a.ctx)) },
			}
			for _, call := range calls {
				go func() { errs <- call() }()
			}
			for range calls {
				if err := <-errs; err == nil || errors.Is(err, rdelay.ErrOutcomeUnknown) || !errors.Is(err, c.err) && !errors.Is(err, io.EOF) {
					t.Errorf("got %v, want only %v", err, c.err)
				}
			}
			b.open.Store(false)
			testenv.Equal(t, "items", []int{testenv.Must(q.Len(a.ctx)), testenv.Must(q.Ready().Len(a.ctx))}, []int{1, 1})
		})
	}
}

func TestAutoPipeliners(t *testing.T) {
	t.Parallel()
	for name, wrap := range map[string]func(*redis.Client) (*redis.AutoPipeliner, error){
		"blocking": (*redis.Client).AutoPipeline, "asynchronous": (*redis.Client).AsyncAutoPipeline,
	} {
		parallel(t, name, func(t *testing.T) {
			server := redisserver.Start(t)
			direct := server.Client()
			a := newApp(t, testenv.Must(wrap(server.Client())))
			a.useEveryOperation()

			q := a.open("flushed")
			testenv.OK(t, direct.ScriptFlush(a.ctx).Err())
			a.offer(q, "loaded again", 0)
			a.expectTake(q, "loaded again")

			testenv.OK(t, direct.Set(a.ctx, "flushed", "a string", 0).Err())
			testenv.Fails(t, q.Ready().Put(a.ctx, "refused"), rdelay.ErrWrongType)
			testenv.Fails(t, testenv.ErrOf(q.Take(a.ctx)), rdelay.ErrWrongType)
		})
	}
}

// gate is a hook that holds each script until the test lets it pass.
type gate struct {
	prefixHook

	arrived chan []any
	pass    chan struct{}
}

func (g gate) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" && slices.Contains(cmd.Args(), any(compat.KeysOf("orders").Channel)) {
			g.arrived <- cmd.Args()
			<-g.pass
		}
		return next(ctx, cmd)
	}
}

// This client ends a call at its context's deadline, which a shared call must not inherit.
func TestOneCallersDeadlineHarmsNoOtherInItsCall(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	for shared := false; !shared; {
		options := server.Options()
		options.ContextTimeoutEnabled = true
		a, g := newApp(t, redis.NewClient(options)), gate{arrived: make(chan []any, 3), pass: make(chan struct{})}
		q := a.openProducer("orders")
		testenv.Must(q.Clear(a.ctx))
		a.rdb.AddHook(g)
		offer := func(ctx context.Context, value string) <-chan error {
			result := make(chan error, 1)
			go func() { result <- testenv.ErrOf(q.Offer(ctx, value, time.Hour)) }()
			time.Sleep(20 * time.Millisecond) // only makes it likely that they queue in this order
			return result
		}

		ahead := offer(a.ctx, "ahead")
		alone := len(<-g.arrived)
		brief, cancel := context.WithTimeout(a.ctx, 300*time.Millisecond)
		impatient, patient := offer(brief, "impatient"), offer(a.ctx, "patient")
		g.pass <- struct{}{}
		shared = len(<-g.arrived) > alone
		testenv.Fails(t, <-impatient, context.DeadlineExceeded)
		cancel()
		close(g.pass)
		testenv.OK(t, errors.Join(<-ahead, <-patient))
		isPatient := func(item delayed.Item[string]) bool { return item.Value == "patient" }
		testenv.Equal(t, "stored", testenv.Must(newApp(t, server.Client()).openProducer("orders").RemoveFunc(a.ctx, isPatient)), 1)
	}
}

// A replica may lag, and a caller must see its own writes.
func TestReadsGoToTheMaster(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	replica := cluster.ReplicaFor("orders").Client()
	for name, connect := range map[string]func(*redis.ClusterOptions) redis.UniversalClient{
		"ReadOnly": func(o *redis.ClusterOptions) redis.UniversalClient {
			o.ReadOnly = true
			return redis.NewClusterClient(o)
		},
		"RouteRandomly, auto-pipelined": func(o *redis.ClusterOptions) redis.UniversalClient {
			o.RouteRandomly = true
			rdb := redis.NewClusterClient(o)
			t.Cleanup(func() { rdb.Close() })
			return testenv.Must(rdb.AutoPipeline())
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, connect(cluster.Options()))
			a.await("the client reads from the replica", func() bool {
				if rdb, ok := a.rdb.(*redis.ClusterClient); ok {
					rdb.ReloadState(a.ctx)
				}
				before := a.calls(replica, "strlen")
				return a.rdb.StrLen(a.ctx, "{orders}").Err() == nil && a.calls(replica, "strlen") > before
			})
			q := a.openProducer("{orders}:" + name)
			a.offer(q, "pending", time.Hour, delayed.WithKey("key"))
			testenv.Must(q.Expire(a.ctx, time.Hour))
			testenv.OK(t, q.Ready().Put(a.ctx, "ready"))
			for range 10 {
				testenv.Equal(t, "Len", testenv.Must(q.Len(a.ctx)), 1)
				testenv.Equal(t, "TTL is set", testenv.Present(q.TTL(a.ctx)), true)
				for item, err := range q.Pending(a.ctx) {
					testenv.Equal(t, "the key", testenv.Must(item, err).Key, "key")
				}
				testenv.Equal(t, "ready items", testenv.Must(q.Ready().Len(a.ctx)), 1)
				testenv.Equal(t, "Peek", testenv.Found(q.Ready().Peek(a.ctx)), "ready")
				testenv.Equal(t, "Contains", testenv.Must(q.Ready().Contains(a.ctx, "ready")), true)
				testenv.Equal(t, "Contains another", testenv.Must(q.Ready().Contains(a.ctx, "other")), false)
			}
			for _, read := range []string{"zcard", "pttl", "hmget", "llen", "lindex", "lpos", "type"} {
				testenv.Equal(t, read+" on the replica", a.calls(replica, read), 0)
			}
		})
	}
}

// prefixHook prefixes the keys of scripts and of RPUSH.
type prefixHook struct{ copies bool }

func (prefixHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (prefixHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (h prefixHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		args := cmd.Args()
		if h.copies {
			original := slices.Clone(args)
			defer copy(args, original)
		}
		var keys []any
		switch cmd.Name() {
		case "eval", "evalsha":
			keys = args[3 : 3+args[2].(int)]
		case "rpush":
			keys = args[1:2]
		}
		for i, key := range keys {
			keys[i] = "app:" + key.(string)
		}
		return next(ctx, cmd)
	}
}

func TestAHookThatPrefixesKeysIsRefused(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	for _, hook := range []prefixHook{{copies: false}, {copies: true}} {
		a := newApp(t, server.Client())
		a.rdb.AddHook(hook)
		_, err := delayed.Open(a.ctx, a.consumer, "orders", compat.String())
		testenv.Fails(t, err, rdelay.ErrInvalid, "hook", `"app:orders"`)
	}

	a := newApp(t, server.Client())
	q := a.openProducer("orders")
	a.rdb.AddHook(prefixHook{})
	testenv.Fails(t, testenv.ErrOf(q.Offer(a.ctx, "astray", 0)), rdelay.ErrInvalid, "hook")
	testenv.Fails(t, q.Ready().Put(a.ctx, "astray"), rdelay.ErrInvalid, "hook")
}
