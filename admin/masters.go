package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin/internal/doctor"
	"github.com/rdelay/rdelay/internal/link"
)

// maxSilence outlasts the 3 seconds for which a refusal such as CLUSTERDOWN is tried again.
const maxSilence = 4 * time.Second

var errSilent = fmt.Errorf("no answer came in %v", maxSilence)

// unlessSilent gives up on a call that takes too long. By default go-redis ignores a context
// while it waits for a reply, and tries again after its own timeout, so the call is left to end
// by itself.
func unlessSilent[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan result, 1)
	go func() {
		value, err := call(ctx)
		done <- result{value, err}
	}()
	var r result
	select {
	case r = <-done:
	case <-time.After(maxSilence):
		r.err = errSilent
	case <-ctx.Done():
		r.err = ctx.Err()
	}
	return r.value, r.err
}

// masterShare is a master and some of its queues. Each is read apart from the others, so that
// one master that is down holds up no other.
type masterShare struct {
	master link.Node
	queues []*QueueHealth
	failed bool // so says the Cluster, and go-redis then gives only the master's address
}

var (
	errFailed    = errors.New("the Cluster has marked it as failed, and no replica has taken over")
	failedMaster = regexp.MustCompile(`master Redis<(\S+) `)
)

// masterOf returns a share with no queues yet.
func masterOf(ctx context.Context, cluster *redis.ClusterClient, key string) (masterShare, error) {
	master, err := cluster.MasterForKey(ctx, key)
	if err == nil {
		return masterShare{master: link.Node{UniversalClient: master, Addr: master.Options().Addr}}, nil
	}
	if !errors.Is(err, redis.ErrClusterTopologyUnhealthy) {
		return masterShare{}, err
	}
	cluster.ReloadState(ctx) // in the background; nothing else would tell of its return
	share := masterShare{failed: true}
	if match := failedMaster.FindStringSubmatch(err.Error()); match != nil {
		share.master.Addr = match[1]
	}
	return share, nil
}

// shareByMaster returns the masters of the queues by address or, given none, every master.
func shareByMaster(ctx context.Context, rdb redis.UniversalClient, queues []*QueueHealth) (shares []masterShare, err error) {
	cluster, ok := rdb.(*redis.ClusterClient)
	if !ok {
		return []masterShare{{master: link.Node{UniversalClient: rdb}, queues: queues}}, nil
	}
	if len(queues) == 0 {
		masters, err := link.NodesOf(ctx, rdb, (*redis.ClusterClient).ForEachMaster)
		for _, master := range masters {
			shares = append(shares, masterShare{master: master})
		}
		return shares, err
	}
	byAddr := map[string]masterShare{}
	for _, q := range queues {
		share, err := masterOf(ctx, cluster, q.core.Store.Keys.Timeout)
		if err != nil {
			return nil, err
		}
		if known, ok := byAddr[share.master.Addr]; ok {
			share = known
		}
		share.queues = append(share.queues, q)
		byAddr[share.master.Addr] = share
	}
	for _, addr := range slices.Sorted(maps.Keys(byAddr)) {
		shares = append(shares, byAddr[addr])
	}
	return shares, nil
}

// likeliestCause takes masters that have all failed. If one is down, the others may only be
// saying so, and then both are worth telling.
func likeliestCause(servers []ServerHealth) error {
	if len(servers) == 0 {
		return errors.New("the Cluster has no master")
	}
	isRefusal := func(s ServerHealth) bool { return redis.IsClusterDownError(s.Err) }
	refusing := slices.IndexFunc(servers, isRefusal)
	down := slices.IndexFunc(servers, func(s ServerHealth) bool { return !isRefusal(s) })
	if refusing < 0 || down < 0 {
		return servers[0].Err
	}
	return fmt.Errorf("%w: the master %s cannot be read, and with cluster-require-full-coverage the others refuse too", servers[refusing].Err, servers[down].Addr)
}

func (s masterShare) readServer(ctx context.Context) (doctor.Server, error) {
	switch {
	case s.failed:
		return doctor.Server{}, errFailed
	case len(s.queues) == 0:
		return doctor.ReadServer(ctx, s.master, "")
	}
	return doctor.ReadServer(ctx, s.master, s.queues[0].Name)
}
