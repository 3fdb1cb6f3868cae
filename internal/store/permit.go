package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
)

var permittedScript = link.NewScript("permitted", link.Repeatable)

func (k *Keys) probe() string { return sideKey("probe", k.Ready) }

// DeniedKeys returns those of the queue's keys that scripts may not use. If they may
// not run at all, that is the error.
func (q *Queue) DeniedKeys(ctx context.Context) (denied []string, err error) {
	keys := append(q.Keys.Lasting(), q.Keys.Sorting, q.Keys.SortMarker, q.Keys.probe())
	if _, err := q.link.Borrowed.Run(ctx, permittedScript, keys, ""); !link.Denied(err) || link.DeniesCommand(err.Error()) {
		return nil, err
	}
	for _, key := range keys {
		if _, err := q.link.Borrowed.Run(ctx, permittedScript, []string{key}, ""); link.Denied(err) {
			denied = append(denied, key)
		} else if err != nil {
			return nil, err
		}
	}
	return denied, nil
}

// DeniedCommands returns the commands that queues and workers need, and the ACL
// denies. It tries each in a form that changes nothing.
func (q *Queue) DeniedCommands(ctx context.Context) (denied []string, err error) {
	key := q.Keys.probe()
	reply, err := q.link.Borrowed.Run(ctx, permittedScript, []string{key}, "1")
	if err != nil {
		return nil, err
	}
	for row := range reply.Rows(2) {
		if link.DeniesCommand(row.At(1).Text()) {
			denied = append(denied, row.At(0).Text())
		}
	}
	// Scripts cannot try these. A negative timeout is refused only after the ACL's
	// check, and a message on the queue's own channel would reset Java's timer.
	for command, args := range map[string][]any{
		"BLMOVE": {key, key, "LEFT", "LEFT", -1}, "BLPOP": {key, -1}, "EVAL": {"return 0", 1, key}, "PUBLISH": {key, ""},
	} {
		_, err := q.link.Borrowed.Do(ctx, link.Repeatable, append([]any{strings.ToLower(command)}, args...)...)
		if _, answered := errors.AsType[redis.Error](err); err != nil && !answered {
			return nil, err
		}
		if err != nil && link.DeniesCommand(err.Error()) {
			denied = append(denied, command)
		}
	}
	slices.Sort(denied)
	return denied, nil
}
