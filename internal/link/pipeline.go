package link

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Call is one script or command of a pipeline.
type Call struct {
	script *Script // nil for a command
	safety Safety
	keys   []string // the first decides the server
	args   []any
}

// Call returns a call of the script on at least one key.
func (s *Script) Call(keys []string, args ...any) Call {
	return Call{script: s, safety: s.safety, keys: keys, args: args}
}

// Command returns a call of a command whose first argument is its only key.
func Command(safety Safety, name, key string, args ...any) Call {
	return Call{safety: safety, keys: []string{key}, args: slices.Concat([]any{name, key}, args)}
}

func (c Call) words(withSource bool) []any {
	if c.script == nil {
		return c.args
	}
	words := append(make([]any, 0, 3+len(c.keys)+len(c.args)), "evalsha", c.script.hash, len(c.keys))
	if withSource {
		words[0], words[1] = "eval", c.script.source
	}
	for _, key := range c.keys {
		words = append(words, key)
	}
	return append(words, c.args...)
}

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
		unfinished = slices.DeleteFunc(unfinished, func(i int) bool { return !isTemporary(results[i].Err) })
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
	rdb, release := p.acquire()
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		pipelineByMaster(ctx, cluster, calls, which, results)
	} else {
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
	var unknown error // each failed look-up may take a timeout
	for _, i := range which {
		var master *redis.Client
		if unknown == nil {
			master, unknown = cluster.MasterForKey(ctx, calls[i].keys[0])
		}
		if unknown != nil {
			results[i] = Result{Err: unsentError{unknown}}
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
					results[i].Reply, results[i].Err = process(ctx, cluster, calls[i].words(true))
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
		pipe, cmds, loaded := rdb.Pipeline(), make([]*redis.Cmd, len(which)), map[*Script]bool{}
		for n, i := range which {
			call := calls[i]
			cmds[n] = redis.NewCmd(ctx, call.words(round == 2 || round == 1 && !loaded[call.script])...)
			loaded[call.script] = true
			_ = pipe.Process(ctx, sendOnce{cmds[n]}) // only queues it
		}
		_, _ = pipe.Exec(ctx) // each command has its own error
		var missing []int
		for n, i := range which {
			results[i] = Result{Reply: Reply{cmds[n].Val()}}
			// A broken connection also marks the commands whose replies had arrived.
			if err := cmds[n].Err(); results[i].Reply.IsNil() && !errors.Is(err, redis.Nil) {
				results[i].Err = err
			}
			if redis.HasErrorPrefix(results[i].Err, "NOSCRIPT") {
				missing = append(missing, i)
			}
		}
		which = missing
	}
}
