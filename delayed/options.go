package delayed

import (
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/transfer"
)

// Option configures a queue in [Open].
type Option interface{ apply(*config) error }

type option func(*config) error

func (o option) apply(c *config) error { return o(c) }

type config struct {
	noTransfer bool
	transfer   transfer.Options
	durability link.Durability
	keyFunc    any // a func(T) string, since Option has no type parameter
}

func newConfig(options []Option) (config, error) {
	c := config{transfer: transfer.Options{PollInterval: transfer.DefaultPollInterval}}
	for _, option := range options {
		if err := option.apply(&c); err != nil {
			return c, err
		}
	}
	if c.durability.NoReplicas && c.durability.Replicas > 0 {
		return c, fault.Invalid("WithReplicaAck and WithoutReplicaAck contradict each other")
	}
	return c, nil
}

// WithKeyFunc gives every pending item the key that keyOf returns for its value, whoever
// offered it. Offers get theirs as with [WithKey]. The items of Java, and of Go processes
// without the function, are read and indexed in the background, and before any call by key.
// So [Queue.CancelKey] finds every item that was pending when it was called. The first
// process to open a queue reads all of it, and calls by key wait for that.
//
// Java refuses no duplicates, so several items can hold one key. While the codec cannot read
// some pending item, a call that does not find its key fails with a [*rdelay.DecodeError].
//
// A worker on [Queue.Ready] uses the function too, so the key stays taken while its item
// waits for a retry or a snooze, and CancelKey reaches the item there. The key is free while
// the item is ready or in a handler, so a handler can offer its own successor.
//
// keyOf must be safe for concurrent use, and give equal values equal keys in every process.
// If it panics, or returns a key that WithKey would refuse, an offer fails with
// [rdelay.ErrInvalid], and another's item has no key. Open fails if T is not the queue's type.
func WithKeyFunc[T any](keyOf func(T) string) Option {
	return option(func(c *config) error {
		if keyOf == nil {
			return fault.Invalid("WithKeyFunc needs a function, not nil")
		}
		c.keyFunc = keyOf
		return nil
	})
}

// WithoutTransfer leaves the moving of due items to other processes. If none
// does it, nothing becomes ready.
func WithoutTransfer() Option {
	return option(func(c *config) error {
		c.noTransfer = true
		return nil
	})
}

// WithPollInterval sets how often transfer runs when nothing wakes it, which is
// the most that a lost message can delay an item. The default is one second, and
// the least is 10 ms.
func WithPollInterval(interval time.Duration) Option {
	return option(func(c *config) error {
		if interval < transfer.MinPollInterval {
			return fault.Invalid("WithPollInterval needs at least %v, not %v", transfer.MinPollInterval, interval)
		}
		c.transfer.PollInterval = interval
		return nil
	})
}

// WithoutSorting forbids this process to sort the order list, which it otherwise
// does when over 10,000 items are pending out of due order. Java's peek, poll and
// readAll then always see offer order, if every Go process that transfers has this
// option. The price is a scan of the list for each item that is transferred or cancelled
// far from its ends, unless the queue has one fixed delay.
func WithoutSorting() Option {
	return option(func(c *config) error {
		c.transfer.KeepOrder = true
		return nil
	})
}

// WithoutReplicaAck makes offers, cancels and reschedules return as soon as the master has
// them. That saves a round trip to the replica, and lets a failover undo them.
//
// Without this option they wait for a replica, where the master has one. If that is
// silent for 3 s and the master has not changed, they return nil, and stop waiting until
// it answers again. If the master has changed, the error is [rdelay.ErrOutcomeUnknown].
func WithoutReplicaAck() Option {
	return option(func(c *config) error {
		c.durability.NoReplicas = true
		return nil
	})
}

// WithReplicaAck makes each offer, cancel and reschedule wait until that many replicas have
// it (WAIT), and never do without them. If they do not answer within the timeout, the
// change is made on the master, and the error is [rdelay.ErrNotDurable].
func WithReplicaAck(replicas int, timeout time.Duration) Option {
	return option(func(c *config) error {
		if replicas < 1 || timeout <= 0 {
			return fault.Invalid("WithReplicaAck needs at least one replica and a positive timeout, not %d and %v", replicas, timeout)
		}
		c.durability.Replicas, c.durability.Timeout = replicas, max(c.durability.Timeout, timeout)
		return nil
	})
}

// WithDiskAck makes each offer, cancel and reschedule wait until the master has synced it to its
// append-only file (WAITAOF, from Redis 7.2). If it does not within the timeout,
// the error is [rdelay.ErrNotDurable]. Together with [WithReplicaAck], those
// replicas must sync it too, and the longer timeout applies.
func WithDiskAck(timeout time.Duration) Option {
	return option(func(c *config) error {
		if timeout <= 0 {
			return fault.Invalid("WithDiskAck needs a positive timeout, not %v", timeout)
		}
		c.durability.Disk, c.durability.Timeout = true, max(c.durability.Timeout, timeout)
		return nil
	})
}
