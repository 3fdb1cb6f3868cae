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
	return sampleOf(results), nil
}

// sampleCalls have one key each, since a slot's migration would refuse the two together.
func (q *Queue) sampleCalls(size SampleSize) []link.Call {
	return []link.Call{
		sampleScript.Call([]string{q.Keys.Ready}, "list", size.Payloads, size.Bytes, size.Largest).WithSource(),
		sampleScript.Call([]string{q.Keys.Timeout}, "set", size.Payloads, size.Bytes, size.Largest).WithSource(),
	}
}

func sampleOf(results []link.Result) (payloads [][]byte) {
	for _, result := range results {
		payloads = append(payloads, link.Map(result.Reply, link.Reply.Bytes)...)
	}
	return payloads
}
