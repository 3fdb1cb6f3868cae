package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

const (
	openOrders = 500_000
	day        = 24 * time.Hour
)

// orders is the README's job: keyed orders are cancelled at random among all that are
// pending.
type orders struct {
	pending int
	mixed   bool // delays are spread over a day, and some orders fall due
	noList  bool
	tied    bool // orders were offered at full speed, so that a hundred share each due time
	padding int  // bytes before each payload
	clients int  // beside the first

	perSecond int // with a goroutine for each request, and a new offer for each cancel; or else
	callers   int // each only cancels, at full speed, until half of the orders are gone

	settle, window time.Duration
}

func (o orders) delays() (least, most time.Duration) {
	if o.mixed {
		return time.Second, day
	}
	return distant, distant
}

func (o orders) pay(ctx context.Context, t *trial) error {
	o.pending, o.settle, o.window = t.shrink.count(o.pending), t.shrink.time(o.settle), t.shrink.time(o.window)
	if err := o.load(ctx, t); err != nil {
		return err
	}
	var (
		result         payments
		settled, ended usage
	)
	t.weighGo = true
	err := t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		var sampler errgroup.Group
		sampler.Go(func() (err error) {
			time.Sleep(o.settle)
			settled, err = t.usage(ctx)
			return err
		})
		var errPay, errEnded error
		if t.who == bullMQ {
			result, errPay = t.session.(*bullSession).pay(o)
		} else {
			result, errPay = o.payInGo(ctx, t)
		}
		errSettled := sampler.Wait()
		ended, errEnded = t.usage(ctx)
		return errors.Join(errPay, errSettled, errEnded)
	})
	if err != nil {
		return err
	}
	t.issued, t.gone = t.issued+result.offered, result.cancelled
	t.readings[redisCPU] = ended.cpuSince(settled)
	o.record(t.readings, result)

	err = t.scanReady(ctx, func(it item) bool {
		result.tooLate = slices.DeleteFunc(result.tooLate, func(serial int) bool { return serial == it.serial })
		return true
	})
	if err == nil && len(result.tooLate) > 0 {
		return fmt.Errorf("the cancel of order %d reported false, though it never fell due", result.tooLate[0])
	}
	return err
}

func (o orders) record(r readings, result payments) {
	split := func(all []response) (settling, settled []time.Duration) {
		for _, one := range all {
			if one.start < o.settle {
				settling = append(settling, one.took)
			} else {
				settled = append(settled, one.took)
			}
		}
		return settling, settled
	}
	settling, cancels := split(result.cancels)
	_, offers := split(result.offers)
	r[cancelRate] = perSecond(len(result.cancels), result.elapsed)
	if len(cancels) > 0 {
		r.setPercentiles(cancels, exact)
	}
	if len(offers) > 0 {
		r[offerP99] = millis(percentile(offers, 99))
	}
	if len(settling) > 0 {
		r[settlingWorst] = millis(slices.Max(settling))
	}
}

func (o orders) payload(it item) []byte { return append(make([]byte, o.padding), it.payload()...) }

// load stores the pending orders.
func (o orders) load(ctx context.Context, t *trial) error {
	if t.who == bullMQ {
		t.issued = o.pending
		_, err := t.session.(*bullSession).ask(o.request("load"))
		return err
	}
	if o.noList {
		if err := t.dropOrderList(ctx); err != nil {
			return err
		}
	}
	queue, err := delayed.Open(ctx, t.rdelay().client, queueName, compat.Bytes(), delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	defer queue.Close()
	interval := time.Second / 2000
	if o.tied {
		interval = time.Second / 100_000
	}
	// Nothing falls due while it is being loaded.
	now := time.Now().Add(time.Duration(o.pending) * 20 * time.Microsecond)
	for t.issued < o.pending && err == nil {
		requests := make([]delayed.OfferRequest[[]byte], min(page, o.pending-t.issued))
		for i := range requests {
			due := t.began.Add(distant - time.Duration(o.pending-t.issued)*interval)
			if o.mixed {
				due = now.Add(t.between(o.delays()))
			}
			it := t.next(due)
			requests[i] = delayed.OfferRequest[[]byte]{Value: o.payload(it), At: due, Options: []delayed.OfferOption{delayed.WithKey(it.key())}}
		}
		_, err = queue.OfferBatch(ctx, requests)
	}
	return err
}

func (t *trial) dropOrderList(ctx context.Context) error {
	queue, err := admin.Open(t.rdelay().client, queueName)
	if err != nil {
		return err
	}
	t.noList = true
	return queue.SetOrderList(ctx, false)
}

// queues returns the queue as each client has opened it.
func (o orders) queues(ctx context.Context, t *trial) ([]*delayed.Queue[[]byte], error) {
	queues := []*delayed.Queue[[]byte]{t.rdelay().queue}
	for range o.clients {
		queue, err := delayed.Open(ctx, t.newClient(t.server.Client()), queueName, compat.Bytes())
		if err != nil {
			return nil, err
		}
		queues = append(queues, queue)
	}
	return queues, nil
}
