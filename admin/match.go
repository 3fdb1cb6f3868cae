package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// Match scans every master, and returns the sorted names of the queues that fit a Redis
// glob, such as "tenant:*".
//
// A queue that has only ready items is a plain list, so every list that fits counts as
// one. A pattern that starts with a wildcard would take other programs' lists too, and
// so finds only the queues that [Discover] does.
func Match(ctx context.Context, client *rdelay.Client, pattern string) ([]string, error) {
	names, err := match(ctx, client, pattern)
	if err != nil {
		return nil, fmt.Errorf("rdelay: match queues: %w", err)
	}
	return slices.Sorted(maps.Keys(names)), nil
}

func match(ctx context.Context, client *rdelay.Client, glob string) (map[string]bool, error) {
	pattern, err := finder.Parse(glob)
	if err != nil {
		return nil, err
	}
	found, err := discover(ctx, client)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for queue := range found {
		for _, name := range []string{queue.Name, queue.Alias} {
			if name != "" && pattern.Takes(name) {
				names[name] = true
			}
		}
	}
	if !pattern.Anchored() {
		// A ready list shows that the name with braces is the one in use.
		return names, preferTwinsWithItems(ctx, client, names)
	}

	session, err := handle.SessionOf(client)
	if err != nil {
		return nil, err
	}
	masters, err := link.NodesOf(ctx, session.Link.Client(), (*redis.ClusterClient).ForEachMaster)
	for _, master := range masters {
		lists := master.ScanType(ctx, 0, glob, scanCount, "list").Iterator()
		for name := range lists.Vals(ctx) {
			if pattern.Takes(name) {
				names[name] = true
			}
		}
		err = errors.Join(err, lists.Err())
	}
	return names, err
}

// preferTwinsWithItems replaces "shop" by "{shop}" where only that has a ready list.
func preferTwinsWithItems(ctx context.Context, client *rdelay.Client, names map[string]bool) error {
	session, err := handle.SessionOf(client)
	if err != nil {
		return err
	}
	isList := func(key string) bool { return session.Link.Client().Type(ctx, key).Val() == "list" } // an ACL may well deny it
	for _, name := range slices.Collect(maps.Keys(names)) {
		if twin := store.Twin(name); twin != "" && isList(twin) && !isList(name) {
			delete(names, name)
			names[twin] = true
		}
	}
	return ctx.Err()
}
