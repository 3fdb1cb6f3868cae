package admin

import (
	"context"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
)

// Offer stores a payload as a pending item, as [delayed.Queue.Offer] does, and returns
// its ID. It starts no transfer.
func (q *Queue) Offer(ctx context.Context, payload []byte, when When, options ...delayed.OfferOption) (delayed.ID, error) {
	queue, err := delayed.Open(ctx, q.client, q.Name(), compat.Bytes(), delayed.WithoutTransfer())
	if err != nil {
		return delayed.ID{}, err
	}
	defer queue.Close()
	defer q.core.NoteChange(ctx, store.Server) // a tool shows the queue next, and cannot wait for the background
	if when.base == fromTime {
		return queue.OfferAt(ctx, payload, when.at, options...)
	}
	return queue.Offer(ctx, payload, when.shift, options...)
}
