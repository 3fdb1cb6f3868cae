package link

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Master is one server, for the commands that have no key to route them.
type Master struct {
	Addr string // empty unless on Cluster

	rdb redis.UniversalClient
}

// Read sends a command that changes nothing.
func (m Master) Read(ctx context.Context, args ...any) (Reply, error) {
	value, err := m.rdb.Do(ctx, args...).Result()
	return Reply{value}, err
}

// ForEachMaster visits a Cluster's masters at the same time, or else the only server,
// and returns one of the errors. It keeps the connections from being replaced, so a
// visit should take seconds at most.
func (p *Pool) ForEachMaster(ctx context.Context, visit func(context.Context, Master) error) error {
	return p.try(ctx, Repeatable, func(ctx context.Context, rdb redis.UniversalClient) error {
		cluster, ok := rdb.(*redis.ClusterClient)
		if !ok {
			return visit(ctx, Master{rdb: rdb})
		}
		return cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
			return visit(ctx, Master{Addr: master.Options().Addr, rdb: master})
		})
	})
}
