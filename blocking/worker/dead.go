package worker

import (
	"context"
	"iter"
	"time"

	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/store"
)

// DeadLetter is an item that workers gave up on. It stays in Redis until it is
// sent back or purged.
type DeadLetter struct {
	ID        string // its [Message]'s
	Payload   []byte // as offered; it may be what the codec could not read
	Attempts  int
	LastError string // its text, up to 4 KiB
	Time      time.Time
}

// DeadLetters iterates over the queue's dead letters, oldest first, reading a page
// at a time. An error is the last thing that it yields.
func DeadLetters[T any](ctx context.Context, queue *blocking.Queue[T]) iter.Seq2[DeadLetter, error] {
	return func(yield func(DeadLetter, error) bool) {
		_, err := onStore("list dead letters", queue, func(s *store.Queue) (struct{}, error) {
			for page, err := range s.Walk(ctx, store.StateDead) {
				if err != nil {
					return struct{}{}, err
				}
				for _, item := range page {
					if !yield(DeadLetter{ID: item.ID, Payload: item.Payload, Attempts: item.Failures, LastError: item.LastError, Time: item.Member.Score.Time()}, nil) {
						return struct{}{}, nil
					}
				}
			}
			return struct{}{}, nil
		})
		if err != nil {
			yield(DeadLetter{}, err)
		}
	}
}

// SendBack moves the named dead letters to the ready list's tail, where they start
// afresh. It returns how many it found, also on an error.
func SendBack[T any](ctx context.Context, queue *blocking.Queue[T], ids ...string) (int, error) {
	return onStore("send back", queue, func(s *store.Queue) (int, error) {
		return s.RemoveHeld(ctx, s.Keys.Dead(), store.Requeue, ids)
	})
}

// SendBackAll is [SendBack] for every dead letter that there is when it starts.
func SendBackAll[T any](ctx context.Context, queue *blocking.Queue[T]) (int, error) {
	return onStore("send back", queue, func(s *store.Queue) (int, error) {
		return s.RemoveHeldUpToNow(ctx, s.Keys.Dead(), store.Requeue)
	})
}

// Purge deletes the named dead letters. It returns how many it found, also on an error.
func Purge[T any](ctx context.Context, queue *blocking.Queue[T], ids ...string) (int, error) {
	return onStore("purge", queue, func(s *store.Queue) (int, error) {
		return s.RemoveHeld(ctx, s.Keys.Dead(), store.Delete, ids)
	})
}

// PurgeAll is [Purge] for every dead letter that there is when it starts.
func PurgeAll[T any](ctx context.Context, queue *blocking.Queue[T]) (int, error) {
	return onStore("purge", queue, func(s *store.Queue) (int, error) {
		return s.RemoveHeldUpToNow(ctx, s.Keys.Dead(), store.Delete)
	})
}
