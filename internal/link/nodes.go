package link

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Node is one server, for the commands that have no key to route them.
type Node struct {
	redis.UniversalClient

	Addr string // empty unless on Cluster
}

// NodeVisitor is a method such as [redis.ClusterClient.ForEachMaster].
type NodeVisitor func(*redis.ClusterClient, context.Context, func(context.Context, *redis.Client) error) error

// NodesOf returns the nodes of a cluster that visit picks, or the only server.
func NodesOf(ctx context.Context, rdb redis.UniversalClient, visit NodeVisitor) ([]Node, error) {
	cluster, ok := rdb.(*redis.ClusterClient)
	if !ok {
		return []Node{{UniversalClient: rdb}}, nil
	}
	var mu sync.Mutex
	var nodes []Node
	err := visit(cluster, ctx, func(_ context.Context, client *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		nodes = append(nodes, Node{client, client.Options().Addr})
		return nil
	})
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Addr, b.Addr) })
	return nodes, err
}
