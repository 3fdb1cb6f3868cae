package rdelay_test

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

func TestUnusableClientsAreRefusedAtOpen(t *testing.T) {
	e := te.New(t)
	ring := redis.NewRing(&redis.RingOptions{Addrs: map[string]string{"only": e.Redis.Options().Addr}})
	defer ring.Close()
	for phrase, client := range map[string]*rdelay.Client{
		"redis.Ring is not supported": rdelay.NewClient(ring),
		"Redis client is nil":         rdelay.NewClient(nil),
		"bytes, not 0":                rdelay.NewClient(e.Redis, rdelay.WithMaxPayload(0)),
		"bytes, not 1073741824":       rdelay.NewClient(e.Redis, rdelay.WithMaxPayload(1<<30)),
		"from rdelay.NewClient":       {},
	} {
		te.Fails(t, te.ErrOf(delayed.Open(e.Ctx, client, "orders", compat.String())), rdelay.ErrInvalid, phrase)
		te.OK(t, client.Close())
	}
}

func TestOpenPassesOnRedissRefusal(t *testing.T) {
	e := te.New(t)
	rdb := e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, Username: "nobody", Password: "secret"})
	err := te.ErrOf(delayed.Open(e.Ctx, e.NewClient(rdb), "orders", compat.String()))
	if _, ok := errors.AsType[redis.Error](err); !ok || strings.Contains(err.Error(), "secret") {
		t.Errorf("got the error %v, want Redis's refusal without the password", err)
	}
}

func TestErrorsNameTheQueueAndTheCause(t *testing.T) {
	var err error = &rdelay.Error{Op: "take", Queue: "a\n\x1b[2J", Err: &rdelay.DecodeError{Payload: []byte("xy"), Err: io.ErrUnexpectedEOF}}
	te.Equal(t, "text", err.Error(), `rdelay: queue "a\n\x1b[2J": take: cannot decode a payload of 2 bytes: unexpected EOF`)
	te.Fails(t, err, io.ErrUnexpectedEOF)
}

type countingObserver struct{ events atomic.Int64 }

func (o *countingObserver) Observe(rdelay.Event) { o.events.Add(1) }

func TestEveryObserverIsTold(t *testing.T) {
	var first, second countingObserver
	e := te.New(t, rdelay.WithObserver(&first), rdelay.WithObserver(nil), rdelay.WithObserver(&second))
	te.Must(delayed.Open(e.Ctx, e.Client, "orders", compat.String(), delayed.WithoutTransfer()))
	te.Equal(t, "events", []int64{first.events.Load(), second.events.Load()}, []int64{1, 1})
}
