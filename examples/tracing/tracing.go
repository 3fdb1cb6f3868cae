// Package tracing is an example of OpenTelemetry spans for offers and handlers.
//
// rdelay wraps nothing around a payload, since Java must be able to take it. So the trace
// context travels in a field of your own type.
package tracing

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/delayed"
)

// Carrier holds a W3C trace context. Embed it in a payload.
type Carrier struct {
	Trace propagation.MapCarrier `json:"trace,omitempty"`
}

func (c Carrier) traceContext() propagation.MapCarrier { return c.Trace }

// Offer is [delayed.Queue.Offer] within a span. value builds the payload around that
// span's Carrier.
func Offer[T any](ctx context.Context, tracer trace.Tracer, queue *delayed.Queue[T], value func(Carrier) T, delay time.Duration, options ...delayed.OfferOption) (delayed.ID, error) {
	ctx, span := tracer.Start(ctx, "send "+queue.Name(), trace.WithSpanKind(trace.SpanKindProducer), describe(queue.Name(), "send"))
	defer span.End()
	carrier := Carrier{Trace: propagation.MapCarrier{}}
	propagation.TraceContext{}.Inject(ctx, carrier.Trace)
	id, err := queue.Offer(ctx, value(carrier), delay, options...)
	recordFailure(span, err)
	return id, err
}

// Middleware gives each attempt a span, which links to the offer's if the payload embeds a
// [Carrier]. The span starts a trace of its own: as a child, it would stretch the request's
// trace over the whole delay.
func Middleware(tracer trace.Tracer) worker.Middleware {
	return func(next worker.Handler[any]) worker.Handler[any] {
		return func(ctx context.Context, m worker.Message[any]) (err error) {
			ctx, span := tracer.Start(ctx, "process "+m.Queue, trace.WithNewRoot(), trace.WithSpanKind(trace.SpanKindConsumer),
				trace.WithLinks(linksOf(m.Value)...), describe(m.Queue, "process"),
				trace.WithAttributes(attribute.String("messaging.message.id", m.ID), attribute.Int("rdelay.attempt", m.Attempt)))
			defer span.End()

			err = errPanicked // unless next returns
			defer func() {
				if errors.Is(err, worker.ErrSnoozed) {
					span.AddEvent("snoozed")
				} else {
					recordFailure(span, err)
				}
			}()
			return next(ctx, m)
		}
	}
}

var errPanicked = errors.New("the handler panicked")

func linksOf(value any) []trace.Link {
	payload, ok := value.(interface{ traceContext() propagation.MapCarrier })
	if !ok {
		return nil
	}
	offer := trace.LinkFromContext(propagation.TraceContext{}.Extract(context.Background(), payload.traceContext()))
	if !offer.SpanContext.IsValid() {
		return nil
	}
	return []trace.Link{offer}
}

func describe(queue, operation string) trace.SpanStartOption {
	return trace.WithAttributes(
		attribute.String("messaging.system", "rdelay"),
		attribute.String("messaging.destination.name", queue),
		attribute.String("messaging.operation.type", operation))
}

func recordFailure(span trace.Span, err error) {
	if err != nil {
		span.RecordError(err)
		span.SetStatus(codes.Error, err.Error())
	}
}
