package link

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
)

// Durability says who must confirm a write. The zero value asks nobody.
type Durability struct {
	Replicas int
	Disk     bool // on the master and on those replicas
	Timeout  time.Duration
}

// waitSlice keeps each wait well inside any sensible read timeout.
const waitSlice = 500 * time.Millisecond

// AttemptDurably is Attempt, and waits for the writes to be confirmed. If only
// that fails, it returns the reply together with ErrNotDurable.
func (p *Pool) AttemptDurably(ctx context.Context, d Durability, script *Script, keys []string, args ...any) (reply Reply, err error) {
	var unconfirmed error
	err = p.try(ctx, script.safety, func(ctx context.Context, rdb redis.UniversalClient) error {
		return onOneConnection(ctx, rdb, keys[0], func(conn processor) (err error) {
			if reply, err = script.Call(keys, args...).send(ctx, conn); err == nil {
				unconfirmed = d.await(ctx, conn)
			}
			return err
		})
	})
	if unconfirmed != nil {
		return reply, fmt.Errorf("%w: %w", fault.ErrNotDurable, unconfirmed)
	}
	return reply, err
}

// CheckDurability fails if the key's master refuses the command that d needs.
func (p *Pool) CheckDurability(ctx context.Context, d Durability, key string) error {
	d.Replicas = 0
	return p.retry(ctx, Repeatable, func(ctx context.Context, rdb redis.UniversalClient) error {
		return onOneConnection(ctx, rdb, key, func(conn processor) error {
			_, _, err := d.ask(ctx, conn, time.Millisecond)
			return err
		})
	})
}

// onOneConnection pins a connection to the key's master, since WAIT speaks only
// for the writes of its own connection.
func onOneConnection(ctx context.Context, rdb redis.UniversalClient, key string, use func(processor) error) error {
	var used bool
	var useErr error
	watchErr := rdb.Watch(ctx, func(tx *redis.Tx) error {
		used, useErr = true, use(tx)
		return nil // an error would make a Cluster client call this again
	}, key)
	if !used {
		return unsentError{watchErr}
	}
	return useErr
}

func (d Durability) await(ctx context.Context, conn processor) error {
	deadline := time.Now().Add(d.Timeout)
	for {
		onDisk, replicas, err := d.ask(ctx, conn, min(time.Until(deadline), waitSlice))
		switch {
		case err != nil:
			return err
		case onDisk && replicas >= d.Replicas:
			return nil
		case time.Now().Before(deadline):
		case !onDisk:
			return fmt.Errorf("the master did not sync to disk within %v", d.Timeout)
		default:
			return fmt.Errorf("%d of %d replicas confirmed within %v", replicas, d.Replicas, d.Timeout)
		}
	}
}

func (d Durability) ask(ctx context.Context, conn processor, wait time.Duration) (onDisk bool, replicas int, err error) {
	millis := max(wait.Milliseconds(), 1) // 0 would wait for ever
	if !d.Disk {
		reply, err := Call{args: []any{"wait", d.Replicas, millis}}.send(ctx, conn)
		return true, reply.Int(), err
	}
	reply, err := Call{args: []any{"waitaof", 1, d.Replicas, millis}}.send(ctx, conn)
	return reply.At(0).Bool(), reply.At(1).Int(), err
}
