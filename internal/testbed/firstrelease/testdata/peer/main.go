// Command peer serves package firstrelease, and is built within the first release's source.
package main

import (
	"context"
	"errors"
	"log"
	"net/rpc"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/testbed/firstrelease/protocol"
)

func main() {
	peer := &Peer{queues: map[string]*queue{}}
	peer.client = rdelay.NewClient(redis.NewUniversalClient(&redis.UniversalOptions{Addrs: os.Args[1:]}), rdelay.WithObserver(observer{peer}))
	if err := rpc.Register(peer); err != nil {
		log.Fatal(err)
	}
	rpc.ServeConn(protocol.Pipe{Reader: os.Stdin, WriteCloser: os.Stdout})
}

var ctx = context.Background()

type Peer struct {
	client *rdelay.Client
	mu     sync.Mutex
	queues map[string]*queue
}

type queue struct {
	*delayed.Queue[string]
	moved    int
	attempts []protocol.Attempt
}

type observer struct{ *Peer }

func (o observer) Observe(event rdelay.Event) {
	if transfer, ok := event.(rdelay.TransferEvent); ok {
		o.with(transfer.Queue, func(q *queue) { q.moved += transfer.Moved })
	}
}

func (p *Peer) with(name string, use func(*queue)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.queues[name] == nil {
		p.queues[name] = &queue{}
	}
	use(p.queues[name])
}

func (p *Peer) queue(r protocol.Request) (opened *delayed.Queue[string]) {
	p.with(r.Queue, func(q *queue) { opened = q.Queue })
	return opened
}

type pickyCodec struct{}

func (pickyCodec) Encode(value string) ([]byte, error) { return []byte(value), nil }

func (pickyCodec) Decode(payload []byte) (string, error) {
	if strings.HasPrefix(string(payload), "undecodable") {
		return "", errors.New("the payload says so")
	}
	return string(payload), nil
}

func (p *Peer) Open(r protocol.Request, _ *bool) error {
	var options []delayed.Option
	if !r.Flag {
		options = append(options, delayed.WithoutTransfer())
	}
	opened, err := delayed.Open[string](ctx, p.client, r.Queue, pickyCodec{}, options...)
	p.with(r.Queue, func(q *queue) { q.Queue = opened })
	return err
}

func (p *Peer) Close(r protocol.Request, _ *bool) error { return p.queue(r).Close() }

func (p *Peer) Offer(r protocol.Request, ids *[]string) error {
	requests := make([]delayed.OfferRequest[string], len(r.Offers))
	for i, offer := range r.Offers {
		requests[i] = delayed.OfferRequest[string]{Value: offer.Value, Delay: offer.Delay}
		if offer.Key != "" {
			requests[i].Options = append(requests[i].Options, delayed.WithKey(offer.Key))
		}
		if offer.Replace {
			requests[i].Options = append(requests[i].Options, delayed.WithReplace())
		}
	}
	results, err := p.queue(r).OfferBatch(ctx, requests)
	for _, result := range results {
		*ids, err = append(*ids, result.ID.String()), errors.Join(err, result.Err)
	}
	return err
}

func (p *Peer) Cancel(r protocol.Request, found *bool) error {
	id, err := delayed.ParseID(r.Text)
	if err == nil {
		*found, err = p.queue(r).Cancel(ctx, id)
	}
	return err
}

func (p *Peer) CancelKey(r protocol.Request, found *bool) (err error) {
	*found, err = p.queue(r).CancelKey(ctx, r.Text)
	return err
}

func (p *Peer) Take(r protocol.Request, values *[]string) error {
	brief, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	value, err := p.queue(r).Take(brief)
	if err == nil {
		*values = []string{value}
	} else if brief.Err() == nil {
		return err
	}
	return nil
}

func (p *Peer) Moved(r protocol.Request, moved *int) error {
	p.with(r.Queue, func(q *queue) { *moved = q.moved })
	return nil
}

func (p *Peer) SortStep(r protocol.Request, state *string) error {
	core, err := handle.Attach(p.client, r.Queue)
	if err != nil {
		return err
	}
	reached, err := core.Store.Sort(ctx, r.Flag)
	*state = string(reached)
	return err
}

func (p *Peer) Work(r protocol.Request, _ *bool) error {
	w := r.Worker
	options := []worker.Option{worker.WithConcurrency(max(w.Concurrency, 1)), worker.WithUndecodableReturns(w.UndecodableReturns)}
	if w.MaxAttempts > 0 {
		options = append(options, worker.WithMaxAttempts(w.MaxAttempts))
	}
	if w.Lease > 0 {
		options = append(options, worker.WithLease(w.Lease))
	}
	if w.Backoff > 0 {
		options = append(options, worker.WithBackoff(w.Backoff, w.Backoff))
	}
	handler := func(ctx context.Context, m worker.Message[string]) (err error) {
		is := func(prefix string) bool { return strings.HasPrefix(m.Value, prefix) }
		switch {
		case is("fail"), is("hang"), is("flaky") && m.Attempt == 1:
			err = errors.New("it failed in the first release")
		case is("bury"):
			err = worker.NoRetry(errors.New("the first release buried it"))
		}
		p.with(r.Queue, func(q *queue) {
			q.attempts = append(q.attempts, protocol.Attempt{ID: m.ID, Value: m.Value, Number: m.Attempt, Succeeded: err == nil})
		})
		if is("hang") {
			<-ctx.Done()
		}
		return err
	}
	ready := p.queue(r).Ready()
	go func() {
		if err := worker.Run(ctx, ready, handler, options...); !errors.Is(err, rdelay.ErrClosed) {
			log.Fatal(err)
		}
	}()
	return nil
}

func (p *Peer) Attempts(r protocol.Request, attempts *[]protocol.Attempt) error {
	p.with(r.Queue, func(q *queue) { *attempts = q.attempts })
	return nil
}

func (p *Peer) Consume(r protocol.Request, done *protocol.Consumption) error {
	opened, err := delayed.Open(ctx, p.client, r.Queue, compat.Bytes(), delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	defer opened.Close()
	running, stop := context.WithCancel(ctx)
	defer stop()
	var mu sync.Mutex
	began := time.Now()
	err = worker.Run(running, opened.Ready(), func(_ context.Context, m worker.Message[[]byte]) error {
		mu.Lock()
		defer mu.Unlock()
		if done.Payloads = append(done.Payloads, m.Value); len(done.Payloads) == r.Count {
			stop()
		}
		return nil
	}, worker.WithConcurrency(r.Worker.Concurrency))
	done.Elapsed = time.Since(began)
	return err
}
