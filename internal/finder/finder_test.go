package finder_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

const briefly = 120 * time.Millisecond

// site runs a finder, and records what it serves.
type site struct {
	e    *te.Env
	stop func()

	mu       sync.Mutex
	services map[string]bool
	starts   map[string]int
	dropped  atomic.Bool // it no longer wants t:dropped
}

func find(t *testing.T, e *te.Env, glob string, idleTime time.Duration, changes ...func(*finder.Pattern)) *site {
	pattern := te.Must(finder.Parse(glob))
	for _, change := range changes {
		change(pattern)
	}
	s := &site{e: e, services: map[string]bool{}, starts: map[string]int{}}
	ctx, cancel := context.WithCancel(e.Ctx)
	var running sync.WaitGroup
	running.Go(func() {
		finder.Run(ctx, finder.Config{
			Session: te.Must(handle.SessionOf(e.Client)), Pattern: pattern, IdleTime: idleTime,
			Wants: func(name string) bool { return name != "t:unwanted" && (name != "t:dropped" || !s.dropped.Load()) },
			Serve: s.serve,
		})
	})
	s.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(s.stop)
	return s
}

func (s *site) serve(_ context.Context, name string, _ func()) (func(), error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.starts[name]++; name == "t:broken" || name == "t:shaky" && s.starts[name] == 1 {
		return nil, errors.New("it is broken")
	}
	if s.services[name] {
		panic(name + " is served twice")
	}
	s.services[name] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.services, name)
	}, nil
}

func (s *site) snapshot() (map[string]bool, map[string]int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.services), maps.Clone(s.starts)
}

// await waits until exactly these queues are served.
func (s *site) await(names ...string) {
	slices.Sort(names)
	s.e.Await("it serves "+strings.Join(names, ", "), func() bool {
		services, _ := s.snapshot()
		return slices.Equal(slices.Sorted(maps.Keys(services)), names)
	})
}

func offer(e *te.Env, name string) {
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String(), delayed.WithoutTransfer()))
	te.Must(q.Offer(e.Ctx, "v", time.Hour))
}

// offerAsJava leaves no record.
func offerAsJava(e *te.Env, name string) { do(e, "zadd", compat.KeysOf(name).Timeout, 4e12, "entry") }

// push leaves a queue with a record and a ready item.
func push(e *te.Env, name string) {
	do(e, "hset", compat.PrefixName("rdelay:queue", name), "name", name)
	do(e, "rpush", name, "v")
}

func plainLists(p *finder.Pattern) { p.PlainLists = true }

func do(e *te.Env, words ...any) { te.Must(e.Redis.Do(e.Ctx, words...).Result()) }

func TestAScanFindsEveryKindOfWorkAndNothingElse(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	for _, name := range []string{"t:pending", "t:{tag}:pending", "t:unwanted", "t:broken", "other:t:"} {
		offer(e, name)
	}
	push(e, "t:ready")
	do(e, "rpush", "t:sessions", "v")
	do(e, "rpush", "t:paused", "v")
	do(e, "set", "rdelay:paused:{t:paused}", 1)
	do(e, "hset", "rdelay:queue:{t:empty}", "name", "t:empty")
	for _, set := range []string{"retries:{t:retry}", "leases:{t:lease}", "repeats-due:{t:repeat}", "dead:{t:dead}", "set-aside:{t:aside}"} {
		do(e, "zadd", "rdelay:"+set, 1, "x")
	}
	do(e, "set", "t:string", "v")
	do(e, "zadd", "t:zset", 1, "v")
	push(e, "t:"+strings.Repeat("x", 2000))

	s := find(t, e, "t:*", time.Hour)
	want := []string{"t:pending", "t:{tag}:pending", "t:ready", "t:paused", "t:retry", "t:lease", "t:repeat"}
	s.await(want...)
	e.AwaitLog("it is broken")
	e.AwaitLog("cannot be a queue")

	// A later pass has seen them all again.
	push(e, "t:later")
	s.await(append(want, "t:later")...)
	s.stop()
	services, _ := s.snapshot()
	te.Equal(t, "still served", len(services), 0)
}

func TestAQueueIsLetGoWhenItStaysEmptyOrIsNoLongerWanted(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	for _, name := range []string{"t:emptied", "t:full", "t:dropped"} {
		do(e, "rpush", name, "v")
	}
	do(e, "zadd", "rdelay:repeats-due:{t:repeat}", 1, "x")
	s := find(t, e, "t:*", briefly, plainLists)
	s.await("t:emptied", "t:full", "t:dropped", "t:repeat")

	do(e, "del", "t:emptied")
	s.dropped.Store(true)
	s.await("t:full", "t:repeat")
	offer(e, "t:emptied")
	s.await("t:emptied", "t:full", "t:repeat")
	_, starts := s.snapshot()
	te.Equal(t, "starts", starts, map[string]int{"t:emptied": 2, "t:full": 1, "t:dropped": 1, "t:repeat": 1})
}

func TestAMessageShowsThatAListIsAQueue(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	do(e, "rpush", "t:sessions", "v")
	do(e, "rpush", "t:moved", "v") // by Java, right after its offer
	s := find(t, e, "t:*", time.Hour)
	e.Await("it has subscribed", func() bool { return te.Must(e.Redis.PubSubNumPat(e.Ctx).Result()) == 2 })
	do(e, "publish", compat.KeysOf("t:moved").Channel, 1)
	s.await("t:moved")
}

func TestWhichTwinIsServed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern string
		names   finder.Form
		redis   [][]any
		want    string
		log     string
	}{
		{pattern: "sh*", want: "shop"},
		{pattern: "{sh*", want: "{shop}"},
		{pattern: "*", log: `\"shop\" or \"{shop}\"`},
		{pattern: "{*", log: `\"shop\" or \"{shop}\"`},
		{pattern: "*", names: finder.Plain, want: "shop"},
		{pattern: "*", names: finder.Braced, want: "{shop}"},
		{pattern: "{*", names: finder.Plain},
		{pattern: "*", redis: [][]any{{"rpush", "{shop}", "v"}}, want: "{shop}"},
		{pattern: "*", names: finder.Plain, redis: [][]any{{"rpush", "{shop}", "v"}}, want: "{shop}"},
		{pattern: "{*", redis: [][]any{{"rpush", "shop", "v"}}},
		{pattern: "sh*", redis: [][]any{{"rpush", "{shop}", "v"}}, log: "queue={shop} not=shop"},
		{pattern: "*", redis: [][]any{{"rpush", "{shop}", "v"}, {"rpush", "shop", "v"}}, log: "rdelay register"},
		{pattern: "*", redis: [][]any{{"rpush", "shop", "v"}, {"hset", "rdelay:queue:{shop}", "name", "{shop}"}}, want: "{shop}"},
	} {
		t.Run(fmt.Sprint(c.pattern, c.names, c.redis), func(t *testing.T) {
			t.Parallel()
			e := te.New(t)
			offerAsJava(e, "shop")
			for _, command := range c.redis {
				do(e, command...)
			}
			s := find(t, e, c.pattern, time.Hour, func(p *finder.Pattern) { p.Names = c.names })
			e.AwaitLog(c.log)
			witness := "shelf" // once it is served, the finder has looked at the other too
			if c.pattern[0] == '{' {
				witness = "{shelf}"
			}
			push(e, witness)
			s.await(slices.DeleteFunc([]string{witness, c.want}, func(name string) bool { return name == "" })...)
		})
	}
}

func TestServiceFollowsTheRecordsName(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	offerAsJava(e, "shop")
	s := find(t, e, "*", briefly)
	e.AwaitLog("not serving some queues")
	for _, name := range []string{"shop", "{shop}", "shop"} {
		do(e, "hset", "rdelay:queue:{shop}", "name", name)
		s.await(name)
	}
}
