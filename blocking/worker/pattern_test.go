package worker_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/prom"
)

var letGoSoon = worker.WithIdleTime(240 * time.Millisecond)

// tenants is a group, and a record of what its handlers were given.
type tenants struct {
	t     *testing.T
	e     *te.Env
	group *worker.Group

	mu      sync.Mutex
	handled []string
}

func newTenants(t *testing.T, e *te.Env) *tenants {
	return &tenants{t: t, e: e, group: te.Must(worker.NewGroup(worker.WithConcurrency(4)))}
}

// as returns a handler that records "LABEL QUEUE VALUE".
func (s *tenants) as(label string) worker.Handler[string] {
	return func(_ context.Context, m message) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.handled = append(s.handled, label+" "+m.Queue+" "+m.Value)
		return nil
	}
}

func (s *tenants) handle(pattern string, options ...worker.Option) {
	te.OK(s.t, worker.HandlePattern(s.group, s.e.Client, pattern, compat.String(), s.as(pattern), options...))
}

func (s *tenants) run() (stop func()) {
	ctx, cancel := context.WithCancel(s.e.Ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := s.group.Run(ctx); err != nil {
			s.t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}

// expect waits for the next handled items, in any order.
func (s *tenants) expect(want ...string) {
	s.t.Helper()
	var got []string
	s.e.Await("it has handled "+strings.Join(want, ", "), func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		got, s.handled = append(got, s.handled...), nil
		return len(got) >= len(want)
	})
	te.Equal(s.t, "handled", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

// producer opens a queue that it does not transfer.
func (s *tenants) producer(name string, options ...delayed.Option) *delayed.Queue[string] {
	return te.Must(delayed.Open(s.e.Ctx, s.e.Client, name, compat.String(), append(options, delayed.WithoutTransfer())...))
}

func (s *tenants) offer(name, value string) {
	te.Must(s.producer(name).Offer(s.e.Ctx, value, time.Millisecond))
}

// push leaves a queue that has nothing but a ready item and its record.
func (s *tenants) push(name, value string) {
	te.Must(s.e.Redis.RPush(s.e.Ctx, name, value).Result())
	te.OK(s.t, s.producer(name).Close())
}

func (s *tenants) released() (names []string) {
	for _, event := range te.Events[rdelay.ReleaseEvent](s.e) {
		names = append(names, event.Queue)
	}
	return names
}

func TestAPatternFindsTransfersAndHandlesQueues(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	s.offer("t:pending", "a")
	s.push("t:ready", "b")
	s.push("t:log", "filtered")
	for _, list := range []string{"t:sessions", "other"} {
		te.Must(s.e.Redis.RPush(s.e.Ctx, list, "c").Result())
	}
	te.OK(t, s.e.Redis.Set(s.e.Ctx, "t:profile", "", 0).Err())
	s.handle("t:*", worker.WithFilter(func(name string) bool { return name != "t:log" }))
	stop := s.run()
	s.expect("t:* t:pending a", "t:* t:ready b")

	s.offer("t:new", "d")
	s.offer("t:{tagged}", "e")
	s.expect("t:* t:new d", "t:* t:{tagged} e")
	s.handle("oth?r", worker.WithPlainLists())
	s.expect("oth?r other c")
	stop()
	te.Equal(t, "the filtered list", te.Must(s.e.Redis.LLen(s.e.Ctx, "t:log").Result()), 1)
	te.Equal(t, "the application's list", te.Must(s.e.Redis.LLen(s.e.Ctx, "t:sessions").Result()), 1)
	te.Equal(t, "released at shutdown", s.released(), nil)
}

func TestAPatternTakesNoKeyOfRedissons(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	q := s.producer("later")
	te.Must(q.Offer(s.e.Ctx, "a", time.Hour))
	s.push("reminders", "b")
	s.handle("re*", worker.WithPlainLists())
	stop := s.run()
	s.expect("re* reminders b")
	stop()
	te.Equal(t, "the order list", te.Must(s.e.Redis.LLen(s.e.Ctx, "redisson_delay_queue:{later}").Result()), 1)
	s.expect()
}

func TestAPatternLetsGoOfAnEmptyQueueAndItsSeries(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	metrics, registry := prom.New(), prometheus.NewRegistry()
	registry.MustRegister(metrics)
	measured := func() (queues []string) {
		for _, family := range te.Must(registry.Gather()) {
			for _, series := range family.GetMetric() {
				for _, label := range series.GetLabel() {
					if label.GetName() == "queue" {
						queues = append(queues, label.GetValue())
					}
				}
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(queues)))
	}
	te.OK(t, s.producer("t:digest").Repeat(s.e.Ctx, "daily", "x", delayed.Every(24*time.Hour)))
	client := s.e.NewClient(s.e.Redis, rdelay.WithObserver(metrics))
	te.OK(t, worker.HandlePattern(s.group, client, "t:*", compat.String(), s.as("p"), letGoSoon))
	s.run()
	for _, value := range []string{"a", "b"} {
		s.offer("t:brief", value)
		s.expect("p t:brief " + value)
		s.e.Await("only the repeat's queue has series", func() bool { return slices.Equal(measured(), []string{"t:digest"}) })
	}
}

func TestHandleAndThenTheFirstPatternTakeAQueue(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	handle := func(name string) *blocking.Queue[string] {
		q := te.Must(blocking.Open(s.e.Ctx, s.e.Client, name, compat.String()))
		te.OK(t, worker.Handle(s.group, q, s.as("own")))
		return q
	}
	s.handle("t:vip:*")
	s.handle("t:*", letGoSoon)
	own := handle("t:own")
	for _, name := range []string{"t:vip:1", "t:own", "t:plain"} {
		s.push(name, "a")
	}
	te.Must(s.producer("t:plain").Offer(s.e.Ctx, "keeps the queue served", time.Hour))
	s.run()
	s.expect("t:vip:* t:vip:1 a", "own t:own a", "t:* t:plain a")

	handle("t:plain")
	te.OK(t, own.Close())
	s.push("t:own", "b")
	s.push("t:plain", "b")
	s.push("t:marker", "b") // found by the scan that also finds t:own
	s.expect("own t:plain b", "t:* t:marker b")
	s.e.Await("the marker is let go", func() bool { return len(s.released()) > 0 })
	te.Equal(t, "released", s.released(), []string{"t:marker"})
	te.Equal(t, "left in the closed queue", te.Must(s.e.Redis.LLen(s.e.Ctx, "t:own").Result()), 1)
}

func TestAPatternsKeyFunctionHoldsKeysThroughRetries(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	q := s.producer("t:1", delayed.WithKeyFunc(strings.ToUpper))
	te.Must(q.Offer(s.e.Ctx, "a", time.Millisecond))
	te.OK(t, worker.HandlePattern(s.group, s.e.Client, "t:*", compat.String(), func(_ context.Context, m message) error {
		return errors.New("failed with the key " + m.Key)
	}, worker.WithKeyFunc(strings.ToUpper), worker.WithPollInterval(time.Minute), worker.WithoutSorting(), slowRetries))
	s.run()
	te.Equal(t, "outcomes", awaitOutcomes(s.e, 1), []rdelay.Outcome{rdelay.OutcomeRetried})
	te.Equal(t, "error", te.Events[rdelay.HandleEvent](s.e)[0].Err.Error(), "failed with the key A")
	te.Equal(t, "cancelled", te.Must(q.CancelKey(s.e.Ctx, "A")), true)
}

func TestABrokenQueueStopsNoOtherOfAPattern(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	s.offer("t:broken", "a")
	te.OK(t, s.e.Redis.Set(s.e.Ctx, "t:broken", "", 0).Err())
	s.offer("t:fine", "b")
	s.handle("t:*")
	s.run()
	s.expect("t:* t:fine b")
	s.e.AwaitLog("t:broken")
	te.OK(t, s.e.Redis.Del(s.e.Ctx, "t:broken").Err())
	s.expect("t:* t:broken a")
}

func TestClosingTheClientEndsAGroupOfPatterns(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	s.offer("t:1", "a")
	s.handle("t:*")
	result := make(chan error, 1)
	go func() { result <- s.group.Run(s.e.Ctx) }()
	s.expect("t:* t:1 a")
	te.OK(t, s.e.Client.Close())
	te.Fails(t, te.Receive(s.e.Ctx, t, result), rdelay.ErrClosed)
	te.Fails(t, worker.HandlePattern(s.group, s.e.Client, "u:*", compat.String(), s.as("")), rdelay.ErrClosed)
}

func TestHandlePatternRefusesBadInput(t *testing.T) {
	t.Parallel()
	s := newTenants(t, te.New(t))
	try := func(pattern string, options ...worker.Option) error {
		return worker.HandlePattern(s.group, s.e.Client, pattern, compat.String(), s.as(""), options...)
	}
	te.OK(t, try("taken:*", worker.WithRateLimit("sms", 50, time.Second)))
	for rule, err := range map[string]error{
		"1 to":                      try(""),
		"start with a wildcard":     try("*:reminders"),
		"begins no set":             try("t:[a"),
		"Redisson's or rdelay's":    try("redisson_delay_queue:*"),
		"this pattern already":      try("taken:*", worker.WithRateLimit("mail", 1, time.Second)),
		"sms":                       try("t:*", worker.WithRateLimit("sms", 60, time.Second)),
		"func(int) string":          try("t:*", worker.WithKeyFunc(func(int) string { return "" })),
		"WithFilter was given nil":  try("t:*", worker.WithFilter(nil)),
		"WithKeyFunc was given nil": try("t:*", worker.WithKeyFunc[string](nil)),
		"WithPollInterval":          try("t:*", worker.WithPollInterval(0)),
		"belongs in HandlePattern":  te.ErrOf(worker.NewGroup(worker.WithoutSorting())),
		"codec is nil":              worker.HandlePattern(s.group, s.e.Client, "t:*", nil, s.as("")),
		"handler":                   worker.HandlePattern(s.group, s.e.Client, "t:*", compat.String(), nil),
		"rdelay.NewClient":          worker.HandlePattern(s.group, nil, "t:*", compat.String(), s.as("")),
		"worker.NewGroup":           worker.HandlePattern(nil, s.e.Client, "t:*", compat.String(), s.as("")),
	} {
		t.Run(rule, func(t *testing.T) { te.Fails(t, err, rdelay.ErrInvalid, rule) })
	}
	te.OK(t, try("t:*", worker.WithRateLimit("mail", 2, time.Second))) // no refused call has claimed either name
}
