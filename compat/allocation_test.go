package compat_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
)

// The bound that docs/codecs.md states for what a decoder allocates beyond
// the value that it returns.
const (
	overheadFactor    = 10
	overheadAllowance = 16 << 10
)

// bulk is the class a.Bulk, whose one field is a List<E>.
type bulk[E any] struct{ Items []E }

// fewer is the same class to a program that needs none of its fields.
type fewer struct{}

type (
	zonedBulk struct {
		Items []time.Time `java:",elem.zoneddatetime"`
	}
	viewBulk struct {
		Items [][]int32 `java:",elem.unmodifiable"`
	}
	blank struct{}
)

func (bulk[E]) JavaClass() string             { return "a.Bulk" }
func (fewer) JavaClass() string               { return "a.Bulk" }
func (zonedBulk) JavaClass() string           { return "a.Bulk" }
func (viewBulk) JavaClass() string            { return "a.Bulk" }
func (blank) JavaClass() string               { return "a.Blank" }
func (bulk[E]) JavaSerialVersionUID() int64   { return 1 }
func (zonedBulk) JavaSerialVersionUID() int64 { return 1 }
func (viewBulk) JavaSerialVersionUID() int64  { return 1 }
func (blank) JavaSerialVersionUID() int64     { return 1 }
func (bulk[E]) JavaFields() []string          { return []string{"List<" + codectest.Boxed[E]() + "> items"} }
func (zonedBulk) JavaFields() []string        { return []string{"List<ZonedDateTime> items"} }
func (viewBulk) JavaFields() []string         { return []string{"List<List<Integer>> items"} }
func (blank) JavaFields() []string            { return nil }

type validCodec[T any] interface {
	compat.Codec[T]
	Validate() error
}

func objectCodecs[T any]() map[string]validCodec[T] {
	return map[string]validCodec[T]{
		"kryo": kryo.New[T](), "kryo with references": kryo.New[T](kryo.WithReferences()),
		"jackson": jackson.New[T](jackson.WithJavaTimeModule()), "jackson 3": jackson.New[T](jackson.WithJackson3()),
		"msgpack": msgpack.New[T](), "marshalling": marshalling.New[T](), "serialization": serialization.New[T](),
	}
}

const bulkLength = 4000

func many[E any](elem E) bulk[E] { return bulk[E]{slices.Repeat([]E{elem}, bulkLength)} }

// The payloads are long runs of the smallest values of each kind, which cost the most.
func TestDecodersAllocateLittleBeyondTheValue(t *testing.T) {
	entries := make(map[int32]bool)
	for i := range int32(bulkLength) {
		entries[i] = true
	}
	checkBulk(t, many(int32(1)))
	checkBulk(t, many(new(int64(1))))
	checkBulk(t, many(1.5))
	checkBulk(t, many("a"))
	checkBulk(t, many("\n🙂"))
	checkBulk(t, many([]byte{}))
	checkBulk(t, many(json.Number("1.5")))
	checkBulk(t, many(json.Number("12345678901234567890")))
	checkBulk(t, many(big.NewInt(-1)))
	checkBulk(t, many(uuid.Nil))
	checkBulk(t, many(time.UnixMilli(1)))
	checkBulk(t, many(time.Second))
	checkBulk(t, many(compat.ClassName("a.B")))
	checkBulk(t, many(compat.Days))
	checkBulk(t, many([]int32{}))
	checkBulk(t, many([][]int32{{}}))
	checkBulk(t, many(map[string]int32{}))
	checkBulk(t, many(map[string]int32{"": 0}))
	checkBulk(t, many(bulk[int32]{}))
	checkBulk(t, many[any](int32(1000)))
	checkBulk(t, many[any]([]any{}))
	checkBulk(t, bulk[blank]{make([]blank, 1000)})
	checkBulk(t, bulk[map[int32]bool]{[]map[int32]bool{entries}})
	checkBulk(t, zonedBulk(many(time.Unix(0, 0).In(time.FixedZone("", 5*60*60+30*60)))))
	checkBulk(t, viewBulk(many([]int32{})))
}

// checkBulk decodes a value as itself and, where the format allows, into a
// struct that ignores it and into an any.
func checkBulk[T any](t *testing.T, value T) {
	ignoring, untyped := objectCodecs[fewer](), objectCodecs[any]()
	for name, codec := range objectCodecs[T]() {
		if name == "msgpack" && codec.Validate() != nil { // it has no java.time
			continue
		}
		payload, err := codec.Encode(value)
		if err != nil {
			t.Fatal(err)
		}
		what := fmt.Sprintf("%T in %s", value, name)
		checkOverhead(t, what, codec, payload, len(payload))
		if _, isKryo := codec.(*kryo.Codec[T]); !isKryo {
			checkOverhead(t, what+", ignored", ignoring[name], payload, len(payload))
		}
		if name == "jackson" || name == "msgpack" {
			checkOverhead(t, what+", as any", untyped[name], payload, len(payload))
		}
	}
}

func TestOtherCodecsAllocateLittleBeyondTheValue(t *testing.T) {
	type unrelated struct{} // skips every property
	text, err := json.Marshal(many([]int32{1}))
	if err != nil {
		t.Fatal(err)
	}
	checkOverhead(t, "JSON, ignored", compat.JSON[unrelated](), text, len(text))
	checkOverhead(t, "String", compat.String(), text, len(text))
	checkOverhead(t, "Bytes", compat.Bytes(), text, len(text))

	inner := jackson.New[unrelated](jackson.WithTyping(jackson.ClassAbsent))
	for i, layers := range [][2]any{
		{compress.LZ4(compat.String()), compress.LZ4(inner)},
		{compress.Snappy(compat.String()), compress.Snappy(inner)},
		{compress.Zstd(compat.String()), compress.Zstd(inner)},
		{kryo.New[string](), compat.InString(kryo.New[string](), inner)},
	} {
		payload, err := layers[0].(compat.Codec[string]).Encode(string(text))
		if err != nil {
			t.Fatal(err)
		}
		checkOverhead(t, "wrapper "+strconv.Itoa(i), layers[1].(compat.Codec[unrelated]), payload, len(text))
	}
}

// checkOverhead takes what is freed with the value for its size.
func checkOverhead[T any](t *testing.T, what string, codec compat.Codec[T], payload []byte, size int) {
	t.Helper()
	if _, err := codec.Decode(payload); err != nil { // also fills the codec's caches
		t.Errorf("%s: %v", what, err)
		return
	}
	var value T
	overhead := codectest.Allocated(func() { value, _ = codec.Decode(payload) })
	limit := int64(overheadFactor*size + overheadAllowance)
	if overhead <= limit {
		return
	}
	withValue := liveBytes()
	runtime.KeepAlive(value)
	if overhead -= max(withValue-liveBytes(), 0); overhead > limit {
		t.Errorf("%s: %d bytes cost %d beyond the value, or %d times as many", what, size, overhead, overhead/int64(size))
	}
}

// liveBytes waits for the cleanups, since one frees a part of an unregistered object.
func liveBytes() int64 {
	runtime.GC()
	cleanups := []metrics.Sample{{Name: "/gc/cleanups/executed:cleanups"}, {Name: "/gc/cleanups/queued:cleanups"}}
	for metrics.Read(cleanups); cleanups[0].Value.Uint64() < cleanups[1].Value.Uint64(); metrics.Read(cleanups) {
		runtime.Gosched()
	}
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
