package frontend

import (
	"cmp"
	"context"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// QueueEncoder writes what a person types in the format that a queue's record and
// items prove, and refuses what contradicts it.
type QueueEncoder struct {
	format.Encoder

	// Example is an item of the queue that is not null, or nil if it has none.
	Example []byte
}

// NewQueueEncoder reads a queue's format. An encoder that is not package jar's is
// told nothing of it, but its payloads are checked.
func NewQueueEncoder(ctx context.Context, client *rdelay.Client, name string, encoder compat.Encoder) (*QueueEncoder, error) {
	core, err := handle.Attach(client, name)
	if err != nil {
		return nil, err
	}
	recorded, recordErr := core.Store.Format(ctx)
	sample, sampleErr := core.Store.Sample(ctx, store.MediumSample)
	// A user who may only write can still offer, with a codec of their choice.
	if err := cmp.Or(recordErr, sampleErr); err != nil && !link.Denied(err) {
		return nil, core.Fail("read the format", err)
	}
	e := &QueueEncoder{}
	if prover, ok := encoder.(format.Prover); ok {
		e.Encoder = prover.ForQueue(format.Parse(recorded), sample)
	} else {
		e.Encoder = checked{jar.NewEncoder(nil).(format.Prover).ForQueue(format.Parse(recorded), sample), encoder}
	}
	for _, payload := range sample {
		if e.Example == nil && !compat.IsNull(payload) && e.Check(payload) == nil {
			e.Example = payload
		}
	}
	return e, nil
}

// checked has a user's own encoder write the payloads.
type checked struct {
	format.Encoder

	own compat.Encoder
}

func (c checked) Encode(codec, class, text string) ([]byte, error) {
	proposed, _ := c.Proposal()
	if codec = cmp.Or(codec, proposed); codec == "" {
		return nil, format.ErrUnknown
	}
	payload, err := c.own.Encode(codec, class, text)
	if err != nil {
		return nil, err
	}
	return payload, c.Check(payload)
}
