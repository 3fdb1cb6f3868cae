//go:build integration

package classes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/integration/classes/testdata/go/after"
	"github.com/rdelay/rdelay/integration/classes/testdata/go/before"
	"github.com/rdelay/rdelay/integration/classes/testdata/go/writesnew"
	"github.com/rdelay/rdelay/integration/classes/testdata/go/writesold"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// deployment is one queue, with both releases of the Java app at hand.
type deployment struct {
	*testing.T
	ctx              context.Context //nolint:containedctx // it lives as long as the test
	server           *redisserver.Server
	oldJava, newJava peer
	codec, queue     string
	offered          []string // as the new Order's toString has them
}

const batch = 12

// These follow docs/changing-a-class.md.
func TestChangingAClass(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	oldJava := start(t, javapeer.Redisson3_52, "v1", javapeer.WithArgs(server.Addr()))
	newJava := start(t, javapeer.Redisson3_52, "v2", javapeer.WithArgs(server.Addr()))
	for codec := range codecsFor[string]() {
		for name, steps := range map[string]func(*deployment){
			"Go consumes, and deploys first":   goConsumesAndDeploysFirst,
			"Go consumes, and deploys second":  goConsumesAndDeploysSecond,
			"Java consumes, and deploys first": func(d *deployment) { javaConsumes(d, true) },
			"Java consumes, and deploys last":  func(d *deployment) { javaConsumes(d, false) },
			"Go removes either version":        goRemovesEitherVersion,
		} {
			t.Run(codec+"/"+name, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
				defer cancel()
				steps(&deployment{T: t, ctx: ctx, server: server, oldJava: oldJava, newJava: newJava, codec: codec, queue: t.Name()})
			})
		}
	}
}

// deploy starts a Go process, and returns its queue and how to stop it.
func deploy[T any](d *deployment, name string, options ...rdelay.Option) (q *delayed.Queue[T], stop func(), err error) {
	client := rdelay.NewClient(d.server.Client(), options...)
	stop = func() { client.Close() }
	d.Cleanup(stop)
	q, err = delayed.Open(d.ctx, client, name, codecsFor[T]()[d.codec])
	return q, stop, err
}

func mustDeploy[T any](d *deployment, name string) (*delayed.Queue[T], func()) {
	d.Helper()
	q, stop, err := deploy[T](d, name)
	te.OK(d.T, err)
	return q, stop
}

func (d *deployment) isKryo() bool { return d.codec == "Kryo5Codec" || d.codec == "references" }

// next returns the number of another order, and notes what its consumer must see.
func (d *deployment) next(hasRetries bool) (id int64, retries int32) {
	if id = int64(len(d.offered) + 1); hasRetries {
		retries = int32(id % 4)
	}
	d.offered = append(d.offered, fmt.Sprintf("%d sku-%[1]d PAID 3 %d", id, retries))
	return id, retries
}

func (d *deployment) javaOffers(java peer, delay time.Duration) {
	for range batch {
		id, _ := d.next(java == d.newJava)
		java.ask(d.T, "offer", d.codec, d.queue, fmt.Sprint(id), fmt.Sprint(delay.Milliseconds()))
	}
}

func (d *deployment) expect(taken []string) {
	d.Helper()
	te.Equal(d.T, "the orders", slices.Sorted(slices.Values(taken)), slices.Sorted(slices.Values(d.offered)))
}

// oldGoTakes runs the old worker for a few orders, and so leaves its layout on record.
func (d *deployment) oldGoTakes() (taken []string) {
	q, stop := mustDeploy[before.Order](d, d.queue)
	defer stop()
	for range batch / 3 {
		o := te.Must(q.Take(d.ctx))
		taken = append(taken, fmt.Sprintf("%d %s %s %d 0", *o.ID, *o.SKU, o.Status, o.Items[0].Count))
	}
	return taken
}

func (d *deployment) newGoTakesTheRest(q *delayed.Queue[writesnew.Order], taken []string) {
	for len(taken) < len(d.offered) {
		o := te.Must(q.Take(d.ctx))
		taken = append(taken, fmt.Sprintf("%d %s %s %d %d", *o.ID, *o.SKU, o.Status, o.Items[0].Count, o.Retries))
	}
	d.expect(taken)
}

func goConsumesAndDeploysFirst(d *deployment) {
	d.javaOffers(d.oldJava, time.Millisecond)
	taken := d.oldGoTakes()
	q, stop := mustDeploy[writesnew.Order](d, d.queue)
	d.javaOffers(d.newJava, time.Millisecond)
	d.javaOffers(d.oldJava, time.Millisecond) // the rollout is not over
	d.newGoTakesTheRest(q, taken)
	stop()

	// An empty queue does not show that the old Java has gone, so somebody has to say so.
	if d.isKryo() {
		_, _, err := deploy[after.Order](d, d.queue)
		te.Fails(d.T, err, rdelay.ErrWrongCodec, "has changed", "WithoutCodecCheck")
		_, stop, err = deploy[after.Order](d, d.queue, rdelay.WithoutCodecCheck())
		te.OK(d.T, err)
		stop()
	}
	last, _ := mustDeploy[after.Order](d, d.queue)
	d.newJava.ask(d.T, "offer", d.codec, d.queue, "3", "1")
	te.Equal(d.T, "retries", te.Must(last.Take(d.ctx)).Retries, 3)
}

func goConsumesAndDeploysSecond(d *deployment) {
	d.javaOffers(d.oldJava, time.Millisecond)
	taken := d.oldGoTakes()
	d.javaOffers(d.newJava, time.Millisecond)
	if _, _, err := deploy[after.Order](d, d.queue); d.isKryo() {
		te.Fails(d.T, err, rdelay.ErrWrongCodec, "has changed", "gen --previous")
	} else if err != nil && !errors.Is(err, rdelay.ErrWrongCodec) { // the sample decides, and no old payload decodes
		d.Fatal(err)
	}
	q, _ := mustDeploy[writesnew.Order](d, d.queue)
	d.newGoTakesTheRest(q, taken)
}

func newOrder(id int64, retries int32) writesnew.Order {
	return writesnew.Order{ID: &id, SKU: new("sku-" + strconv.FormatInt(id, 10)), Status: "PAID", Items: []*writesnew.Item{{Count: 3}}, Retries: retries}
}

// javaConsumes has the new release of Java take from another queue, to which Go forwards.
func javaConsumes(d *deployment, javaFirst bool) {
	var taken []string
	second := d.queue + "-v2"
	old, stop := mustDeploy[writesold.Order](d, d.queue)
	for range 2 * batch {
		id, _ := d.next(false)
		order := writesold.Order{ID: &id, SKU: new(fmt.Sprint("sku-", id)), Status: "PAID", Items: []*writesold.Item{{Count: 3}}, Retries: 9}
		te.Must(old.Offer(d.ctx, order, time.Millisecond))
	}
	oldJavaTakes := func() {
		for range batch {
			taken = append(taken, d.oldJava.ask(d.T, "take", d.codec, d.queue)+" 0")
		}
	}
	if javaFirst {
		oldJavaTakes() // its last ones, before the new release replaces it
	}
	stop()

	from, _ := mustDeploy[writesnew.Order](d, d.queue)
	to, _ := mustDeploy[writesnew.Order](d, second)
	for range batch {
		te.Must(to.Offer(d.ctx, newOrder(d.next(true)), time.Millisecond))
	}
	if !javaFirst {
		oldJavaTakes() // it is still running
	}
	forwarding, stopForwarding := context.WithCancel(d.ctx)
	forwarded := make(chan error)
	go func() {
		forwarded <- worker.Run(forwarding, from.Ready(), func(ctx context.Context, m worker.Message[writesnew.Order]) error {
			return to.Ready().Put(ctx, m.Value)
		})
	}()
	defer func() { stopForwarding(); <-forwarded }()
	for len(taken) < len(d.offered) {
		taken = append(taken, d.newJava.ask(d.T, "take", d.codec, second))
	}
	d.expect(taken)
}

func goRemovesEitherVersion(d *deployment) {
	d.javaOffers(d.oldJava, time.Hour)
	d.javaOffers(d.newJava, time.Hour)
	q, _ := mustDeploy[writesnew.Order](d, d.queue)
	te.Equal(d.T, "removed an old order", te.Must(q.Remove(d.ctx, newOrder(2, 0))), true)
	te.Equal(d.T, "removed a new order", te.Must(q.Remove(d.ctx, newOrder(batch+2, 2))), true)
	te.Equal(d.T, "removed one that differs", te.Must(q.Remove(d.ctx, newOrder(3, 1))), false)
	te.Equal(d.T, "pending", te.Must(q.Len(d.ctx)), 2*batch-2)
}
