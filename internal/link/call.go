package link

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"
)

// Call is a script or a command, with its arguments.
type Call struct {
	script *Script // nil for a command
	safety Safety
	keys   []string // the first decides the server
	args   []any    // for a command, every word
	source bool     // send the script itself, not its hash
	waits  bool     // for the writes before it in a pipeline
}

// Call returns a call of the script. In a pipeline it needs at least one key.
func (s *Script) Call(keys []string, args ...any) Call {
	return Call{script: s, safety: s.safety, keys: keys, args: args}
}

// withSource returns a call that never needs a second round trip to load its script.
func (c Call) withSource() Call {
	c.source = true
	return c
}

// Command returns a call of a command whose first argument is its only key.
func Command(safety Safety, name, key string, args ...any) Call {
	return Call{safety: safety, keys: []string{key}, args: slices.Concat([]any{name, key}, args)}
}

// words returns a new slice each time, since a hook may write to it.
func (c Call) words(withSource bool) []any {
	if c.script == nil {
		return slices.Clone(c.args)
	}
	words := append(make([]any, 0, 3+len(c.keys)+len(c.args)), "evalsha", c.script.assemble().hash, len(c.keys))
	if withSource || c.source {
		words[0], words[1] = "eval", c.script.assemble().source
	}
	for _, key := range c.keys {
		words = append(words, key)
	}
	return append(words, c.args...)
}

// large reports whether the call's payloads have over [LargePayload] bytes in all.
func (c Call) large() bool {
	size := 0
	for _, arg := range c.args {
		text, _ := arg.(string)
		bytes, _ := arg.([]byte)
		size += len(text) + len(bytes)
	}
	return size > LargePayload
}

type processor interface {
	Process(context.Context, redis.Cmder) error
}

// command builds what go-redis sends. The tripwire is nil if it would not matter.
func (c Call) command(ctx context.Context, withSource bool) (*redis.Cmd, *tripwire) {
	words := c.words(withSource)
	if c.safety == Repeatable {
		return redis.NewCmd(ctx, words...), nil
	}
	at := len(words) - 1
	if len(c.args) == 0 {
		at = 1 // the script itself, as a key must stay a string for hooks and routing
	}
	wire := setTripwire(&words[at])
	return redis.NewCmd(ctx, words...), wire
}

// send runs the call, and loads its script if the server does not have it.
func (c Call) send(ctx context.Context, rdb processor) (Reply, error) {
	cmd, wire := c.command(ctx, c.large()) // the source costs less than sending that twice
	err := process(ctx, rdb, cmd)
	if c.script != nil && redis.HasErrorPrefix(err, "NOSCRIPT") {
		cmd, wire = c.command(ctx, true)
		err = process(ctx, rdb, cmd)
	}
	if err != nil {
		return Reply{}, wire.explain(err)
	}
	// An item that has been taken must reach its caller, whatever list it came from.
	if len(c.keys) > 0 && c.safety != Consuming {
		at := 1
		if c.script != nil {
			at = 3
		}
		if sent, _ := cmd.Args()[at].(string); sent != c.keys[0] && sent != "" {
			return Reply{}, rewrittenKey(c.keys[0], sent)
		}
	}
	return Reply{cmd.Val()}, nil
}

// sendOnce turns off go-redis's retries, which would run a command again after
// a lost reply and report success.
type sendOnce struct{ redis.Cmder }

func (sendOnce) NoRetry() bool { return true }

// process waits for a command's result. A nil reply is no error.
func process(ctx context.Context, rdb processor, cmd redis.Cmder) error {
	err := rdb.Process(ctx, sendOnce{cmd})
	if err == nil {
		err = cmd.Err() // an asynchronous client has only queued the command so far
	}
	if errors.Is(err, redis.Nil) {
		return nil
	}
	// An AutoPipeliner follows a redirection, and keeps it as the error if the second
	// reply is lost.
	if _, batches := rdb.(*redis.AutoPipeliner); batches && redirected(err) {
		return errors.New("no reply after " + err.Error())
	}
	return err
}
