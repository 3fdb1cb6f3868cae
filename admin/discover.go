package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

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
// has seen it with items in the last 30 days. One with ready items is also found while
// Redisson has it open.
//
// If some masters of a Cluster cannot be scanned, it returns the others' queues with the error.
func Discover(ctx context.Context, client *rdelay.Client) ([]Discovered, error) {
	first := func(names []string) []string { return names[:min(len(names), 1)] }
	seen, err := survey(ctx, client, scan{
		glob: store.KeyPattern, names: func(key string) []string { return first(store.NamesOf(key)) },
		channelNames: func(channel string) []string { return first(store.NamesOfChannel(channel)) },
	})
	if err != nil {
		err = fmt.Errorf("rdelay: discover queues: %w", err)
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
	return found, err
}

// scan is a SCAN, and the names that each of its keys stands for.
type scan struct {
	glob, keyType string
	names         func(key string) []string

	// channelNames, if set, also finds the queues that have ready items and a subscriber.
	channelNames func(channel string) []string
}

// survey scans every master, and returns what Redis has of each name. One that cannot be
// looked at counts as a queue, so that using it says what is wrong. With an error, it returns
// what the other masters have.
func survey(ctx context.Context, client *rdelay.Client, scans ...scan) (map[string]store.Presence, error) {
	session, err := handle.SessionOf(client)
	if err != nil {
		return nil, err
	}
	masters, err := link.NodesOf(ctx, session.Link.Client(), (*redis.ClusterClient).ForEachMaster)
	if err != nil {
		return nil, err
	}
	found, errs := make([]sighting, len(masters)), make([]error, len(masters))
	var scanning sync.WaitGroup
	for i, master := range masters {
		scanning.Go(func() {
			if found[i], errs[i] = scanMaster(ctx, master, scans); errs[i] != nil && master.Addr != "" {
				errs[i] = fmt.Errorf("the master %s: %w", master.Addr, errs[i])
			}
		})
	}
	scanning.Wait()

	hasKeys, seen := map[string]bool{}, map[string]store.Presence{}
	failure := cmp.Or(errs...)
	for _, f := range found {
		for _, name := range f.subscribed {
			if !hasKeys[name] && failure == nil { // or else its master may be the one that is down
				hasKeys[name] = false
			}
		}
		for _, name := range f.withKeys {
			hasKeys[name] = true
		}
	}
	var queues []*store.Queue
	for name := range hasKeys {
		if q, err := store.New(session.Link, session.Tags, name); err != nil && hasKeys[name] {
			seen[name] = store.Presence{IsQueue: true}
		} else if err == nil {
			queues = append(queues, q)
		}
	}
	for i, presence := range store.PresenceOf(ctx, queues) {
		if link.Temporary(presence.Err) && failure == nil {
			if presence, err = queues[i].Presence(ctx); err != nil {
				return nil, err
			}
		}
		name := queues[i].Keys.Ready
		hasReady := presence.HasReady || presence.Name == store.Twin(name) && presence.Name != ""
		if presence.IsQueue = presence.IsQueue || presence.Err != nil; hasKeys[name] || hasReady {
			seen[name] = presence
		}
	}
	return seen, failure
}

// sighting is the names that one master shows.
type sighting struct{ withKeys, subscribed []string }

func scanMaster(ctx context.Context, master link.Node, scans []scan) (found sighting, _ error) {
	for _, s := range scans {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			page, err := unlessSilent(ctx, func(ctx context.Context) (*redis.ScanCmd, error) {
				page := master.ScanType(ctx, cursor, s.glob, scanCount, s.keyType)
				return page, page.Err()
			})
			if err != nil {
				return sighting{}, err
			}
			var keys []string
			keys, cursor = page.Val()
			for _, key := range keys {
				found.withKeys = append(found.withKeys, s.names(key)...)
			}
		}
		if s.channelNames == nil {
			continue
		}
		for _, channel := range master.PubSubChannels(ctx, store.ChannelPrefix()+"*").Val() { // an ACL may deny it
			found.subscribed = append(found.subscribed, s.channelNames(channel)...)
		}
	}
	return found, nil
}
