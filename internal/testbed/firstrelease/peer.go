//go:build unix

package firstrelease

import (
	"errors"
	"net/rpc"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/firstrelease/protocol"
)

type (
	// Offer tells the peer to offer an item.
	Offer = protocol.Offer
	// Worker tells the peer how to run a worker.
	Worker = protocol.Worker
	// Attempt is what the peer's worker reports.
	Attempt = protocol.Attempt
)

// Peer is a process with one client of the first release, which can open many queues of
// strings. Its log goes to standard error.
type Peer struct {
	rpc  *rpc.Client
	kill func()
}

// Start starts a peer on one server, or on the Cluster of several, and kills it on cleanup.
func Start(tb TB, addrs ...string) *Peer {
	tb.Helper()
	cmd := exec.Command(program(tb, "peer"), addrs...)
	cmd.Stderr = os.Stderr
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		tb.Fatalf("firstrelease: start the peer: %v", err)
	}
	p := &Peer{rpc.NewClient(protocol.Pipe{Reader: out, WriteCloser: in}), sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })}
	tb.Cleanup(p.Kill)
	return p
}

// Kill ends the peer as kill -9 does, and waits until it is gone.
func (p *Peer) Kill() { p.kill() }

// Queue is a delayed queue in the peer. An error fails the test that opened it. Calls may
// run side by side.
type Queue struct {
	tb   TB
	peer *Peer
	name string
}

// Open opens the named queue, in place of an earlier one of that name.
func (p *Peer) Open(tb TB, name string, transfer bool) *Queue {
	tb.Helper()
	q := &Queue{tb, p, name}
	call[bool](q, "Open", protocol.Request{Flag: transfer})
	return q
}

func call[R any](q *Queue, method string, request protocol.Request) (reply R) {
	q.tb.Helper()
	request.Queue = q.name
	if err := q.peer.rpc.Call("Peer."+method, request, &reply); err != nil {
		q.tb.Fatalf("firstrelease: %s on %q: %v", method, q.name, err)
	}
	return reply
}

// Close stops the queue's transfer, and drains its workers.
func (q *Queue) Close() { call[bool](q, "Close", protocol.Request{}) }

// Offer stores a batch, and returns the text of each ID.
func (q *Queue) Offer(offers ...Offer) []string {
	return call[[]string](q, "Offer", protocol.Request{Offers: offers})
}

// Cancel cancels by the text of an ID.
func (q *Queue) Cancel(id string) bool { return call[bool](q, "Cancel", protocol.Request{Text: id}) }

// CancelKey cancels by key.
func (q *Queue) CancelKey(key string) bool {
	return call[bool](q, "CancelKey", protocol.Request{Text: key})
}

// Take reports false if no item comes within the timeout.
func (q *Queue) Take(timeout time.Duration) (string, bool) {
	if values := call[[]string](q, "Take", protocol.Request{Timeout: timeout}); len(values) > 0 {
		return values[0], true
	}
	return "", false
}

// Moved returns how many items the peer has transferred.
func (q *Queue) Moved() int { return call[int](q, "Moved", protocol.Request{}) }

// SortStep runs one step of a sort, and may start one. It returns "copying", "sorted",
// "aborted", or "idle" if there is none.
func (q *Queue) SortStep(mayStart bool) string {
	return call[string](q, "SortStep", protocol.Request{Flag: mayStart})
}

// Work starts a worker, which runs until the queue is closed.
func (q *Queue) Work(w Worker) { call[bool](q, "Work", protocol.Request{Worker: w}) }

// Attempts returns every call of the workers' handler so far.
func (q *Queue) Attempts() []Attempt { return call[[]Attempt](q, "Attempts", protocol.Request{}) }

// Consume times worker.Run with no-op handlers and no other option, from its start until
// it has acknowledged this many items.
func (q *Queue) Consume(handlers, items int) protocol.Consumption {
	return call[protocol.Consumption](q, "Consume", protocol.Request{Count: items, Worker: Worker{Concurrency: handlers}})
}
