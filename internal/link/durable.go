package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
)

// Durability says who must confirm a write. The zero value waits for a replica where
// the master has one that answers, and fails only if the master changes meanwhile.
type Durability struct {
	NoReplicas bool // do not wait for a replica

	// What must confirm within Timeout, or the error is ErrNotDurable:
	Replicas int
	Disk     bool // on the master and on those replicas
	Timeout  time.Duration
}

// Strict reports whether a write that is not confirmed in time is an error.
func (d Durability) Strict() bool { return d.Replicas > 0 || d.Disk }

const (
	// waitSlice keeps each wait well inside any sensible read timeout.
	waitSlice = 500 * time.Millisecond
	// replicaPatience is how long a write waits for a silent replica by default. After a
	// planned failover, the sentinels need a second or two to name the new master.
	replicaPatience = 3 * time.Second
)

var (
	errMasterChanged = errors.New("no replica confirmed the write, and another server has become the master")
	errNotMaster     = errors.New("the server is a replica")
)

// confirmer sends one queue's writes, and waits for them to be confirmed.
type confirmer struct {
	Durability

	link    *Link
	scratch string
}

// Writes returns the pool for one queue's writes. They go over the user's client while
// there is nothing to wait for. scratch is an unused key in the queue's slot.
//
// A reply may come together with ErrNotDurable.
func (l *Link) Writes(d Durability, scratch string) *Pool {
	pool := *l.Borrowed
	pool.confirmer = &confirmer{Durability: d, link: l, scratch: scratch}
	return &pool
}

// MayWait reports whether the pool's next write may wait for a confirmation.
func (p *Pool) MayWait() bool {
	c := p.confirmer
	return c != nil && (c.Strict() || !c.NoReplicas && c.link.replicas.mayExist())
}

// ConfirmTime returns the longest that a pool for writes waits for a confirmation.
func (p *Pool) ConfirmTime() time.Duration { return max(p.confirmer.Timeout, replicaPatience) }

// CheckDurability fails if the master refuses the command that a strict pool needs.
func (p *Pool) CheckDurability(ctx context.Context) error {
	c := p.confirmer
	return c.link.Blocking.retry(ctx, Repeatable, func(ctx context.Context, rdb redis.UniversalClient) error {
		return onOneConnection(ctx, rdb, c.scratch, func(conn *redis.Tx) error {
			_, err := waitCall(c.Disk, 0, time.Millisecond).send(ctx, conn)
			// The command has no key, so a former master does not redirect it.
			if err != nil && mentions(err, "cannot be used with replica") {
				return errNotMaster
			}
			return err
		})
	})
}

// attempt sends calls and waits for their confirmation. If there is nothing to wait for,
// it sends nothing and returns nil.
func (c *confirmer) attempt(ctx context.Context, calls []Call) []Result {
	var master *masterState // nil unless the write waits by default
	var err error
	if !c.NoReplicas && (c.Replicas == 0 || c.link.underSentinel()) {
		master, err = c.link.replicas.of(ctx, c.scratch)
	}
	if err != nil {
		return slices.Repeat([]Result{{Err: err}}, len(calls))
	}
	replicas := master.answering()
	if replicas <= c.Replicas {
		replicas = 0 // the strict wait covers them
	}
	if replicas == 0 && !c.Strict() {
		// A Cluster client of Sentinel's stays on the old master for longer than the private ones.
		if c.link.underSentinel() && c.link.Clustered() {
			return c.link.Blocking.AttemptPipeline(ctx, calls)
		}
		return nil
	}

	results := make([]Result, len(calls))
	rdb, release := c.link.Blocking.acquire()
	err = onOneConnection(ctx, rdb, c.scratch, func(conn *redis.Tx) error {
		return c.sendAndWait(ctx, conn, master, replicas, calls, results)
	})
	// While a slot migrates, a call with several keys must wait for the end, but a single key can be followed.
	if addr, asked := redis.IsAskError(results[0].Err); asked && len(calls) == 1 && len(calls[0].keys) == 1 {
		err = onMasterAt(ctx, rdb, addr, func(conn *redis.Tx) error { return c.sendToImporter(ctx, conn, master, calls, results) })
	}
	for i := range results {
		results[i].Err = cmp.Or(results[i].Err, err)
	}
	release(classifyAll(ctx, rdb, calls, results))
	return results
}

// sendToImporter is sendAndWait for the master that a slot is migrating to. That has
// replicas of its own, so they are counted for this one call.
func (c *confirmer) sendToImporter(ctx context.Context, conn *redis.Tx, owner *masterState, calls []Call, results []Result) error {
	var importer *masterState
	if owner != nil {
		importer = &masterState{replicas: owner.replicas, id: owner.id, scratch: owner.scratch}
		if err := importer.countOnline(ctx, conn); err != nil {
			return err
		}
	}
	if _, err := (Call{args: []any{"asking"}}).send(ctx, conn); err != nil {
		return err
	}
	// ASKING holds for one command, so there is no second try for a script that is not loaded.
	return c.sendAndWait(ctx, conn, importer, importer.answering(), []Call{calls[0].withSource()}, results)
}

// sendAndWait fills in the results, and returns why the writes are not confirmed.
func (c *confirmer) sendAndWait(ctx context.Context, conn *redis.Tx, master *masterState, replicas int, calls []Call, results []Result) error {
	began := time.Now()
	wait := waitCall(c.Disk, c.Replicas, min(c.Timeout, waitSlice))
	if replicas > 0 {
		// Callers with short deadlines would otherwise never find out that the replica is gone.
		ctx, wait = context.WithoutCancel(ctx), waitCall(false, replicas, waitSlice)
	}
	all := make([]Result, len(calls)+1)
	pipeline(ctx, conn, append(slices.Clip(calls), wait), indices(len(all)), all)
	copy(results, all)
	if !slices.ContainsFunc(results, func(r Result) bool { return r.Err == nil }) {
		return nil
	}

	waited := all[len(calls)]
	if replicas > 0 {
		if err := master.await(ctx, conn, replicas, waited, began.Add(replicaPatience)); err != nil || !c.Strict() {
			return err
		}
		waited = Result{}
	}
	if err := c.await(ctx, conn, waited, began.Add(c.Timeout)); err != nil {
		return fmt.Errorf("%w: %w", fault.ErrNotDurable, err)
	}
	return nil
}

// await goes on from the first wait's result, until all that was asked for has confirmed.
func (d Durability) await(ctx context.Context, conn processor, waited Result, deadline time.Time) error {
	for waited.Err == nil {
		onDisk, replicas := true, waited.Reply.Int()
		if d.Disk {
			onDisk, replicas = waited.Reply.At(0).Bool(), waited.Reply.At(1).Int()
		}
		switch {
		case onDisk && replicas >= d.Replicas:
			return nil
		case time.Now().Before(deadline), waited.Reply.IsNil():
		case !onDisk:
			return fmt.Errorf("the master did not sync to disk within %v", d.Timeout)
		default:
			return fmt.Errorf("%d of %d replicas confirmed within %v", replicas, d.Replicas, d.Timeout)
		}
		waited.Reply, waited.Err = waitCall(d.Disk, d.Replicas, min(time.Until(deadline), waitSlice)).send(ctx, conn)
	}
	return waited.Err
}

func waitCall(disk bool, replicas int, limit time.Duration) Call {
	millis := max(limit.Milliseconds(), 1) // 0 would wait for ever
	if disk {
		return Call{args: []any{"waitaof", 1, replicas, millis}, waits: true}
	}
	return Call{args: []any{"wait", replicas, millis}, waits: true}
}

// onOneConnection pins a connection to the key's master, since WAIT speaks only
// for the writes of its own connection.
func onOneConnection(ctx context.Context, rdb redis.UniversalClient, key string, use func(*redis.Tx) error) error {
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		master, err := cluster.MasterForKey(ctx, key)
		if err != nil {
			return unsentError{err}
		}
		rdb = master
	}
	if client, ok := rdb.(*redis.Client); ok {
		return client.Watch(ctx, use) // with no key, it sends nothing of its own
	}
	var used bool
	var useErr error
	watchErr := rdb.Watch(ctx, func(tx *redis.Tx) error {
		used, useErr = true, use(tx)
		return nil // an error would make a Cluster client call this again
	}, key)
	if !used {
		return unsentError{watchErr}
	}
	return useErr
}

// onMasterAt pins a connection to the Cluster's master with that address, if the slot map has one.
func onMasterAt(ctx context.Context, rdb redis.UniversalClient, addr string, use func(*redis.Tx) error) error {
	return forEachNode(ctx, rdb, (*redis.ClusterClient).ForEachMaster, func(ctx context.Context, master Node) error {
		if master.Addr != addr {
			return nil
		}
		return master.Watch(ctx, use)
	})
}
