// Package protocol is what a test and the first release's peer say to each other, by
// net/rpc on the peer's standard input and output.
package protocol

import (
	"io"
	"time"
)

// Request has the arguments of every method; each reads those that it needs.
type Request struct {
	Queue   string
	Flag    bool
	Text    string
	Count   int
	Timeout time.Duration
	Offers  []Offer
	Worker  Worker
}

// Offer is one offer. It has no key if Key is empty.
type Offer struct {
	Value   string
	Delay   time.Duration
	Key     string
	Replace bool
}

// Worker configures worker.Run. A zero field keeps the default.
//
// The value's beginning decides what the handler does: "fail" fails every attempt,
// "flaky" fails the first, "bury" is NoRetry, "hang" waits for its context to end, and
// "undecodable" is refused by the codec. Any other value succeeds.
type Worker struct {
	Concurrency, MaxAttempts, UndecodableReturns int
	Lease, Backoff                               time.Duration
}

// Attempt is one call of the handler.
type Attempt struct {
	ID, Value string
	Number    int
	Succeeded bool
}

// Consumption is what a worker with no-op handlers got through.
type Consumption struct {
	Payloads [][]byte
	Elapsed  time.Duration
}

// Pipe is a connection made of two streams.
type Pipe struct {
	io.Reader
	io.WriteCloser
}
