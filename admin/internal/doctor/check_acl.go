package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

func (c *checkup) permissions(ctx context.Context, q *store.Queue) (usable bool, err error) {
	keys, err := q.DeniedKeys(ctx)
	if keys != nil {
		c.add(SeverityError, TopicPermissions, fmt.Sprintf("the ACL denies the keys %q", keys), c.grant(rules("~", keys...)))
	}
	if keys != nil || err != nil {
		return false, err
	}
	unusable, err := q.UnusableCommands(ctx)
	switch commands := unusable.Denied; {
	case deniesWriting(commands):
		c.readOnly = true
		c.addOnce(SeverityNote, TopicPermissions, "this user is read-only, so it can neither offer, transfer nor take",
			cure{"To check your application's permissions, run the check as its user; redis-cli lists the users.", "ACL USERS"})
	case commands != nil:
		severity := SeverityError
		if slices.Equal(commands, []string{"PUBLISH"}) {
			severity = SeverityWarning // polling makes up for it
		}
		c.addOnce(severity, TopicPermissions, "the ACL denies "+strings.Join(commands, ", "), c.grant(strings.ToLower(rules("+", commands...))))
	}
	return c.missingCommands(unusable.Missing), err
}

// grant returns the cure that adds rules to this user's ACL.
func (c *checkup) grant(rules string) cure {
	var user string
	switch rdb := c.rdb.(type) {
	case *redis.Client:
		user = rdb.Options().Username
	case *redis.ClusterClient:
		user = rdb.Options().Username
	}
	return cure{"Grant that in redis-cli, as an administrator, and check again.", fmt.Sprintf("ACL SETUSER %q %s", cmp.Or(user, "default"), rules)}
}

// rules makes an ACL rule of each name. A byte that a rule or redis-cli would take for
// something else becomes a wildcard.
func rules(sign string, names ...string) string {
	words := make([]string, len(names))
	for i, name := range names {
		pattern := []byte(name)
		for j, b := range pattern {
			if b <= ' ' || b > '~' || strings.ContainsRune(`*[]\'"`, rune(b)) {
				pattern[j] = '?'
			}
		}
		words[i] = sign + string(pattern)
	}
	return strings.Join(words, " ")
}

// deniesWriting tells a user that is meant only to look from one that lacks a command.
func deniesWriting(denied []string) bool {
	writes := []string{"HDEL", "LREM", "LSET", "LTRIM", "SET", "UNLINK", "ZADD", "ZREM"}
	return !slices.ContainsFunc(writes, func(command string) bool { return !slices.Contains(denied, command) })
}

func (c *checkup) unreadable(denial error) {
	advice := cure{"Grant the user what it was denied, which redis-cli shows, and check again.", "ACL LOG"}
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
		c.addOnce(SeverityWarning, TopicPermissions, "the ACL denies SUBSCRIBE, "+consequence, c.grant("+subscribe"))
	default:
		c.add(SeverityWarning, TopicPermissions, fmt.Sprintf("the channel %q is denied, %s", q.Keys.Channel, consequence), c.grant(rules("&", q.Keys.Channel)))
	}
	return nil
}
