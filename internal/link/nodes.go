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

// Read sends a command that changes nothing.
func (n Node) Read(ctx context.Context, args ...any) (Reply, error) {
	value, err := n.Do(ctx, args...).Result()
	return Reply{value}, err
}

// NodeVisitor is a method such as [redis.ClusterClient.ForEachMaster].
type NodeVisitor func(*redis.ClusterClient, context.Context, func(context.Context, *redis.Client) error) error

// NodesOf returns the nodes of a cluster that pick visits, or the only server.
func NodesOf(ctx context.Context, rdb redis.UniversalClient, pick NodeVisitor) ([]Node, error) {
	var mu sync.Mutex
	var nodes []Node
	err := forEachNode(ctx, rdb, pick, func(_ context.Context, node Node) error {
		mu.Lock()
		defer mu.Unlock()
		nodes = append(nodes, node)
		return nil
	})
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Addr, b.Addr) })
	return nodes, err
}

// ForEachMaster visits a Cluster's masters at the same time, or else the only server,
// and returns one of the errors. It keeps the connections from being replaced, so a
// visit should take seconds at most.
func (p *Pool) ForEachMaster(ctx context.Context, visit func(context.Context, Node) error) error {
	return p.try(ctx, Repeatable, func(ctx context.Context, rdb redis.UniversalClient) error {
		return forEachNode(ctx, rdb, (*redis.ClusterClient).ForEachMaster, visit)
	})
}

func forEachNode(ctx context.Context, rdb redis.UniversalClient, pick NodeVisitor, visit func(context.Context, Node) error) error {
	cluster, ok := rdb.(*redis.ClusterClient)
	if !ok {
		return visit(ctx, Node{UniversalClient: rdb})
	}
	return pick(cluster, ctx, func(ctx context.Context, client *redis.Client) error {
		return visit(ctx, Node{client, client.Options().Addr})
	})
}
