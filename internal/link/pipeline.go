package link

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Result is the answer to one [Call]. Err is what the call would have returned alone.
type Result struct {
	Reply Reply
	Err   error
}

// Pipeline is [Pool.AttemptPipeline], and sends again those calls for which that
// is safe and may help.
func (p *Pool) Pipeline(ctx context.Context, calls []Call) []Result {
	results, unfinished := make([]Result, len(calls)), indices(len(calls))
	var attempted bool
	err := Retry(ctx, func() (temporary error) {
		attempted = true
		p.attemptSome(ctx, calls, unfinished, results)
		unfinished = slices.DeleteFunc(unfinished, func(i int) bool { return !Temporary(results[i].Err) })
		if len(unfinished) > 0 {
			return results[unfinished[0]].Err
		}
		return nil
	})
	for _, i := range unfinished {
		if !attempted || ctx.Err() != nil {
			results[i].Err = err
		} else {
			results[i].Err = errors.Unwrap(results[i].Err)
		}
	}
	return results
}

// AttemptPipeline sends calls in one round trip to each server, and returns a
// result for each. Calls on one key run in order, except that those which find
// their script missing, or their slot migrating, run after the others.
func (p *Pool) AttemptPipeline(ctx context.Context, calls []Call) []Result {
	results := make([]Result, len(calls))
	p.attemptSome(ctx, calls, indices(len(calls)), results)
	return results
}

// Server names the master that holds a key, or is empty if there is only one or it
// is unknown. A pipeline is as slow as its slowest server, so a caller that must
// not wait for a silent one sends a pipeline for each.
func (p *Pool) Server(ctx context.Context, key string) string {
	rdb, release := p.acquire()
	defer release(nil)
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		if master, err := cluster.MasterForKey(ctx, key); err == nil {
			return master.Options().Addr
		}
	}
	return ""
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (p *Pool) attemptSome(ctx context.Context, calls []Call, which []int, results []Result) {
	if slices.ContainsFunc(which, func(i int) bool { return calls[i].safety == Consuming }) {
		ctx = context.WithoutCancel(ctx)
	}
	if p.confirmer != nil {
		some := make([]Call, len(which))
		for n, i := range which {
			some[n] = calls[i]
		}
		if confirmed := p.confirmer.attempt(ctx, some); confirmed != nil {
			for n, i := range which {
				results[i] = confirmed[n]
			}
			return
		}
	}
	if slices.ContainsFunc(which, func(i int) bool { return p.unfitFor(calls[i]) }) {
		p = p.fallback
	}
	rdb, release := p.acquire()
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		pipelineByMaster(ctx, cluster, calls, which, results)
	} else {
		if p.readsReplicas {
			calls = slices.Clone(calls)
			for _, i := range which {
				calls[i] = calls[i].onMaster()
			}
		}
		pipeline(ctx, rdb, calls, which, results)
	}
	var timeout error
	for _, i := range which {
		if isTimeout(results[i].Err) {
			timeout = results[i].Err
		}
		results[i].Err = classify(ctx, rdb, calls[i].safety, results[i].Err)
	}
	release(timeout)
}

// pipelineByMaster does not use a Cluster client's own pipeline. That leaves MOVED
// on a command whose second sending lost its reply, as if it had never run.
func pipelineByMaster(ctx context.Context, cluster *redis.ClusterClient, calls []Call, which []int, results []Result) {
	shares := map[*redis.Client][]int{}
	var noMap error // each try to load the slot map may take a timeout
	for _, i := range which {
		var master *redis.Client
		err := noMap
		if err == nil {
			master, err = cluster.MasterForKey(ctx, calls[i].keys[0])
		}
		if err != nil {
			if results[i] = (Result{Err: unsentError{err}}); !errors.Is(err, redis.ErrClusterTopologyUnhealthy) { // which is about one master
				noMap = err
			}
			continue
		}
		shares[master] = append(shares[master], i)
	}
	var masters sync.WaitGroup
	for master, share := range shares {
		masters.Go(func() {
			pipeline(ctx, master, calls, share, results)
			for _, i := range share {
				if _, asked := redis.IsAskError(results[i].Err); asked {
					results[i].Reply, results[i].Err = calls[i].send(ctx, cluster)
				}
			}
		})
	}
	masters.Wait()
}

// pipeline sends calls to one server. After NOSCRIPT, the first call of each script
// carries its source. If that call is refused, and so loads nothing, they all do.
func pipeline(ctx context.Context, rdb redis.Cmdable, calls []Call, which []int, results []Result) {
	for round := 0; round < 3 && len(which) > 0; round++ {
		pipe, loaded := rdb.Pipeline(), map[*Script]bool{}
		cmds, wires := make([]*redis.Cmd, len(which)), make([]*tripwire, len(which))
		for n, i := range which {
			call := calls[i]
			cmds[n], wires[n] = call.command(ctx, round == 2 || round == 1 && !loaded[call.script])
			loaded[call.script] = true
			_ = pipe.Process(ctx, sendOnce{cmds[n]}) // only queues it
		}
		_, _ = pipe.Exec(ctx) // each command has its own error
		var missing []int
		for n, i := range which {
			results[i] = Result{Reply: Reply{cmds[n].Val()}}
			// A broken connection also marks the commands whose replies had arrived.
			if err := cmds[n].Err(); err != nil && results[i].Reply.IsNil() && !errors.Is(err, redis.Nil) {
				results[i].Err = wires[n].explain(err)
			}
			if redis.HasErrorPrefix(results[i].Err, "NOSCRIPT") {
				missing = append(missing, i)
			}
		}
		if last := which[len(which)-1]; len(missing) > 0 && calls[last].waits {
			missing = append(missing, last)
		}
		which = missing
	}
}
