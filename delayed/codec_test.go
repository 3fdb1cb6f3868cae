package delayed_test

import (
	"context"
	"fmt"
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
func storePayloads(e *te.Env, pending, ready []string) {
	q := te.Must(delayed.Open(e.Ctx, e.Client, "orders", compat.Bytes(), delayed.WithoutTransfer()))
	defer q.Close()
	for i, payload := range pending {
		te.Must(q.Offer(e.Ctx, []byte(payload), time.Hour+time.Duration(i)*time.Minute))
	}
	for _, payload := range ready {
		te.Must(e.Redis.RPush(e.Ctx, "orders", payload).Result())
	}
}

func TestOpenJudgesTheCodecByMostOfTheSample(t *testing.T) {
	const foreign = "\x03order-4\xb2"
	nulls := slices.Repeat([]string{"null"}, 50)
	numbered := func(pattern string, n int) (payloads []string) {
		for i := range n {
			payloads = append(payloads, fmt.Sprintf(pattern, i))
		}
		return payloads
	}
	for name, c := range map[string]struct {
		pending, ready []string
		refusal        string
	}{
		"empty":              {},
		"its own":            {pending: []string{`"a"`, "null"}, ready: []string{`"b"`}},
		"a stray item":       {pending: []string{foreign, `"a"`}},
		"strays at the head": {ready: slices.Concat(numbered("\x03order-%d\xb2", 20), numbered(`"%d"`, 200))},
		"a large stray item": {ready: []string{"\x03" + strings.Repeat("a", 200_000) + "\xe1", `"a"`, `"b"`}},
		"pending":            {pending: []string{foreign}, refusal: "Kryo5Codec"},
		"ready":              {ready: []string{foreign}, refusal: "Kryo5Codec"},
		"large":              {ready: []string{"\x03" + strings.Repeat("a", 40_000) + "\xe1"}, refusal: "Kryo5Codec"},
		"behind nulls":       {pending: append(slices.Clone(nulls), foreign), refusal: "Kryo5Codec"},
		"another type":       {pending: []string{`{"@class":"a.B"}`}, refusal: "found an object where string is expected"},
		"unknown bytes":      {ready: []string{"\xff\xfe"}, refusal: "1 of 1 items"},

		"two strays before equal items": {ready: slices.Concat(numbered("\x03order-%d\xb2", 2), slices.Repeat([]string{`"a"`}, 300))},
		"two strays and equal pending":  {ready: numbered("\x03order-%d\xb2", 2), pending: slices.Repeat([]string{`"a"`}, 3)},
		"a run of equal strays":         {ready: slices.Concat(slices.Repeat([]string{foreign}, 100), numbered(`"%d"`, 220))},
		"mostly equal strays":           {ready: slices.Concat(numbered(`"%d"`, 2), slices.Repeat([]string{foreign}, 6)), refusal: "6 of 8 items"},
	} {
		t.Run(name, func(t *testing.T) {
			e := te.New(t)
			storePayloads(e, c.pending, c.ready)
			_, delayedErr := delayed.Open(e.Ctx, e.Client, "orders", jackson.New[string]())
			_, blockingErr := blocking.Open(e.Ctx, e.Client, "orders", jackson.New[string]())
			for _, err := range []error{delayedErr, blockingErr} {
				if c.refusal != "" {
					te.Fails(t, err, rdelay.ErrWrongCodec, c.refusal)
				} else {
					te.OK(t, err)
				}
			}
			te.Must(delayed.Open(e.Ctx, e.Client, "orders", compat.Bytes()))
			te.Must(delayed.Open(e.Ctx, e.NewClient(e.Redis, rdelay.WithoutCodecCheck()), "orders", jackson.New[string]()))
		})
	}
}

// session opens a queue in a client of its own, whose Close brings the record up to date.
func session[T any](e *te.Env, codec compat.Codec[T], use func(*delayed.Queue[T]), options ...rdelay.Option) error {
	client := e.NewClient(e.Redis, options...)
	defer client.Close()
	q, err := delayed.Open(e.Ctx, client, "orders", codec, delayed.WithoutTransfer())
	if err == nil && use != nil {
		use(q)
	}
	return err
}

func empty(e *te.Env) {
	te.Must(0, session(e, compat.Bytes(), func(q *delayed.Queue[[]byte]) {
		te.Must(q.Clear(e.Ctx))
		te.Must(q.Ready().Clear(e.Ctx))
	}))
}

func TestTheRecordRefusesAWrongCodecOnAnEmptyQueue(t *testing.T) {
	const javas = "\x03order-4\xb2"
	for name, learn := range map[string]func(*te.Env) error{
		"from the sample": func(e *te.Env) error {
			storePayloads(e, []string{javas}, nil)
			return session(e, kryo.New[string](), nil)
		},
		"from a take": func(e *te.Env) error {
			storePayloads(e, []string{javas}, nil)
			empty(e) // which leaves a record with no format
			return session(e, kryo.New[string](), func(q *delayed.Queue[string]) {
				storePayloads(e, nil, []string{javas})
				te.Must(q.Ready().Take(e.Ctx))
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := te.New(t)
			te.OK(t, learn(e))
			empty(e)
			te.Fails(t, session(e, compat.String(), nil), rdelay.ErrWrongCodec, "kryo of java.lang.String, not text")
			te.Fails(t, session(e, kryo.New[int64](), nil), rdelay.ErrWrongCodec, "java.lang.Long")
			te.Fails(t, session(e, kryo.New[string](kryo.WithReferences()), nil), rdelay.ErrWrongCodec, "references=false")
			te.Fails(t, session(e, compress.LZ4(kryo.New[string]()), nil), rdelay.ErrWrongCodec, "lz4+kryo")
			te.OK(t, session(e, kryo.New[*string](), nil))
			te.OK(t, session(e, compat.Bytes(), nil))

			te.OK(t, session(e, compat.String(), nil, rdelay.WithoutCodecCheck()))
			te.OK(t, session(e, compat.String(), nil))
			te.Fails(t, session(e, kryo.New[string](), nil), rdelay.ErrWrongCodec)
		})
	}
}

func TestStrayItemsDoNotStopAProvenCodec(t *testing.T) {
	type order struct{ ID int }
	e := te.New(t)
	storePayloads(e, []string{`{"ID":1}`}, nil)
	te.OK(t, session(e, compat.JSON[order](), nil))
	empty(e)
	storePayloads(e, nil, []string{"stray"})
	te.OK(t, session(e, compat.JSON[order](), nil))
	e.AwaitLog("do not fit the codec")

	type withAnotherField struct{ ID, Total int }
	te.OK(t, session(e, compat.JSON[withAnotherField](), nil))
	e.AwaitLog("the only item does not fit")
	te.Fails(t, session(e, kryo.New[string](), nil), rdelay.ErrWrongCodec)
	storePayloads(e, nil, []string{`{"ID":2}`})
	te.Fails(t, session(e, compat.JSON[struct{ ID string }](), nil), rdelay.ErrWrongCodec, "2 of 2 items")
}

// takes has a consumer open the queue, and then take payloads that Java adds.
func takes[T any](e *te.Env, codec compat.Codec[T], payloads ...string) error {
	return session(e, codec, func(q *delayed.Queue[T]) {
		storePayloads(e, nil, payloads)
		for range payloads {
			te.Must(q.Ready().Take(e.Ctx))
		}
	})
}

func TestAGuessDoesNotLockOutTheRightCodec(t *testing.T) {
	for name, guess := range map[string]func(*te.Env) error{
		"a decode that proves nothing": func(e *te.Env) error { return takes(e, compat.String(), `{"@class":"a.B"}`) },
		"an offer": func(e *te.Env) error {
			return session(e, compat.String(), func(q *delayed.Queue[string]) { te.Must(q.Offer(e.Ctx, "a guess", time.Hour)) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := te.New(t)
			te.OK(t, guess(e))
			empty(e)
			te.OK(t, session(e, jackson.New[string](), nil))
		})
	}
}

func TestALaterItemCanProveTheCodec(t *testing.T) {
	e := te.New(t)
	storePayloads(e, []string{"any"}, nil)
	empty(e) // which leaves a record with no format
	te.OK(t, takes(e, compat.String(), `"quoted"`, "bare text"))
	te.Fails(t, session(e, jackson.New[string](), nil), rdelay.ErrWrongCodec, "format is text")
}

func TestJavasItemsOverruleTheRecord(t *testing.T) {
	e := te.New(t)
	te.OK(t, session(e, compat.String(), func(q *delayed.Queue[string]) { te.Must(q.Offer(e.Ctx, "a guess", time.Hour)) }))
	empty(e)
	storePayloads(e, []string{`"order-42"`}, nil)
	te.OK(t, session(e, jackson.New[string](), nil))
	// Text reads those payloads too, but with their quotes.
	te.Fails(t, session(e, compat.String(), nil), rdelay.ErrWrongCodec, "jackson of java.lang.String")
}

type (
	taskV1 struct{ ID, Total int64 }
	taskV2 struct{ Count, ID int64 }
)

func (taskV1) JavaClass() string    { return "com.shop.Task" }
func (taskV1) JavaFields() []string { return []string{"long id", "long total"} }
func (taskV2) JavaClass() string    { return "com.shop.Task" }
func (taskV2) JavaFields() []string { return []string{"long count", "long id"} }

func TestOpenRefusesAChangedLayoutUntilTheOldOneIsDropped(t *testing.T) {
	e := te.New(t)
	te.OK(t, session(e, kryo.New[taskV1](), func(q *delayed.Queue[taskV1]) { te.Must(q.Offer(e.Ctx, taskV1{42, 1990}, time.Hour)) }))
	// The item decodes, with its total for an ID.
	te.Fails(t, session(e, kryo.New[taskV2](), nil), rdelay.ErrWrongCodec, "com.shop.Task has changed", "gen --previous")
	empty(e)
	// Java may still run the old version.
	te.Fails(t, session(e, kryo.New[taskV2](), nil), rdelay.ErrWrongCodec, "com.shop.Task has changed", "WithoutCodecCheck")
	te.OK(t, session(e, kryo.New[taskV2](), nil, rdelay.WithoutCodecCheck()))
	te.OK(t, session(e, kryo.New[taskV2](), nil))
	te.Fails(t, session(e, kryo.New[taskV1](), nil), rdelay.ErrWrongCodec, "com.shop.Task has changed")
}

func TestServicesThatOpenedTogetherKeepEachOthersRecord(t *testing.T) {
	e := te.New(t)
	// The later one has read the record before the other's layout and proof were in it.
	te.OK(t, session(e, kryo.New[taskV2](), func(later *delayed.Queue[taskV2]) {
		payload := te.Must(kryo.New[taskV1]().Encode(taskV1{42, 1990}))
		storePayloads(e, []string{string(payload)}, nil)
		te.OK(t, session(e, kryo.New[taskV1](), nil))
		te.Must(later.Offer(e.Ctx, taskV2{1, 42}, time.Hour))
	}))
	empty(e)
	te.Fails(t, session(e, kryo.New[taskV1](), nil), rdelay.ErrWrongCodec, "com.shop.Task has changed")
	te.Fails(t, session(e, kryo.New[taskV2](), nil), rdelay.ErrWrongCodec, "com.shop.Task has changed")
	te.Fails(t, session(e, compat.String(), nil), rdelay.ErrWrongCodec, "kryo of com.shop.Task")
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
	storePayloads(e, []string{"bare text"}, nil)
	var counter tripCounter // the server has not run the script that samples yet
	e.Redis.AddHook(&counter)
	te.Must(delayed.Open(e.Ctx, e.Client, "orders", compat.String(), delayed.WithoutTransfer()))
	te.Equal(t, "round trips", counter.trips.Load(), 1)
	_, err := delayed.Open(e.Ctx, e.Client, "orders", kryo.New[string]())
	te.Fails(t, err, rdelay.ErrWrongCodec, "StringCodec")
	te.Equal(t, "round trips", counter.trips.Load(), 2)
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
	storePayloads(e, payloads, payloads)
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
