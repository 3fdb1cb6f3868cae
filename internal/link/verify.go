package link

import (
	"context"
	"fmt"

	"github.com/rdelay/rdelay/internal/fault"
)

var verifyScript = NewScript("verify", Repeatable)

// Verify fails if the server is too old, or if the user's client rewrites keys. It asks
// Redis about the given list until that has passed once, and costs nothing after.
func (l *Link) Verify(ctx context.Context, list string) error {
	if l.verified.Load() {
		return nil
	}
	reply, err := l.Borrowed.Run(ctx, verifyScript, []string{list})
	switch key, failure := reply.At(0).Text(), reply.At(1).Text(); {
	case Refused(err):
		// A user who may run no script can still put and take, and doctor tells the rest.
	case err != nil:
		return err
	case key != list:
		return rewrittenKey(list, key)
	case LacksCommand(failure):
		return fmt.Errorf("%w: the server has no LPOS command, and rdelay needs Redis 6.0.6 or later", fault.ErrInvalid)
	}
	l.verified.Store(true)
	return nil
}

func rewrittenKey(key, sent string) error {
	return fmt.Errorf("%w: a hook on the Redis client turned the key %.100q into %.100q, which transfer, takes and Java would never find; "+
		"give rdelay a client without that hook, and put any prefix in the queue's name", fault.ErrInvalid, key, sent)
}
