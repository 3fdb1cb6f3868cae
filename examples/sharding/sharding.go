// Package sharding is a recipe for a queue that outgrows one master of a Redis Cluster:
// spread it by key over several queues, and consume them with one group.
package sharding

import (
	"context"
	"fmt"
	"hash/crc32"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

// count must not change while items are pending, or their keys lead to other queues.
const count = 16

// Shards are the queues NAME:0 to NAME:15, which Redis spreads over its masters.
type Shards[T any] [count]*delayed.Queue[T]

// Open opens every shard. They close with the client.
func Open[T any](ctx context.Context, client *rdelay.Client, name string, codec compat.Codec[T], options ...delayed.Option) (*Shards[T], error) {
	var shards Shards[T]
	for i := range shards {
		var err error
		if shards[i], err = delayed.Open(ctx, client, fmt.Sprintf("%s:%d", name, i), codec, options...); err != nil {
			return nil, err
		}
	}
	return &shards, nil
}

// For returns the queue in which to offer, find and cancel the item with this key. Java
// gets the same number from java.util.zip.CRC32 on the key's UTF-8 bytes.
func (s *Shards[T]) For(key string) *delayed.Queue[T] {
	return s[crc32.ChecksumIEEE([]byte(key))%count]
}

// Handle adds every shard to a group.
func (s *Shards[T]) Handle(group *worker.Group, handler worker.Handler[T], options ...worker.Option) error {
	for _, shard := range s {
		if err := worker.Handle(group, shard.Ready(), handler, options...); err != nil {
			return err
		}
	}
	return nil
}
