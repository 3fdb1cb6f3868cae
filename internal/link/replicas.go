package link

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/backoff"
)

const (
	// recountInterval is how often a master is asked whether it has gained a replica.
	recountInterval = time.Second
	// countWait is how long replicas have to show themselves where INFO is denied.
	countWait = 50 * time.Millisecond
	// maxReplicas is more than any master has.
	maxReplicas = 1000
)

var (
	writeNothingScript = NewScript("write_nothing", Repeatable)
	errUnknownMaster   = errors.New("the Cluster has not said which master has the queue")
)

// replicas knows how many replicas answer, for each master that the client has written to.
type replicas struct {
	link    *Link
	masters sync.Map // masterID to *masterState

	counted, seen atomic.Bool // whether any master's were counted, and whether any had one
	noInfo        atomic.Bool // the server refuses INFO
}

// masterID changes when another server becomes a key's master.
type masterID struct {
	addr      string // on Cluster
	failovers int64  // under Sentinel
}

type masterState struct {
	*replicas

	id      masterID
	scratch string // a key that it holds

	// Writes wait for this many. Only a write that they fail to confirm lowers it: a
	// replica that has left may be the next master.
	count atomic.Int64
}

func (m *masterState) answering() int {
	if m == nil {
		return 0
	}
	return int(m.count.Load())
}

func (r *replicas) mayExist() bool { return r.seen.Load() || !r.counted.Load() }

func (r *replicas) masterOf(ctx context.Context, key string) (id masterID, known bool) {
	if r.link.private != nil {
		id.failovers = r.link.private.failovers.Load()
	}
	if !r.link.Clustered() {
		return id, true
	}
	id.addr = r.link.Blocking.Server(ctx, key)
	return id, id.addr != ""
}

// of returns the state of a key's master, and counts its replicas if it is new. If that
// fails the state is nil, and the write is left to meet the same fault.
func (r *replicas) of(ctx context.Context, scratch string) (*masterState, error) {
	id, known := r.masterOf(ctx, scratch)
	if !known {
		return nil, temporaryError{errUnknownMaster}
	}
	state, ok := r.masters.Load(id)
	if !ok {
		select {
		case <-r.link.Share(fmt.Sprint("replicas of ", id), func(ctx context.Context) error { return r.add(ctx, id, scratch) }):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		state, _ = r.masters.Load(id)
	}
	master, _ := state.(*masterState)
	return master, nil
}

func (r *replicas) add(ctx context.Context, id masterID, scratch string) error {
	if _, ok := r.masters.Load(id); ok {
		return nil
	}
	m := &masterState{replicas: r, id: id, scratch: scratch}
	err := m.onConnection(ctx, func(conn *redis.Tx) error { return m.countOnline(ctx, conn) })
	if err != nil && !Refused(err) {
		return err
	}
	r.masters.Store(id, m)
	r.counted.Store(true)
	return r.link.scope.Go(m.watch)
}

func (m *masterState) onConnection(ctx context.Context, use func(*redis.Tx) error) error {
	return m.link.Transfer.try(ctx, Repeatable, func(ctx context.Context, rdb redis.UniversalClient) error {
		return onOneConnection(ctx, rdb, m.scratch, use)
	})
}

// needed returns how many of so many replicas must confirm a write. SENTINEL FAILOVER
// promotes one while the others still follow the old master, so there it is all of them.
func (m *masterState) needed(replicas int) int {
	if m.link.underSentinel() {
		return replicas
	}
	return min(replicas, 1)
}

func (m *masterState) raise(replicas int) {
	if replicas > 0 {
		m.seen.Store(true)
		m.count.Store(int64(m.needed(replicas)))
	}
}

func (m *masterState) countOnline(ctx context.Context, conn processor) error {
	online, err := m.online(ctx, conn)
	m.raise(online)
	return err
}

// online counts the replicas that are connected and not resynchronizing. Before Redis 7.2
// a WAIT that does not block counts too few on a busy master, so INFO is the quicker way.
func (m *masterState) online(ctx context.Context, conn processor) (int, error) {
	if !m.noInfo.Load() {
		reply, err := Call{args: []any{"info", "replication"}}.send(ctx, conn)
		if !Refused(err) {
			return strings.Count(reply.Text(), "state=online"), err
		}
		m.noInfo.Store(true)
	}
	reply, err := waitCall(false, m.needed(maxReplicas), countWait).send(ctx, conn)
	return reply.Int(), err
}

// watch notices replicas that are added or come back, while the server is the master.
func (m *masterState) watch(ctx context.Context) {
	defer m.masters.Delete(m.id)
	for backoff.Sleep(ctx, recountInterval) && !m.replaced(ctx) {
		if m.answering() < m.needed(maxReplicas) {
			_ = m.onConnection(ctx, func(conn *redis.Tx) error { return m.recount(ctx, conn) }) // the next round tries again
		}
	}
}

// recount has replicas confirm a write, since one that is frozen still shows as online.
func (m *masterState) recount(ctx context.Context, conn processor) error {
	online, err := m.online(ctx, conn)
	if online <= m.answering() {
		return err
	}
	if _, err := writeNothingScript.Call([]string{m.scratch}).send(ctx, conn); err != nil {
		return err
	}
	reply, err := waitCall(false, m.needed(online), BlockTime).send(ctx, conn)
	if confirmed := reply.Int(); confirmed > m.answering() {
		m.raise(confirmed)
		m.link.log.Info("a replica answers, so writes wait for it", "replicas", confirmed)
	}
	return err
}

func (m *masterState) replaced(ctx context.Context) bool {
	id, known := m.masterOf(ctx, m.scratch)
	return known && id != m.id
}

// await goes on from the first wait's result, until the replicas have confirmed the
// connection's writes or it is time to do without them. An error leaves the writes in doubt.
func (m *masterState) await(ctx context.Context, conn processor, wanted int, waited Result, deadline time.Time) error {
	for ; ; waited.Reply, waited.Err = waitCall(false, wanted, waitSlice).send(ctx, conn) {
		confirmed, overdue := waited.Reply.Int(), time.Now().After(deadline)
		switch err := waited.Err; {
		case Refused(err) && !mentions(err, "replica instances"):
			m.count.Store(0)
			m.link.log.Warn("the server refuses WAIT, so a failover can undo offers and cancels; allow that command", "err", err)
			return nil
		case answered(err): // as when the master becomes a replica; it must not pass for a write that never ran
			return fmt.Errorf("no replica confirmed the write: %s", err.Error())
		case err != nil:
			return fmt.Errorf("no replica confirmed the write: %w", err)
		case confirmed >= wanted:
			return nil
		}
		m.link.askForMaster(ctx)
		switch {
		case m.replaced(ctx):
			return errMasterChanged
		case confirmed >= m.answering(): // another write has found the replica gone
			return nil
		case overdue:
			m.count.Store(int64(confirmed))
			m.link.log.Warn("a replica does not answer, so writes no longer wait for it", "waited", replicaPatience, "answering", confirmed)
			return nil
		}
	}
}

func (l *Link) underSentinel() bool { return l.private != nil && l.private.underSentinel }

// askForMaster has the private connections learn of a failover from Sentinel or the Cluster.
func (l *Link) askForMaster(ctx context.Context) {
	if l.private == nil {
		return
	}
	l.private.follower.refresh()
	rdb, release := l.Blocking.acquire()
	defer release(nil)
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		cluster.ReloadState(ctx) // in the background, so the next round sees it
	}
}
