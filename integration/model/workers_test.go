//go:build integration

package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/repeatwatch"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

const (
	jobsQueue, ticksQueue = "jobs", "ticks"
	maxInFlight           = 6
	tickInterval          = 50 * time.Millisecond
)

// A job's value is its kind, a colon and its number in the ledger.
const (
	plainJob   = "plain"
	flakyJob   = "flaky"   // fails its first attempt
	snoozyJob  = "snoozy"  // is snoozed briefly, twice
	parkedJob  = "parked"  // is snoozed for an hour, so only an edit by key ends its wait
	delayedJob = "delayed" // the same, as a retry
)

// What the run must have seen often enough before it may end.
const (
	cancelledPending   = "cancelled while pending"
	cancelledWaiting   = "cancelled after an attempt"
	rescheduledWaiting = "rescheduled after an attempt"
	javasEdited        = "Java's job edited by key"
	batched            = "jobs shared a batch"
	deployed           = "a group was replaced"
)

// fleet is a rolling deploy: groups that come and go and a Java producer, all on one
// queue. Everyone transfers.
type fleet struct {
	t       *testing.T
	server  *redisserver.Server
	ledger  *ledger
	running atomic.Int64

	mu       sync.Mutex
	values   []string
	fromJava map[string]bool
	ids      map[string]string // by value
	calls    map[string]int    // of the handler, by value
	ticks    map[string]bool   // by ID
	seen     map[string]int
}

func playWorkers(t *testing.T, server *redisserver.Server, peer *javapeer.Peer) {
	f := &fleet{
		t: t, server: server, ledger: newLedger(),
		fromJava: map[string]bool{}, ids: map[string]string{}, calls: map[string]int{}, ticks: map[string]bool{}, seen: map[string]int{},
	}
	java := peer.Open(t, jobsQueue)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	client := f.newClient()
	defer client.Close()
	jobs, ticks := f.open(ctx, client)

	watch := repeatwatch.New(server.Client(), ticksQueue, tickInterval)
	testenv.OK(t, ticks.Repeat(ctx, "tick", "tick", delayed.Every(tickInterval)))
	groups := startLoops(ctx, t, f.deploy, f.deploy, paced(watch.Look))
	defer groups.stop()
	edit := paced(func(ctx context.Context) error { return f.edit(ctx, jobs) })
	traffic := startLoops(ctx, t, edit, edit, paced(func(ctx context.Context) error {
		java.Offer(f.next(true))
		value, delay := f.next(false)
		return testenv.ErrOf(jobs.Offer(ctx, value, delay))
	}))
	defer traffic.stop()

	awaitOrFail(ctx, t, "jobs are being retried", func() bool { return statsOf(ctx, client, jobsQueue).Retrying >= 3 })
	testenv.OK(t, worker.Pause(ctx, jobs.Ready()))
	awaitOrFail(ctx, t, "jobs have gathered during a pause", func() bool { return statsOf(ctx, client, jobsQueue).Ready >= 20 })
	testenv.OK(t, worker.Resume(ctx, jobs.Ready()))
	awaitOrFail(ctx, t, "every state has been edited", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return min(f.seen[cancelledPending], f.seen[cancelledWaiting], f.seen[rescheduledWaiting], f.seen[javasEdited], f.seen[deployed], f.seen[batched], len(f.ticks)) >= 15
	})
	traffic.stop()

	testenv.Must(ticks.StopRepeat(ctx, "tick"))
	awaitOrFail(ctx, t, "both queues are empty", func() bool {
		f.wakeAll(ctx, jobs)
		return isEmpty(ctx, client, jobsQueue) && isEmpty(ctx, client, ticksQueue)
	})
	groups.stop()
	java.Destroy()

	t.Logf("%v; %v; %d occurrences", f.ledger.totals, f.seen, len(f.ticks))
	f.ledger.judge(t)
	testenv.OK(t, watch.Judge(len(f.ticks)))
}

func number(value string) string { return value[strings.Index(value, ":")+1:] }

func paced(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		time.Sleep(4 * time.Millisecond)
		return step(ctx)
	}
}

func statsOf(ctx context.Context, client *rdelay.Client, name string) admin.Stats {
	return testenv.Must(testenv.Must(admin.Open(client, name)).Stats(ctx))
}

func isEmpty(ctx context.Context, client *rdelay.Client, name string) bool {
	s := statsOf(ctx, client, name)
	return s.Pending+s.Ready+s.InFlight+s.Retrying+s.Dead == 0
}

func (f *fleet) newClient() *rdelay.Client {
	errorsOnly := slog.NewTextHandler(f.t.Output(), &slog.HandlerOptions{Level: slog.LevelError})
	return rdelay.NewClient(f.server.Client(), rdelay.WithLogger(slog.New(errorsOnly)))
}

func (f *fleet) open(ctx context.Context, client *rdelay.Client) (jobs, ticks *delayed.Queue[string]) {
	return testenv.Must(delayed.Open(ctx, client, jobsQueue, compat.String(), delayed.WithKeyFunc(number))),
		testenv.Must(delayed.Open(ctx, client, ticksQueue, compat.String()))
}

// next returns a new job and its delay.
func (f *fleet) next(fromJava bool) (string, time.Duration) {
	kinds := []string{plainJob, flakyJob, snoozyJob, parkedJob, delayedJob}
	delay := rand.N(150 * time.Millisecond).Truncate(time.Millisecond)
	value := kinds[rand.N(len(kinds))] + ":" + f.ledger.add(after(delay), false)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.values, f.fromJava[value] = append(f.values, value), fromJava
	return value, delay
}

// deploy is the short life of a process.
func (f *fleet) deploy(ctx context.Context) error {
	client := f.newClient()
	defer client.Close()
	jobs, ticks := f.open(ctx, client)
	group := testenv.Must(worker.NewGroup(worker.WithConcurrency(4), worker.WithLease(patience), worker.WithGracePeriod(patience),
		worker.WithBackoff(5*time.Millisecond, 5*time.Millisecond), worker.WithRateLimit("all", 2000, time.Second)))
	life, cancel := context.WithTimeout(ctx, 100*time.Millisecond+rand.N(200*time.Millisecond))
	defer cancel()
	defer f.note(deployed)
	options := []worker.Option{worker.WithWeight(3), worker.WithMaxInFlight(maxInFlight)}
	var err error
	if rand.N(2) == 0 {
		err = worker.Handle(group, jobs.Ready(), func(ctx context.Context, m worker.Message[string]) error {
			defer f.run(1)()
			return f.handleJob(ctx, m)
		}, options...)
	} else {
		err = worker.HandleBatch(group, jobs.Ready(), 4, 5*time.Millisecond, f.handleJobs, options...)
	}
	return errors.Join(err, worker.Handle(group, ticks.Ready(), f.handleTick), group.Run(life))
}

// run counts jobs as running until done is called.
func (f *fleet) run(jobs int) (done func()) {
	if running := f.running.Add(int64(jobs)); running > maxInFlight {
		f.t.Errorf("%d jobs run at once", running)
	}
	time.Sleep(time.Millisecond)
	return func() { f.running.Add(-int64(jobs)) }
}

func (f *fleet) handleJobs(ctx context.Context, batch []worker.Message[string]) error {
	defer f.run(len(batch))()
	if len(batch) > 1 {
		f.note(batched)
	}
	results := make([]error, len(batch))
	for i, m := range batch {
		results[i] = f.handleJob(ctx, m)
	}
	return worker.Each(results)
}

func (f *fleet) handleTick(_ context.Context, m worker.Message[string]) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ticks[m.ID] = true
	return nil
}

func (f *fleet) handleJob(_ context.Context, m worker.Message[string]) error {
	if err := f.sameID(m.Value, m.ID); err != nil || m.Key != number(m.Value) {
		f.t.Errorf("job %s has the key %q: %v", m.Value, m.Key, err)
	}
	f.ledger.update(number(m.Value), func(h *history) {
		if len(h.outcomes) > 0 {
			f.t.Errorf("job %s runs, though it was %s", m.Value, h.outcomes)
		}
	})
	f.mu.Lock()
	f.calls[m.Value]++
	calls := f.calls[m.Value]
	f.mu.Unlock()

	kind, _, _ := strings.Cut(m.Value, ":")
	if (kind == snoozyJob || kind == parkedJob) && m.Attempt != 1 {
		f.t.Errorf("job %s never failed, and is at attempt %d", m.Value, m.Attempt)
	}
	switch {
	case kind == flakyJob && m.Attempt == 1:
		return errors.New("it failed")
	case kind == snoozyJob && calls <= 2:
		return worker.Snooze(rand.N(20 * time.Millisecond))
	case kind == parkedJob && calls == 1:
		return worker.Snooze(time.Hour)
	case kind == delayedJob && calls == 1:
		return worker.RetryAfter(time.Hour, nil)
	}
	f.ledger.record(number(m.Value), delivered, time.Now())
	return nil
}

func (f *fleet) sameID(value, id string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if known, ok := f.ids[value]; ok && known != id {
		return fmt.Errorf("the ID of job %s changed from %s to %s", value, known, id)
	}
	f.ids[value] = id
	return nil
}

// edit cancels or hastens a recent job, in whatever state it is.
func (f *fleet) edit(ctx context.Context, jobs *delayed.Queue[string]) error {
	f.mu.Lock()
	if len(f.values) == 0 {
		f.mu.Unlock()
		return nil
	}
	value := f.values[len(f.values)-1-rand.N(min(len(f.values), 100))]
	attempted, fromJava := f.calls[value] > 0, f.fromJava[value]
	f.mu.Unlock()

	cancels := rand.N(2) == 0
	found, err := f.cancelOrHasten(ctx, jobs, value, cancels)
	switch {
	case !found:
	case fromJava:
		f.note(javasEdited)
	case attempted && cancels:
		f.note(cancelledWaiting)
	case attempted:
		f.note(rescheduledWaiting)
	case cancels:
		f.note(cancelledPending)
	}
	return err
}

func (f *fleet) cancelOrHasten(ctx context.Context, jobs *delayed.Queue[string], value string, cancels bool) (found bool, err error) {
	key := number(value)
	if !cancels {
		f.ledger.update(key, func(h *history) { h.due = time.Time{} })
		_, found, err = jobs.RescheduleKey(ctx, key, time.Now())
	} else if found, err = jobs.CancelKey(ctx, key); found {
		f.ledger.record(key, cancelled, time.Now())
	}
	return found, err
}

// wakeAll ends the hour's wait of the jobs that the edits have missed.
func (f *fleet) wakeAll(ctx context.Context, jobs *delayed.Queue[string]) {
	for _, value := range f.values { // the producers have stopped
		f.mu.Lock()
		waits := f.calls[value] == 1 && (strings.HasPrefix(value, parkedJob) || strings.HasPrefix(value, delayedJob))
		f.mu.Unlock()
		if waits {
			testenv.Must(f.cancelOrHasten(ctx, jobs, value, false))
		}
	}
}

func (f *fleet) note(event string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen[event]++
}
