package store

import (
	"context"

	"github.com/rdelay/rdelay/internal/link"
)

var sampleScript = link.NewScript("sample", link.Repeatable)

// SampleSize bounds what is read of the ready items, and again of the pending ones.
type SampleSize struct {
	Payloads int
	Bytes    int // passed only to get three payloads, or by one read of a few
	Largest  int // a larger payload is left out
}

// The sizes for checking a known codec, for writing an item like the others, and for
// generating a codec.
var (
	SmallSample  = SampleSize{Payloads: 8, Bytes: 64 << 10, Largest: 256 << 10}
	MediumSample = SampleSize{Payloads: 48, Bytes: 256 << 10, Largest: 16 << 20}
	LargeSample  = SampleSize{Payloads: 500, Bytes: 1 << 20, Largest: 16 << 20}
)

// Sample returns different payloads from all over the ready and the pending items. It
// moves nothing.
func (q *Queue) Sample(ctx context.Context, size SampleSize) ([][]byte, error) {
	results := q.link.Borrowed.Pipeline(ctx, q.sampleCalls(size))
	for _, result := range results {
		if result.Err != nil {
			return nil, result.Err
		}
	}
	var payloads [][]byte
	for _, sampled := range sampleOf(results) {
		payloads = append(payloads, sampled.Payload)
	}
	return payloads, nil
}

// sampleCalls have one key each, since a slot's migration would refuse the two together.
func (q *Queue) sampleCalls(size SampleSize) []link.Call {
	return []link.Call{
		sampleScript.Call([]string{q.Keys.Ready}, "list", size.Payloads, size.Bytes, size.Largest),
		sampleScript.Call([]string{q.Keys.Timeout}, "set", size.Payloads, size.Bytes, size.Largest),
	}
}

// Sampled is a payload of a sample.
type Sampled struct {
	Payload []byte
	Items   int // about how many of the queue's it stands for
}

func sampleOf(results []link.Result) (sample []Sampled) {
	for _, result := range results {
		sample = append(sample, link.Map(result.Reply, func(pair link.Reply) Sampled {
			return Sampled{Payload: pair.At(0).Bytes(), Items: pair.At(1).Int()}
		})...)
	}
	return sample
}
