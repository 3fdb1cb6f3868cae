//go:build integration

package conformance_test

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

type list = blocking.Queue[string]

func openList(e *te.Env, client *rdelay.Client, name string) *list {
	return te.Must(blocking.Open(e.Ctx, client, name, compat.String()))
}

func put[T any](t *testing.T, q *blocking.Queue[T], values ...T) {
	t.Helper()
	for _, value := range values {
		te.OK(t, q.Put(t.Context(), value))
	}
}

func drain(e *te.Env, q *list) []string { return te.Must(q.Drain(e.Ctx, math.MaxInt)) }

// testAddOffer, testRemove, testRemoveEmpty
func TestListIsFirstInFirstOut(t *testing.T) {
	e := te.New(t)
	q := openList(e, e.Client, "list")
	values := []string{"a", "b", "c", "d"}
	put(t, q, values...)

	for i, want := range values {
		te.Equal(t, "length", te.Must(q.Len(e.Ctx)), len(values)-i)
		te.Equal(t, "peeked", te.Found(q.Peek(e.Ctx)), want)
		te.Equal(t, "polled", te.Found(q.Poll(e.Ctx)), want)
	}
	te.Equal(t, "peeked another", te.Present(q.Peek(e.Ctx)), false)
	te.Equal(t, "polled another", te.Present(q.Poll(e.Ctx)), false)
}

// testRemoveWithCodec
func TestDecodedValueIsFoundAgain(t *testing.T) {
	type trace struct {
		ID   uuid.UUID
		Tags map[string]int
	}
	e := te.New(t)
	q := te.Must(blocking.Open(e.Ctx, e.Client, "list", compat.JSON[trace]()))
	put(t, q, trace{uuid.New(), map[string]int{"a": 1, "b": 2, "c": 3}})

	head := te.Found(q.Peek(e.Ctx))
	te.Equal(t, "contains its head", te.Must(q.Contains(e.Ctx, head)), true)
	te.Equal(t, "removed its head", te.Must(q.Remove(e.Ctx, head)), true)
	te.Equal(t, "contains it still", te.Must(q.Contains(e.Ctx, head)), false)
}

// testPollLimited, testDrainTo, testDrainToSingle
func TestDrainStopsAtTheLimitOrTheEnd(t *testing.T) {
	e := te.New(t)
	q := openList(e, e.Client, "list")
	var left []string
	for n := range 100 {
		left = append(left, strconv.Itoa(n))
	}
	put(t, q, left...)

	for _, limit := range []int{1, 9, 30, 70, 5} {
		n := min(limit, len(left))
		te.Equal(t, "drained", te.Must(q.Drain(e.Ctx, limit)), left[:n])
		left = left[n:]
		te.Equal(t, "length", te.Must(q.Len(e.Ctx)), len(left))
	}
}

// testDrainToCollection, testDrainToCollectionLimited
func TestDrainKeepsValuesOfMixedTypes(t *testing.T) {
	e := te.New(t)
	q := te.Must(blocking.Open(e.Ctx, e.Client, "list", compat.JSON[any]()))
	put[any](t, q, true, 2.5, "c", "d")

	te.Equal(t, "the first two", te.Must(q.Drain(e.Ctx, 2)), []any{true, 2.5})
	te.Equal(t, "the rest", te.Must(q.Drain(e.Ctx, math.MaxInt)), []any{"c", "d"})
	te.Equal(t, "length", te.Must(q.Len(e.Ctx)), 0)
}

// testSingleCharAsKeyName, testAwait
func TestOneCharacterNamesAKeyWithAnExpiry(t *testing.T) {
	e := te.New(t)
	value := strings.Repeat("long value;", 100)
	for digit := range 10 {
		q := openList(e, e.Client, strconv.Itoa(digit))
		put(t, q, value)
		te.Equal(t, "the key exists", te.Must(e.Redis.Expire(e.Ctx, q.Name(), time.Hour).Result()), true)
		te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), value)
	}
}
