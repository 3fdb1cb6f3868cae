package tracing_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	"github.com/rdelay/rdelay/examples/tracing"
)

type Order struct {
	tracing.Carrier
	ID string `json:"id"`
}

func order(c tracing.Carrier) Order { return Order{c, "order-42"} }

type shop struct {
	server *delayedtest.Server
	orders *delayed.Queue[Order]
	tracer trace.Tracer
	spans  *tracetest.SpanRecorder
}

func newShop(t *testing.T, handler worker.Handler[Order]) shop {
	s := shop{server: delayedtest.NewServer(t), spans: tracetest.NewSpanRecorder()}
	s.orders = delayedtest.Open(s.server, "orders", compat.JSON[Order]())
	s.tracer = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(s.spans)).Tracer("shop")
	done := make(chan error)
	go func() {
		done <- worker.Run(t.Context(), s.orders.Ready(), handler, worker.WithMiddleware(tracing.Middleware(s.tracer)))
	}()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s shop) expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, span := range s.spans.Ended() {
		attributes := attribute.NewSet(span.Attributes()...)
		attempt, _ := attributes.Value("rdelay.attempt")
		got = append(got, fmt.Sprintf("%s, attempt %d, %d links, %q", span.Name(), attempt.AsInt64(), len(span.Links()), span.Status().Description))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got the spans\n%q, want\n%q", got, want)
	}
}

func TestEachAttemptLinksToTheOffer(t *testing.T) {
	results := []func() error{
		func() error { return errors.New("the database is down") },
		func() error { return worker.Snooze(time.Minute) },
		func() error { panic("a bug") },
		func() error { return nil },
	}
	inHandler := make(chan trace.SpanContext, len(results))
	s := newShop(t, func(ctx context.Context, _ worker.Message[Order]) error {
		inHandler <- trace.SpanContextFromContext(ctx)
		return results[len(inHandler)-1]()
	})

	ctx, request := s.tracer.Start(t.Context(), "place the order")
	defer request.End()
	if _, err := tracing.Offer(ctx, s.tracer, s.orders, order, 30*time.Minute); err != nil {
		t.Fatal(err)
	}
	for range results {
		s.server.Advance(30 * time.Minute)
		s.server.WaitIdle("orders")
	}
	s.expect(t,
		`send orders, attempt 0, 0 links, ""`,
		`process orders, attempt 1, 1 links, "the database is down"`,
		`process orders, attempt 2, 1 links, ""`,
		`process orders, attempt 2, 1 links, "the handler panicked"`,
		`process orders, attempt 3, 1 links, ""`)

	if events := s.spans.Ended()[2].Events(); len(events) != 1 || events[0].Name != "snoozed" {
		t.Errorf("the snoozed attempt has the events %v", events)
	}
	offer := s.spans.Ended()[0]
	if !offer.Parent().Equal(request.SpanContext()) {
		t.Error("the offer's span is not a child of the request's")
	}
	for _, attempt := range s.spans.Ended()[1:] {
		if !attempt.Links()[0].SpanContext.Equal(offer.SpanContext().WithRemote(true)) || attempt.Parent().IsValid() {
			t.Errorf("an attempt has the parent %v and links to %v, want only a link to the offer", attempt.Parent(), attempt.Links()[0])
		}
		if !(<-inHandler).Equal(attempt.SpanContext()) {
			t.Error("the handler's context lacks the attempt's span")
		}
	}
}

func TestAPayloadWithNoTraceGetsASpanWithNoLink(t *testing.T) {
	s := newShop(t, func(context.Context, worker.Message[Order]) error { return nil })
	if err := s.orders.Ready().Put(t.Context(), Order{ID: "from Java"}); err != nil {
		t.Fatal(err)
	}
	s.server.WaitIdle("orders")
	s.expect(t, `process orders, attempt 1, 0 links, ""`)
}

func TestARefusedOfferIsMarked(t *testing.T) {
	s := newShop(t, func(context.Context, worker.Message[Order]) error { return nil })
	_, err := tracing.Offer(t.Context(), s.tracer, s.orders, order, -time.Second)
	if !errors.Is(err, rdelay.ErrInvalid) {
		t.Fatalf("got %v, want ErrInvalid", err)
	}
	s.expect(t, fmt.Sprintf("send orders, attempt 0, 0 links, %q", err))
}
