// Package record keeps the records of a client's queues up to date, in the background,
// so that no offer, take or transfer waits for that or fails with it.
//
// A queue gets a note when it first has work, about once a second while ready items
// wait, and otherwise once an hour.
package record

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	renewal       = time.Hour
	notesPerRound = 50
	// restPerNote keeps notes to a few percent of Redis's time when very many queues have a backlog.
	restPerNote = 10 * time.Millisecond
	// closeTimeout is how long a client's Close waits for its last notes.
	closeTimeout = 2 * time.Second
)

// Keeper sends the notes of one client's queues. It has a goroutine only while some are wanted.
type Keeper struct {
	ctx     context.Context
	stop    context.CancelFunc
	sending sync.WaitGroup
	closing context.Context // ends the rests
	hurry   context.CancelFunc

	mu      sync.Mutex // guards what follows, and every Queue's state
	queues  map[*Queue]bool
	wanted  []*Queue
	running bool
	closed  bool
	renew   *time.Timer
}

// NewKeeper returns a Keeper that must be closed.
func NewKeeper() *Keeper {
	k := &Keeper{queues: map[*Queue]bool{}}
	k.ctx, k.stop = context.WithCancel(context.Background())
	k.closing, k.hurry = context.WithCancel(k.ctx)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.renew = time.AfterFunc(renewal, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		for q := range k.queues {
			k.want(q)
		}
		if !k.closed {
			k.renew.Reset(renewal)
		}
	})
	return k
}

// Close sends the notes that are still wanted, unless Redis is slow to take them.
func (k *Keeper) Close() {
	k.mu.Lock()
	for q := range k.queues {
		k.release(q)
	}
	k.closed = true
	k.renew.Stop()
	k.mu.Unlock()
	k.hurry()

	sent := make(chan struct{})
	go func() {
		k.sending.Wait()
		close(sent)
	}()
	select {
	case <-sent:
	case <-time.After(closeTimeout):
	}
	k.stop()
}

// Wait returns once a closed Keeper's last call has. Closing the link ends that call.
func (k *Keeper) Wait() { k.sending.Wait() }

// release forgets a queue, after a last note if its record is behind.
func (k *Keeper) release(q *Queue) {
	if k.queues[q] && q.behind() {
		k.want(q)
	}
	delete(k.queues, q)
}

func (k *Keeper) want(q *Queue) {
	if q.wanted || k.closed {
		return
	}
	q.wanted, k.wanted = true, append(k.wanted, q)
	if !k.running {
		k.running = true
		k.sending.Go(k.send)
	}
}

func (k *Keeper) send() {
	for {
		queues, notes := k.next()
		if len(queues) == 0 {
			return
		}
		for i, noted := range store.NoteAll(k.ctx, notes) {
			queues[i].noted(notes[i], noted)
		}
		backoff.Sleep(k.closing, time.Duration(len(notes))*restPerNote)
	}
}

// next takes the queues that have waited longest.
func (k *Keeper) next() (queues []*Queue, notes []store.Note) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ctx.Err() == nil {
		queues = slices.Clone(k.wanted[:min(len(k.wanted), notesPerRound)])
	}
	k.wanted, k.running = slices.Delete(k.wanted, 0, len(queues)), len(queues) > 0
	for _, q := range queues {
		notes = append(notes, q.takeNote())
	}
	return queues, notes
}
