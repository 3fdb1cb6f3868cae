package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

func (c *checkup) permissions(ctx context.Context, q *store.Queue) (usable bool, err error) {
	keys, err := q.DeniedKeys(ctx)
	if keys != nil {
		c.add(SeverityError, TopicPermissions, fmt.Sprintf("the ACL denies the keys %q", keys), "Add ~ patterns for them to the user's ACL, and check again.")
	}
	if keys != nil || err != nil {
		return false, err
	}
	unusable, err := q.UnusableCommands(ctx)
	switch commands := unusable.Denied; {
	case deniesWriting(commands):
		c.readOnly = true
		c.addOnce(SeverityNote, TopicPermissions, "this user is read-only, so it can neither offer, transfer nor take",
			"To check your application's permissions, run the check as its user.")
	case commands != nil:
		severity := SeverityError
		if slices.Equal(commands, []string{"PUBLISH"}) {
			severity = SeverityWarning // polling makes up for it
		}
		c.addOnce(severity, TopicPermissions, "the ACL denies "+strings.Join(commands, ", "),
			"Add +"+strings.ToLower(strings.Join(commands, " +"))+" to the user's ACL.")
	}
	return c.missingCommands(unusable.Missing), err
}

// deniesWriting tells a user that is meant only to look from one that lacks a command.
func deniesWriting(denied []string) bool {
	writes := []string{"HDEL", "LREM", "LSET", "LTRIM", "SET", "UNLINK", "ZADD", "ZREM"}
	return !slices.ContainsFunc(writes, func(command string) bool { return !slices.Contains(denied, command) })
}

func (c *checkup) unreadable(denial error) {
	const advice = "Grant that to the user's ACL, and check again."
	if link.DeniesCommand(denial.Error()) {
		c.addOnce(SeverityError, TopicPermissions, "queues cannot be read: "+denial.Error(), advice)
	} else {
		c.add(SeverityError, TopicPermissions, "the queue cannot be read: "+denial.Error(), advice)
	}
}

func (c *checkup) channel(ctx context.Context, q *store.Queue) error {
	const consequence = "so other processes' offers are found only by polling"
	if c.readOnly {
		return nil // only a process that transfers subscribes
	}
	subscription := c.rdb.Subscribe(ctx, q.Keys.Channel)
	defer subscription.Close()
	switch _, err := subscription.ReceiveTimeout(ctx, link.ReplyTimeout); {
	case !refused(err):
		return err
	case link.DeniesCommand(err.Error()):
		c.addOnce(SeverityWarning, TopicPermissions, "the ACL denies SUBSCRIBE, "+consequence, "Add +subscribe to the user's ACL.")
	default:
		c.add(SeverityWarning, TopicPermissions, fmt.Sprintf("the channel %q is denied, %s", q.Keys.Channel, consequence),
			"Add an & pattern for the channel to the user's ACL.")
	}
	return nil
}
