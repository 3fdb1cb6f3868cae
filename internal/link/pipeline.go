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
		for n, result := range p.AttemptPipeline(ctx, callsAt(calls, unfinished)) {
			results[unfinished[n]] = result
		}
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
	if slices.ContainsFunc(calls, func(c Call) bool { return c.safety == Consuming }) {
		ctx = context.WithoutCancel(ctx)
	}
	if p.confirmer != nil {
		if results := p.confirmer.attempt(ctx, calls); results != nil {
			return results
		}
	}
	if slices.ContainsFunc(calls, p.unfitFor) {
		p = p.fallback
	}
	results := make([]Result, len(calls))
	rdb, release := p.acquire()
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		pipelineByMaster(ctx, cluster, calls, results)
	} else {
		if p.readsReplicas {
			calls = slices.Clone(calls)
			for i := range calls {
				calls[i] = calls[i].onMaster()
			}
		}
		pipeline(ctx, rdb, calls, indices(len(calls)), results)
	}
	release(classifyAll(ctx, rdb, calls, results))
	return results
}

// classifyAll classifies each result's error, and returns a timeout if there was one.
func classifyAll(ctx context.Context, rdb redis.UniversalClient, calls []Call, results []Result) (timeout error) {
	for i := range results {
		if isTimeout(results[i].Err) {
			timeout = results[i].Err
		}
		results[i].Err = classify(ctx, rdb, calls[i].safety, results[i].Err)
	}
	return timeout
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

func callsAt(calls []Call, which []int) []Call {
	picked := make([]Call, len(which))
	for n, i := range which {
		picked[n] = calls[i]
	}
	return picked
}

// pipelineByMaster does not use a Cluster client's own pipeline. That leaves MOVED
// on a command whose second sending lost its reply, as if it had never run.
func pipelineByMaster(ctx context.Context, cluster *redis.ClusterClient, calls []Call, results []Result) {
	shares := map[*redis.Client][]int{}
	var noMap error // each try to load the slot map may take a timeout
	for i := range calls {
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
			if err := cmds[n].Err(); err != nil && !arrived(cmds[n].Val()) && !errors.Is(err, redis.Nil) {
				results[i] = Result{Err: wires[n].explain(err)}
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

// arrived reports whether a failed command's value is certainly a whole reply. One that
// breaks off leaves the zero value of its type.
func arrived(value any) bool {
	switch value := value.(type) {
	case string:
		return value != ""
	case []any:
		return value != nil
	case map[any]any:
		return value != nil
	}
	return value != nil
}
