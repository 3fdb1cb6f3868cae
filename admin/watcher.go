package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/internal/doctor"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// observationKept is how long a Watcher remembers a queue that it is no longer asked about.
const observationKept = 10 * time.Minute

// Watcher reads the health of queues and their masters. A reading is one script for each queue
// and one INFO for each master, so it can be repeated every few seconds. [Check] also finds
// what needs every item to be read.
//
// Consumers leave no trace in Redis, so a Watcher compares each reading with its last. That
// gives the rates, and shows a missing consumer even on a queue that only Java uses. It changes
// nothing, is safe for concurrent use, and needs no closing.
type Watcher struct {
	client *rdelay.Client

	mu     sync.Mutex
	last   map[string]observed
	tidied time.Time
}

type observed struct {
	*doctor.Observation

	at time.Time // by this host's clock
}

// NewWatcher returns a watcher that has read nothing yet.
func NewWatcher(client *rdelay.Client) *Watcher {
	return &Watcher{client: client, last: map[string]observed{}}
}

// Health is one reading of a [Watcher].
type Health struct {
	Servers []ServerHealth // by address
	Queues  []QueueHealth  // in the order of their names in the call
}

// ServerHealth is a master. What it does not tell, as where INFO is denied, is zero.
type ServerHealth struct {
	Addr              string // empty unless on Cluster
	Version           string
	Memory, MaxMemory int64 // in bytes; a MaxMemory of 0 is no limit
	Findings          []Finding
	Err               error // why it cannot be read, nor its queues

	node link.Node
}

// QueueHealth is a queue's counts, and what is wrong with it. Its ReadyWait and ReadyIdle
// also count from the watcher's own readings, so they need no record.
type QueueHealth struct {
	QueueStats

	Rates    Rates
	Findings []Finding // the most severe first; if Err is set, one that says so

	core       *handle.Core // while it is being read
	unsure     bool         // more readings must show whether its items are taken
	masterDown bool
}

// Rates are items a second, over the last minute or as much of it as was watched. They are
// estimates: an item that is offered and taken between two readings is missed. Readings that
// are over 12 seconds apart give none.
type Rates struct {
	Period  time.Duration // zero if there are no rates yet
	Offered float64       // less those cancelled
	Due     float64       // moved to the ready list
	Taken   float64       // from the ready list, by Go or by Java
}

// Findings returns those of the servers, and then those of each queue.
func (h Health) Findings() (findings []Finding) {
	for _, server := range h.Servers {
		findings = append(findings, server.Findings...)
	}
	for _, queue := range h.Queues {
		findings = append(findings, queue.Findings...)
	}
	return findings
}

// Read reads the named queues and the masters that hold them or, given no names, every master.
//
// It fails if no master can be read, as when Redis is down, is loading, refuses the password or
// stays silent for 4 seconds. Any other failure is the Err of one master or one queue.
func (w *Watcher) Read(ctx context.Context, names ...string) (Health, error) {
	health, err := w.read(ctx, names)
	if err != nil {
		return Health{}, fmt.Errorf("rdelay: read health: %w", err)
	}
	return health, nil
}

func (w *Watcher) read(ctx context.Context, names []string) (Health, error) {
	session, err := handle.SessionOf(w.client)
	if err != nil {
		return Health{}, err
	}
	health := Health{Queues: make([]QueueHealth, len(names))}
	var opened []*QueueHealth
	for i, name := range names {
		q := &health.Queues[i]
		q.Name = name
		if q.core, q.Err = handle.Attach(w.client, name); q.Err == nil {
			opened = append(opened, q)
		} else {
			q.Findings = findingsOf(doctor.Unreadable(name, q.Err))
		}
	}
	shares, err := shareByMaster(ctx, session.Link.Client(), opened)
	if err != nil {
		return Health{}, err
	}
	health.Servers = make([]ServerHealth, len(shares))
	var masters sync.WaitGroup
	for i, share := range shares {
		masters.Go(func() { health.Servers[i] = w.readMaster(ctx, share) })
	}
	masters.Wait()
	for _, q := range opened {
		q.core = nil // it is large, and callers keep readings
	}
	if ctx.Err() != nil || !slices.ContainsFunc(health.Servers, func(s ServerHealth) bool { return s.Err == nil }) {
		return Health{}, cmp.Or(ctx.Err(), likeliestCause(health.Servers))
	}
	return health, nil
}

func (w *Watcher) readMaster(ctx context.Context, share masterShare) ServerHealth {
	server, err := unlessSilent(ctx, share.readServer)
	for chunk := range slices.Chunk(share.queues, queuesPerPipeline) {
		if err == nil {
			err = w.readQueues(ctx, chunk)
		}
	}
	if err != nil {
		server.Findings = []doctor.Finding{doctor.Unreachable(share.master.Addr, err)}
		for _, q := range share.queues {
			q.fail(fmt.Errorf("its master %s cannot be read: %w", share.master.Addr, err))
			q.masterDown = true
		}
	}
	return ServerHealth{
		Addr: share.master.Addr, Version: server.Version, Memory: server.Memory, MaxMemory: server.MaxMemory,
		Findings: findingsOf(server.Findings...), Err: err, node: share.master,
	}
}

func (q *QueueHealth) fail(err error) {
	q.Stats, q.Err, q.Findings = Stats{}, q.core.Fail("stats", err), findingsOf(doctor.Unreadable(q.Name, err))
}

// readQueues returns an error only if that is their master's, and not theirs.
func (w *Watcher) readQueues(ctx context.Context, queues []*QueueHealth) error {
	stores, notes, before := make([]*store.Queue, len(queues)), make([]store.ReadyNote, len(queues)), w.recall(queues)
	for i, q := range queues {
		if stores[i] = q.core.Store; before[i] != nil {
			notes[i] = before[i].Note
		}
	}
	var errs []error // not read unless the call has returned
	watched, err := unlessSilent(ctx, func(ctx context.Context) (watched []store.Watched, _ error) {
		watched, errs = store.WatchAll(ctx, stores, notes)
		return watched, nil
	})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(errs, func(err error) bool { return err == nil || concernsOneQueue(err) }) {
		return errs[0]
	}
	judged := make([]doctor.Judged, 0, len(queues))
	var read []*QueueHealth
	for i, q := range queues {
		if errs[i] != nil {
			q.fail(errs[i])
			continue
		}
		o := doctor.Observe(before[i], watched[i])
		w.remember(q.Name, o)
		q.Stats, q.Rates, q.unsure = statsOf(q.Name, o.Stats), Rates(o.Rates()), o.Unsure()
		q.ReadyWait, q.ReadyIdle = o.ReadyWait, o.ReadyIdle
		read, judged = append(read, q), append(judged, doctor.Judged{Queue: stores[i], Recorded: q.Recorded, Findings: doctor.Judge(q.Name, o)})
	}
	doctor.MentionDoubts(ctx, judged...)
	for i, q := range read {
		q.Findings = findingsOf(judged[i].Findings...)
	}
	return nil
}

// concernsOneQueue is true of an error after which other queues of the server may well be read.
func concernsOneQueue(err error) bool {
	return errors.Is(err, rdelay.ErrWrongType) || errors.Is(err, rdelay.ErrInvalid) || link.Refused(err)
}

func (w *Watcher) recall(queues []*QueueHealth) []*doctor.Observation {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now := time.Now(); now.Sub(w.tidied) > time.Minute {
		maps.DeleteFunc(w.last, func(_ string, o observed) bool { return now.Sub(o.at) > observationKept })
		w.tidied = now
	}
	last := make([]*doctor.Observation, len(queues))
	for i, q := range queues {
		last[i] = w.last[q.Name].Observation
	}
	return last
}

// remember may replace the result of a concurrent reading. Each is whole, so either will do.
func (w *Watcher) remember(name string, o *doctor.Observation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last[name] = observed{o, time.Now()}
}
