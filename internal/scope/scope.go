// Package scope ties goroutines to the lifetime of a client or a queue.
package scope

import (
	"context"
	"sync"

	"github.com/rdelay/rdelay/internal/fault"
)

// Scope is a context and the work that Close must wait for.
type Scope struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	parent *Scope
	mu     *sync.Mutex // shared by a whole tree; orders Enter before or after Close
	work   sync.WaitGroup
}

// New returns an open scope.
func New() *Scope {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Scope{ctx: ctx, cancel: cancel, mu: new(sync.Mutex)}
}

// Child returns a scope that also closes when s does.
func (s *Scope) Child() *Scope {
	ctx, cancel := context.WithCancelCause(s.ctx)
	return &Scope{ctx: ctx, cancel: cancel, parent: s, mu: s.mu}
}

// Context ends when the scope closes, with the cause ErrClosed.
func (s *Scope) Context() context.Context { return s.ctx }

// Err returns ErrClosed once the scope has begun to close.
func (s *Scope) Err() error {
	if s.ctx.Err() != nil {
		return fault.ErrClosed
	}
	return nil
}

// Bind returns a context that ends with ctx or with the scope.
func (s *Scope) Bind(ctx context.Context) (context.Context, context.CancelFunc) {
	bound, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.ctx, func() { cancel(fault.ErrClosed) })
	return bound, func() {
		stop()
		cancel(nil)
	}
}

// Enter makes Close wait for a call to Leave. It fails on a closed scope.
func (s *Scope) Enter() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.Err(); err != nil {
		return err
	}
	for ; s != nil; s = s.parent {
		s.work.Add(1)
	}
	return nil
}

// Leave ends what a successful Enter began.
func (s *Scope) Leave() {
	for ; s != nil; s = s.parent {
		s.work.Done()
	}
}

// Go runs task in a goroutine that Close waits for. It fails on a closed scope.
func (s *Scope) Go(task func(context.Context)) error {
	if err := s.Enter(); err != nil {
		return err
	}
	go func() {
		defer s.Leave()
		task(s.ctx)
	}()
	return nil
}

// Close ends the context and waits for all work, in child scopes too.
func (s *Scope) Close() {
	s.mu.Lock()
	s.cancel(fault.ErrClosed)
	s.mu.Unlock()
	s.work.Wait()
}
