package delayed_test

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// storePayloads adds bytes to a queue, as pending items that fall due in order and as ready ones.
func storePayloads(e *te.Env, name string, pending, ready []string) {
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.Bytes(), delayed.WithoutTransfer()))
	defer q.Close()
	for i, payload := range pending {
		te.Must(q.Offer(e.Ctx, []byte(payload), time.Hour+time.Duration(i)*time.Minute))
	}
	for _, payload := range ready {
		te.Must(e.Redis.RPush(e.Ctx, name, payload).Result())
	}
}

func TestOpenReportsAnotherCodecsItems(t *testing.T) {
	const own, foreign = `"order-42"`, "\x03order-4\xb2"
	nulls := slices.Repeat([]string{"null"}, 50)
	for name, c := range map[string]struct {
		pending, ready []string
		reported       bool
	}{
		"empty":           {},
		"its own":         {pending: []string{own, "null"}, ready: []string{own}},
		"another type":    {pending: []string{`{"@class":"a.B"}`}},
		"unknown bytes":   {ready: []string{"\xff\xfe"}},
		"too large":       {ready: []string{"\x03" + strings.Repeat("a", 40_000) + "\xe1"}},
		"pending":         {pending: []string{foreign}, reported: true},
		"ready":           {ready: []string{foreign}, reported: true},
		"among its own":   {pending: []string{own, foreign}, reported: true},
		"behind nulls":    {pending: append(slices.Clone(nulls), foreign), reported: true},
		"ready, and null": {ready: append(slices.Clone(nulls), foreign), reported: true},
	} {
		t.Run(name, func(t *testing.T) {
			e := te.New(t)
			storePayloads(e, "orders", c.pending, c.ready)
			te.Must(delayed.Open(e.Ctx, e.Client, "orders", jackson.New[string]()))
			log := e.Log()
			te.Equal(t, "a warning that names both", strings.Contains(log, "WARN") && strings.Contains(log, "jackson") && strings.Contains(log, "Kryo5Codec"), c.reported)

			strict := e.NewClient(e.Redis, rdelay.WithStrictCodec())
			if _, err := delayed.Open(e.Ctx, strict, "orders", jackson.New[string]()); c.reported {
				te.Fails(t, err, rdelay.ErrWrongCodec, "jackson", "Kryo5Codec")
			} else {
				te.OK(t, err)
			}
			_, err := blocking.Open(e.Ctx, strict, "orders", jackson.New[string]())
			te.Equal(t, "the ready list alone is refused", err != nil, c.reported && c.ready != nil)
			te.Must(delayed.Open(e.Ctx, strict, "orders", compat.Bytes()))
		})
	}
}

// tripCounter counts the round trips of a Redis client.
type tripCounter struct{ trips atomic.Int32 }

func (*tripCounter) DialHook(next redis.DialHook) redis.DialHook { return next }

func (c *tripCounter) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		c.trips.Add(1)
		return next(ctx, cmd)
	}
}

func (c *tripCounter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		c.trips.Add(1)
		return next(ctx, cmds)
	}
}

func TestTheCheckOfTheCodecCostsNoRoundTrip(t *testing.T) {
	e := te.New(t)
	storePayloads(e, "orders", []string{"bare text"}, nil)
	te.OK(t, e.Redis.ScriptFlush(e.Ctx).Err())
	var counter tripCounter
	e.Redis.AddHook(&counter)
	te.Must(delayed.Open(e.Ctx, e.Client, "orders", kryo.New[string](), delayed.WithoutTransfer()))
	te.Equal(t, "round trips", counter.trips.Load(), 1)
	e.AwaitLog("StringCodec")
}

func TestRemoveAndContainsLookInsideCompression(t *testing.T) {
	// An LZ4 block of literals alone, which Go's compressor would not write for these values.
	stored := func(value string) string {
		return "\x00\x00\x00" + string([]byte{byte(len(value)), 0xf0, byte(len(value) - 15)}) + value
	}
	value := func(i int) string { return strings.Repeat("a", 60) + strconv.Itoa(i) }
	payloads := []string{"not compressed"}
	for i := range 600 { // more than a page
		payloads = append(payloads, stored(value(i)))
	}
	payloads = append(payloads, stored(value(599)))
	codec := compress.LZ4(compat.String())
	if string(te.Must(codec.Encode(value(599)))) == stored(value(599)) {
		t.Fatal("Go writes the same bytes")
	}
	e := te.New(t)
	storePayloads(e, "orders", payloads, payloads)
	q := te.Must(delayed.Open(e.Ctx, e.Client, "orders", codec))

	for name, queue := range map[string]interface {
		Contains(context.Context, string) (bool, error)
		Remove(context.Context, string) (bool, error)
		Len(context.Context) (int, error)
	}{"pending": q, "ready": q.Ready()} {
		te.Equal(t, name+": contains what was never offered", te.Must(queue.Contains(e.Ctx, value(600))), false)
		for _, want := range []bool{true, true, false} {
			te.Equal(t, name+": contains", te.Must(queue.Contains(e.Ctx, value(599))), want)
			te.Equal(t, name+": removed", te.Must(queue.Remove(e.Ctx, value(599))), want)
		}
		te.Equal(t, name+": left", te.Must(queue.Len(e.Ctx)), len(payloads)-2)
	}
}
