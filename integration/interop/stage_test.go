//go:build integration

// Package interop_test shares queues with real Redisson.
package interop_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

// Whether a side moves due items.
const (
	moving = true
	still  = false
)

// payloads returns values that stress the entry's length field and the codec.
func payloads() []string {
	return []string{"", "x", "订单四十二", "🙂", "\x08\x00\x00\x00\x00\x00\x00\x00\x00", strings.Repeat("mega", 1<<18)}
}

// stage is one test's queue, on a server and a JVM that other tests may share.
type stage struct {
	*testing.T
	ctx       context.Context
	name      string
	redis     *redis.Client
	peer      *javapeer.Peer
	client    *rdelay.Client
	movedByGo atomic.Int64
	warnings  atomic.Int64 // logged by client
}

func newStage(t *testing.T, server *redisserver.Server, peer *javapeer.Peer) *stage {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := &stage{T: t, ctx: ctx, name: t.Name(), redis: server.Client(), peer: peer}
	logger := slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s.client = rdelay.NewClient(s.redis, rdelay.WithObserver(s), rdelay.WithLogger(logger))
	t.Cleanup(func() { s.client.Close() })
	return s
}

// Write takes one line of the client's log.
func (s *stage) Write(line []byte) (int, error) {
	s.warnings.Add(1)
	return s.Output().Write(line)
}

func (s *stage) Observe(event rdelay.Event) {
	if transfer, ok := event.(rdelay.TransferEvent); ok {
		s.movedByGo.Add(int64(transfer.Moved))
	}
}

func (s *stage) openJava(transfers bool) *javapeer.Queue {
	if transfers {
		return s.peer.Open(s, s.name)
	}
	return s.peer.Open(s, s.name, javapeer.WithoutTransfer())
}

// openIdleJava returns once Java has transferred, so that only a message wakes it.
//
// Java may handle two due times out of order, and keeps a timer for one of them.
// So after a distant item, offer only what is due at once and needs no timer.
func (s *stage) openIdleJava() *javapeer.Queue {
	java := s.openJava(moving)
	java.Offer("warm-up", 20*time.Millisecond)
	java.Take()
	return java
}

// openGo turns the safety poll off, so that a missed message fails the test.
func (s *stage) openGo(transfers bool) goQueue {
	option := delayed.WithoutTransfer()
	if transfers {
		option = delayed.WithPollInterval(time.Hour)
	}
	return goQueue{te.Must(delayed.Open(s.ctx, s.client, s.name, compat.String(), option)), s.ctx}
}

// wantNoKeys checks that nothing is left in any of the queue's keys.
func (s *stage) wantNoKeys() {
	s.Helper()
	keys := compat.KeysOf(s.name)
	te.Equal(s, "keys left", te.Must(s.redis.Exists(s.ctx, keys.Ready, keys.Timeout, keys.Order).Result()), 0)
}

// side is a queue as either language sees it.
type side interface {
	Offer(value string, delay time.Duration)
	Take() string
	Size() int
	ReadAll() []string
	Contains(value string) bool
	Remove(value string) bool
	Peek() (string, bool)
	Poll() (string, bool)
}

// goQueue gives a Go queue the methods of a Java one.
type goQueue struct {
	q   *delayed.Queue[string]
	ctx context.Context
}

func (g goQueue) Offer(value string, delay time.Duration) { te.Must(g.q.Offer(g.ctx, value, delay)) }
func (g goQueue) Take() string                            { return te.Must(g.q.Take(g.ctx)) }
func (g goQueue) Size() int                               { return te.Must(g.q.Len(g.ctx)) }
func (g goQueue) Contains(value string) bool              { return te.Must(g.q.Contains(g.ctx, value)) }
func (g goQueue) Remove(value string) bool                { return te.Must(g.q.Remove(g.ctx, value)) }
func (g goQueue) Peek() (string, bool)                    { return valueOf(g.q.PeekPending(g.ctx)) }
func (g goQueue) Poll() (string, bool)                    { return valueOf(g.q.PopPending(g.ctx)) }

func (g goQueue) ReadAll() []string {
	var values []string
	for _, item := range g.items() {
		values = append(values, item.Value)
	}
	return values
}

func (g goQueue) items() []delayed.Item[string] {
	var items []delayed.Item[string]
	for item, err := range g.q.Pending(g.ctx) {
		items = append(items, te.Must(item, err))
	}
	return items
}

func valueOf(item delayed.Item[string], ok bool, err error) (string, bool) {
	return item.Value, te.Must(ok, err)
}

func takeN(from side, n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = from.Take()
	}
	return values
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }
