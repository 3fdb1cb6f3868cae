package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const scanCount = 1000

// Discovered is a queue that has keys on Redis.
type Discovered struct {
	Name string

	// Alias is the other name that the keys fit, if there is one. "orders" and
	// "{orders}" differ only in their ready lists, and Redis does not record which
	// is meant. Name is the one without the braces.
	Alias string
}

// Discover scans every master for delayed queues, and returns them sorted by name.
// It finds a queue that is paused, or has a repeat or an item in any state but ready.
// A ready list alone looks like any other list.
func Discover(ctx context.Context, client *rdelay.Client) ([]Discovered, error) {
	found, err := discover(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("rdelay: discover queues: %w", err)
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b Discovered) int { return cmp.Compare(a.Name, b.Name) }), nil
}

func discover(ctx context.Context, client *rdelay.Client) (map[Discovered]bool, error) {
	session, err := handle.SessionOf(client)
	if err != nil {
		return nil, err
	}
	masters, err := link.NodesOf(ctx, session.Link.Client(), (*redis.ClusterClient).ForEachMaster)
	if err != nil {
		return nil, err
	}
	found := map[Discovered]bool{}
	for _, master := range masters {
		keys := master.Scan(ctx, 0, store.KeyPattern, scanCount).Iterator()
		for key := range keys.Vals(ctx) {
			if names := store.NamesOf(key); names != nil {
				names = append(names, "")
				found[Discovered{Name: names[0], Alias: names[1]}] = true
			}
		}
		if err := keys.Err(); err != nil {
			return nil, err
		}
	}
	return found, nil
}
