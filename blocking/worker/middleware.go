package worker

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/internal/fault"
)

// Middleware wraps a handler of any payload type, for tracing, logging and the like.
// It is called when a queue is added, and its result for each attempt.
//
// The message's Value is the decoded payload. A middleware may pass on another context,
// or another value of the same type, and its result is the attempt's. It runs within the
// timeout, and does not see payloads that the codec cannot read.
//
// With [HandleBatch] it runs once for each batch. Value is then the []Message[T], Attempt is
// the highest among them, and ID and Key are empty. next returns nil if every item succeeded.
type Middleware func(next Handler[any]) Handler[any]

// WithMiddleware wraps handlers. The first given is outermost, and a group's is
// outside a queue's own.
func WithMiddleware(middleware ...Middleware) Option {
	return option{"WithMiddleware", anywhere, func(c *config) error {
		if slices.ContainsFunc(middleware, func(m Middleware) bool { return m == nil }) {
			return fault.Invalid("WithMiddleware was given nil")
		}
		c.middleware = append(c.middleware, middleware...)
		return nil
	}}
}

func wrap[T any](handler Handler[T], middleware []Middleware) (Handler[T], error) {
	if handler == nil {
		return nil, fault.Invalid("the handler is nil")
	}
	if len(middleware) == 0 {
		return handler, nil
	}
	chain := func(ctx context.Context, m Message[any]) error {
		value, ok := m.Value.(T)
		if t := reflect.TypeFor[T](); !ok && (m.Value != nil || t.Kind() != reflect.Interface) {
			return fmt.Errorf("a middleware passed on a %T, and the handler takes a %v", m.Value, t)
		}
		return handler(ctx, withValue(m, value))
	}
	for _, m := range slices.Backward(middleware) {
		if chain = m(chain); chain == nil {
			return nil, fault.Invalid("a middleware returned a nil handler")
		}
	}
	return func(ctx context.Context, m Message[T]) error { return chain(ctx, withValue[T, any](m, m.Value)) }, nil
}

func withValue[From, To any](m Message[From], value To) Message[To] {
	return Message[To]{ID: m.ID, Value: value, Attempt: m.Attempt, Queue: m.Queue, Key: m.Key}
}
