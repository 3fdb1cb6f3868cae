package store

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
)

var permittedScript = link.NewScript("permitted", link.Repeatable)

// ProbeKey returns a key in the queue's slot that never has a value, for trying commands on.
func ProbeKey(name string) string { return sideKey("probe", name) }

// DeniedKeys returns those of the queue's keys that scripts may not use. If they may
// not run at all, that is the error.
func (q *Queue) DeniedKeys(ctx context.Context) (denied []string, err error) {
	keys := append(q.Keys.Lasting(), q.Keys.Sorting(), q.Keys.SortLate(), q.Keys.SortState(), q.Keys.Removals(), q.Keys.Deferred(), ProbeKey(q.Keys.Ready))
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

// Unusable lists commands that queues and workers use, and that the server will not run.
type Unusable struct {
	Denied  []string // by the ACL
	Missing []string // from an old server, or renamed
}

func (u *Unusable) note(command, failure string) {
	switch {
	case link.DeniesCommand(failure):
		u.Denied = append(u.Denied, command)
	case link.LacksCommand(failure):
		u.Missing = append(u.Missing, command)
	}
}

// UnusableCommands tries each command in a form that changes nothing.
func (q *Queue) UnusableCommands(ctx context.Context) (unusable Unusable, err error) {
	key := ProbeKey(q.Keys.Ready)
	reply, err := q.link.Borrowed.Run(ctx, permittedScript, []string{key}, "1")
	if err != nil {
		return Unusable{}, err
	}
	for row := range reply.Rows(2) {
		unusable.note(row.At(0).Text(), row.At(1).Text())
	}
	// Scripts cannot try these. A negative timeout is refused only after the ACL's
	// check, and a message on the queue's own channel would reset Java's timer. They get
	// one attempt, since a replica refuses them in a way that is otherwise tried again.
	_, err = q.link.Borrowed.Do(ctx, link.Repeatable, "eval", "return 0", 1, key)
	results := append(q.link.Borrowed.AttemptPipeline(ctx, []link.Call{
		link.Command(link.Repeatable, "blmove", key, key, "LEFT", "LEFT", -1),
		link.Command(link.Repeatable, "blpop", key, -1),
		link.Command(link.Repeatable, "publish", key, ""),
	}), link.Result{Err: err})
	for i, command := range []string{"BLMOVE", "BLPOP", "PUBLISH", "EVAL"} {
		err := results[i].Err
		if _, answered := errors.AsType[redis.Error](err); answered {
			unusable.note(command, err.Error())
		} else if err != nil {
			return Unusable{}, err
		}
	}
	slices.Sort(unusable.Denied)
	slices.Sort(unusable.Missing)
	return unusable, nil
}
