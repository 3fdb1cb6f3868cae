package worker

import (
	"context"
	"errors"
	"fmt"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/runner"
	"github.com/rdelay/rdelay/internal/session"
)

// HandlePattern consumes every delayed queue whose name matches a pattern. A list that
// has no other key of a queue, and whose channel is silent, is left alone; see [WithPlainLists].
//
// The pattern is a Redis glob such as "tenant:*". A star matches any bytes, "?" any one
// byte, and "[a-c]" or "[^a-c]" a set of ASCII characters. A backslash makes the next byte
// literal. It has at most 8 stars, and must not start with a wildcard. It can be added
// while the group runs.
//
// While the group runs, it finds each matching queue that has work, moves its due items,
// and handles them as [Handle] would. The options apply to each queue by itself, and
// [Message.Queue] tells them apart. A queue that has been empty for a minute is let go,
// with an [rdelay.ReleaseEvent], until it has work again. One with a repeat is kept.
//
// An offer's queue is found at once, by PSUBSCRIBE. SCAN finds the queues that were there
// before, and those that are pushed to directly: within 5 s if the server has up to
// 50,000 keys, and later if it has more. If an ACL denies either command, that is logged.
//
// A queue that the group was given by Handle, on the same client, is left out of every
// pattern, and stays out of those that were there when it was closed. Its transfer is then
// up to you. Of two patterns, the one that was added first takes a queue. Keys that start
// with "redisson_" or "rdelay:" are never taken. A queue that cannot be opened is logged
// and tried again, while the others go on.
//
// The names "shop" and "{shop}" share every key but the ready list. A queue is served
// under the name that Redis shows, and otherwise under the one that fits the pattern's
// start. The start "{" fits every name, so it serves only the former and logs the rest.
func HandlePattern[T any](group *Group, client *rdelay.Client, pattern string, codec compat.Codec[T], handler Handler[T], options ...Option) error {
	p := &patternWorker[T]{group: group, client: client, codec: codec, handler: handler}
	err := p.configure(pattern, options)
	if err == nil {
		err = p.start()
	}
	if err != nil {
		return fmt.Errorf("rdelay: handle pattern %.100q: %w", pattern, err)
	}
	return nil
}

// patternWorker serves the queues that one pattern finds.
type patternWorker[T any] struct {
	group   *Group
	client  *rdelay.Client
	codec   compat.Codec[T]
	handler Handler[T]

	session *session.Session
	glob    *finder.Pattern
	config  config
}

// configure refuses now whatever would fail for each queue later.
func (p *patternWorker[T]) configure(pattern string, options []Option) (err error) {
	if p.config, err = p.group.configFor(inPattern, options); err != nil {
		return err
	}
	if p.session, err = handle.SessionOf(p.client); err != nil {
		return err
	}
	if p.glob, err = finder.Parse(pattern); err != nil {
		return err
	}
	if p.glob.PlainLists = p.config.pattern.plainLists; !p.glob.Anchored() {
		return fault.Invalid("a worker's pattern must not start with a wildcard, since one codec and handler cannot suit every queue")
	}
	if _, err := wrap(p.handler, p.config.middleware); err != nil {
		return err
	}
	return errors.Join(handle.CheckCodec(p.codec), p.setKeyFunc(new(handle.Queue[T])))
}

func (p *patternWorker[T]) setKeyFunc(h *handle.Queue[T]) error {
	if p.config.pattern.keyFunc == nil {
		return nil
	}
	return h.SetKeyFunc(p.config.pattern.keyFunc)
}

func (p *patternWorker[T]) start() (err error) {
	release, err := p.group.runner.HoldRates(p.session, p.config.Rates)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	wants, err := p.group.owners.addPattern(p.session, selector{p.glob, p.config.pattern.filter})
	if err != nil {
		return err
	}
	return p.group.runner.Go(p.session, func(ctx context.Context) {
		finder.Run(ctx, finder.Config{Session: p.session, Pattern: p.glob, IdleTime: p.config.pattern.idleTime, Wants: wants, Serve: p.serve})
	})
}

func (p *patternWorker[T]) serve(ctx context.Context, name string, touch func()) (stop func(), err error) {
	h, err := handle.OpenDelayed(ctx, p.client, name, p.codec)
	if err != nil {
		return nil, err
	}
	if err := p.work(h, touch); err != nil {
		h.Scope.Close()
		if errors.Is(err, runner.ErrHandled) {
			return nil, nil
		}
		return nil, err
	}
	return func() {
		h.Scope.Close()
		// After Handle has taken the queue over, its metrics are still in use.
		if ctx.Err() == nil && !p.group.owners.isHandled(p.session, name) {
			h.Observe(rdelay.ReleaseEvent{Queue: name})
		}
	}, nil
}

// work handles and transfers a queue's items until its scope closes.
func (p *patternWorker[T]) work(h *handle.Queue[T], touch func()) error {
	if err := p.setKeyFunc(h); err != nil {
		return err
	}
	// A queue whose items are handled as they come looks empty, but is in use.
	handler := func(ctx context.Context, m Message[T]) error {
		touch()
		return p.handler(ctx, m)
	}
	if err := add(p.group, h, handler, p.config, true); err != nil {
		return err
	}
	return h.StartTransfer(p.config.pattern.transfer)
}
