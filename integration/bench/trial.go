package main

import (
	"context"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

// patience turns a trial that would hang into an error.
const patience = 5 * time.Minute

// ownClientName tells the benchmark's connections from a contender's.
const ownClientName = "bench"

// shrink divides sizes and durations.
type shrink int

func (s shrink) count(n int) int                    { return n / int(s) }
func (s shrink) time(d time.Duration) time.Duration { return d / time.Duration(s) }

// bench is what trials share.
type bench struct {
	setup   setup
	results results
	jvm     *javapeer.Process
	node    *bullSession
}

func newBench(s shrink) *bench {
	return &bench{setup: setup{Machine: thisMachine(), Shrink: s}, results: results{}}
}

// work loads a trial's Redis, and measures its contender.
type work func(ctx context.Context, t *trial) error

// trial is one contender doing one piece of work, on a Redis of its own.
type trial struct {
	shrink   shrink
	who      contender
	began    time.Time
	lifetime *cleanups
	server   *redisserver.Server
	session  session
	clients  []*rdelay.Client // beside the session's
	close    func() error     // the session and those clients, once
	rdb      *redis.Client    // the benchmark's own
	random   *rand.Rand       // the same for every contender
	readings readings
	weighGo  bool // the benchmark's own books are small enough to read Go's memory
	noList   bool // the queue keeps no order list
	backlogs int  // how many of the tenants' queues may be left with items

	issued int   // serials so far
	gone   []int // the serials that were consumed or cancelled
}

func (b *bench) try(ctx context.Context, who contender, w work) (readings, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var lifetime cleanups
	defer lifetime.close()

	// Redisson's transfer can run for longer than the 5 s after which Redis answers BUSY.
	server := redisserver.Start(&lifetime, redisserver.WithConfig(
		"lua-time-limit 120000", "slowlog-log-slower-than 1000", "slowlog-max-len 100000"))
	s, err := b.connect(who, server, &lifetime)
	if err != nil {
		return nil, err
	}
	t := &trial{
		shrink: b.setup.Shrink, who: who, began: time.Now(), lifetime: &lifetime, server: server, session: s,
		rdb: roomyClient(server, &lifetime), random: rand.New(rand.NewPCG(1, 1)), readings: readings{}, noList: who == plain,
	}
	t.close = sync.OnceValue(func() error {
		for _, client := range t.clients {
			client.Close()
		}
		return t.session.close()
	})
	b.setup.Redis = t.rdb.InfoMap(ctx, "server").Item("Server", "redis_version")
	if err := errors.Join(w(ctx, t), t.close()); err != nil {
		return nil, err
	}
	return t.readings, t.audit(ctx)
}

func (b *bench) connect(who contender, server *redisserver.Server, lifetime *cleanups) (session, error) {
	switch who {
	case redisson:
		s := redissonSession{b.jvm}
		return s, s.connect(server.Addr())
	case bullMQ:
		return b.node, b.node.connect(server.Addr())
	case plain:
		return &plainSession{rdb: roomyClient(server, lifetime), interval: b.setup.Shrink.time(time.Second), closing: make(chan struct{})}, nil
	case floor:
		return &floorSession{rdb: roomyClient(server, lifetime)}, nil
	default:
		return &rdelaySession{client: rdelay.NewClient(server.Client())}, nil
	}
}

// rdelay returns the session of a scenario that only rdelay runs.
func (t *trial) rdelay() *rdelaySession { return t.session.(*rdelaySession) }

// newClient stands for another process. It shares nothing with the others but Go's runtime.
func (t *trial) newClient(rdb redis.UniversalClient) *rdelay.Client {
	t.clients = append(t.clients, rdelay.NewClient(rdb))
	return t.clients[len(t.clients)-1]
}

// roomyClient has a connection for each of 64 callers, and waits out a stalled Redis.
func roomyClient(server *redisserver.Server, lifetime *cleanups) *redis.Client {
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr(), ClientName: ownClientName, PoolSize: 128, ReadTimeout: patience, MaxRetries: -1})
	lifetime.Cleanup(func() { rdb.Close() })
	return rdb
}

// between returns a random whole number of milliseconds, which is all that Redisson takes.
func (t *trial) between(from, to time.Duration) time.Duration {
	return (from + time.Duration(t.random.Int64N(int64(to-from)+1))).Truncate(time.Millisecond)
}

// run has the contender do a job, and keeps the books.
func (t *trial) run(ctx context.Context, j job) (trace, error) {
	j.firstSerial = t.issued
	result, err := t.session.run(ctx, j)
	t.issued += result.offered
	for _, a := range result.arrivals {
		t.gone = append(t.gone, a.serial)
	}
	return result, err
}

// cleanups stands in for a test, which the testbed expects.
type cleanups struct{ funcs []func() }

func (c *cleanups) Helper()          {}
func (c *cleanups) Cleanup(f func()) { c.funcs = append(c.funcs, f) }

func (c *cleanups) Fatalf(format string, args ...any) {
	c.close()
	log.Fatalf(format, args...)
}

func (c *cleanups) TempDir() string {
	dir, err := os.MkdirTemp("", "rdelay-bench")
	if err != nil {
		c.Fatalf("%v", err)
	}
	c.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (c *cleanups) close() {
	for _, f := range slices.Backward(c.funcs) {
		f()
	}
}
