package store

import (
	"context"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/internal/link"
)

var permittedScript = link.NewScript("permitted", link.Repeatable)

// queueCommands has a well-formed call of each command that queues and workers need.
// KEY stands for the timeout set.
var queueCommands = []string{
	"eval x 0", "evalsha x 0", "type KEY", "unlink KEY", "rename KEY KEY", "get KEY", "set KEY x", "incr KEY",
	"pttl KEY", "pexpire KEY 1", "pexpireat KEY 1", "persist KEY",
	"blpop KEY 1", "blmove KEY KEY LEFT LEFT 1", "lindex KEY 0", "llen KEY", "lpop KEY", "lpos KEY x",
	"lpush KEY x", "lrange KEY 0 0", "lrem KEY 0 x", "lset KEY 0 x", "ltrim KEY 0 0", "rpush KEY x",
	"hdel KEY x", "hget KEY x", "hincrby KEY x 1", "hlen KEY", "hmget KEY x", "hset KEY x x",
	"zadd KEY 0 x", "zcard KEY", "zcount KEY 0 0", "zrandmember KEY", "zrange KEY 0 0", "zrangebyscore KEY 0 0",
	"zrank KEY x", "zrem KEY x", "zremrangebyrank KEY 0 0", "zrevrange KEY 0 0", "zscore KEY x",
}

// Denials is what an ACL keeps the client from doing with a queue.
type Denials struct {
	Known    bool // false if the server cannot say
	Commands []string
	Keys     []string
	Channel  bool
}

// Denials asks the queue's master, and changes nothing.
func (q *Queue) Denials(ctx context.Context) (Denials, error) {
	k := &q.Keys
	keys := append(k.Lasting(), k.Sorting, k.SortMarker)
	var args []any
	ask := func(words ...string) { args = appendStrings(append(args, len(words)), words) }
	ask("subscribe", k.Channel)
	ask("publish", k.Channel, "0")
	for _, key := range keys {
		ask("eval", "x", "1", key) // a script's keys need both read and write access
	}
	for _, command := range queueCommands {
		words := strings.Fields(command)
		for i, word := range words {
			if word == "KEY" {
				words[i] = k.Timeout
			}
		}
		ask(words...)
	}
	reply, err := q.run(ctx, q.link.Borrowed, permittedScript, []string{k.Timeout}, args...)
	allowed := link.Map(reply, link.Reply.Bool)
	if len(allowed) == 0 {
		return Denials{}, err
	}

	denials := Denials{Known: true, Channel: slices.Contains(allowed[:2], false)}
	for i, key := range keys {
		if !allowed[2+i] {
			denials.Keys = append(denials.Keys, key)
		}
	}
	for i, command := range queueCommands {
		if !allowed[2+len(keys)+i] {
			denials.Commands = append(denials.Commands, strings.ToUpper(strings.Fields(command)[0]))
		}
	}
	return denials, nil
}
