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

	// Alias is empty unless the name is in doubt; see [NameForm]. It is then Name in braces.
	Alias string
}

// Discover scans every master for delayed queues, and returns them sorted by name. A
// queue that is empty, or has only ready items, is found if a Go process or the sidecar
// has seen it with items in the last 30 days.
func Discover(ctx context.Context, client *rdelay.Client) ([]Discovered, error) {
	seen, err := survey(ctx, client, scan{glob: store.KeyPattern, names: func(key string) []string {
		names := store.NamesOf(key)
		return names[:min(len(names), 1)]
	}})
	if err != nil {
		return nil, fmt.Errorf("rdelay: discover queues: %w", err)
	}
	var found []Discovered
	for name, presence := range seen {
		if presence.Name == "" {
			found = append(found, Discovered{Name: name, Alias: store.Twin(name)})
		} else {
			found = append(found, Discovered{Name: presence.Name})
		}
	}
	slices.SortFunc(found, func(a, b Discovered) int { return cmp.Compare(a.Name, b.Name) })
	return found, nil
}

// scan is a SCAN, and the names that each of its keys stands for.
type scan struct {
	glob, keyType string
	names         func(key string) []string
}

// survey scans every master, and returns what Redis has of each name. One that cannot be
// looked at counts as a queue, so that using it says what is wrong.
func survey(ctx context.Context, client *rdelay.Client, scans ...scan) (map[string]store.Presence, error) {
	session, err := handle.SessionOf(client)
	if err != nil {
		return nil, err
	}
	masters, err := link.NodesOf(ctx, session.Link.Client(), (*redis.ClusterClient).ForEachMaster)
	if err != nil {
		return nil, err
	}
	seen := map[string]store.Presence{}
	for _, master := range masters {
		for _, s := range scans {
			keys := master.ScanType(ctx, 0, s.glob, scanCount, s.keyType).Iterator()
			for key := range keys.Vals(ctx) {
				for _, name := range s.names(key) {
					seen[name] = store.Presence{IsQueue: true}
				}
			}
			if err := keys.Err(); err != nil {
				return nil, err
			}
		}
	}

	var queues []*store.Queue
	for name := range maps.Keys(seen) {
		if q, err := store.New(session.Link, session.Tags, name); err == nil {
			queues = append(queues, q)
		}
	}
	for i, presence := range store.PresenceOf(ctx, queues) {
		if link.Temporary(presence.Err) {
			if presence, err = queues[i].Presence(ctx); err != nil {
				return nil, err
			}
		}
		presence.IsQueue = presence.IsQueue || presence.Err != nil
		seen[queues[i].Keys.Ready] = presence
	}
	return seen, nil
}
