package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/handle"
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
	masters, err := nodesOf(ctx, session.Link.Client(), (*redis.ClusterClient).ForEachMaster)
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

// Backup writes the exports of the named queues to w, one after another, as one file for
// [Restore]. It returns the number of items. After an error the output lacks its last
// line, so Restore refuses it. See [Queue.Export] on queues that are in use.
func Backup(ctx context.Context, client *rdelay.Client, w io.Writer, names []string, options ExportOptions) (items int, err error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	queues, total := make([]*Queue, len(names)), 0
	for i, name := range names {
		if queues[i], err = Open(client, name); err != nil {
			return 0, err
		}
		stats, err := queues[i].store.Stats(ctx)
		if err != nil {
			return 0, queues[i].core.Fail("export", err)
		}
		total += itemsIn(stats)
	}

	encoder := json.NewEncoder(w)
	if err := encoder.Encode(header{Format: backupFormat, Version: backupVersion}); err != nil {
		return 0, err
	}
	for _, q := range queues {
		n, err := q.Export(ctx, w, ExportOptions{Progress: func(done, _ int) { options.Progress.report(items+done, total) }})
		if items += n; err != nil {
			return items, err
		}
	}
	return items, encoder.Encode(record{Queues: new(len(queues))})
}

// Restored is what [Restore] did to one queue.
type Restored struct {
	Queue string
	Imported
}

// Restore imports the queues of a [Backup], or the one of an export, under their own
// names. It takes those that fit a Redis glob; "*" is all. It checks the whole file first
// and resumes as [Queue.Import] does, and returns what it did also on an error.
//
// A queue that gives [ErrImportedBefore] does not stop the others.
func Restore(ctx context.Context, client *rdelay.Client, file io.ReadSeeker, pattern string, options ImportOptions) ([]Restored, error) {
	i, targets, err := planRestore(ctx, client, file, pattern, options)
	if err != nil {
		return nil, fmt.Errorf("rdelay: restore: %w", err)
	}
	if err = i.run(ctx, targets); err != nil {
		err = fmt.Errorf("rdelay: restore: %w", err)
	}
	var restored []Restored
	for _, t := range targets {
		if t != nil {
			restored, err = append(restored, Restored{t.queue.Name(), t.Imported}), errors.Join(err, t.queue.core.Fail("import", t.refusal))
		}
	}
	return restored, err
}

func planRestore(ctx context.Context, client *rdelay.Client, file io.ReadSeeker, glob string, options ImportOptions) (*importer, []*importTarget, error) {
	pattern, err := finder.Parse(glob)
	if err != nil {
		return nil, nil, err
	}
	core, err := handle.Attach(client, backupFormat) // any queue has the client's limits
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	i := &importer{file: file, fresh: reader{core: core, options: options}}
	if _, err := i.check(ctx); err != nil {
		return nil, nil, err
	}
	targets := make([]*importTarget, len(i.parts))
	var names []string
	for n, part := range i.parts {
		name := part.header.name()
		if name == "" {
			return nil, nil, fault.Invalid("the file names no queue, as a schedule does not; import it into one")
		}
		if names = append(names, name); pattern.Matches(name) {
			q, err := Open(client, name)
			if err != nil {
				return nil, nil, err
			}
			targets[n] = &importTarget{queue: q, part: part}
		}
	}
	if len(names) > 0 && !slices.ContainsFunc(names, pattern.Matches) {
		return nil, nil, fault.Invalid("the pattern %q fits none of the file's queues, which are %.200q", glob, strings.Join(names, ", "))
	}
	return i, targets, nil
}
