package msgpack_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/msgpack"
)

func TestVectors(t *testing.T)     { codectest.Vectors(t, "msgpack") }
func TestDamage(t *testing.T)      { codectest.Damage(t, "msgpack") }
func TestConcurrency(t *testing.T) { codectest.Concurrency(t, "msgpack") }
func FuzzDecode(f *testing.F)      { codectest.Fuzz(f, "msgpack") }

// holder is the class a.H, whose one field is declared as a T.
type holder[T any] struct{ Value T }

func (holder[T]) JavaClass() string { return "a.H" }

const held = "\x82\xa6@class\xa3a.H\xa5value"

// The library, left to itself, allocates, overflows its stack or gives a wrong
// value on each of these.
func TestHostileInput(t *testing.T) {
	for _, header := range []string{"\xdd", "\xdf", "\xdb", "\xc6"} {
		codectest.RefusesPayload(t, msgpack.New[any](), header+"\xff\xff\xff\xff", "length of 4294967295")
	}
	codectest.RefusesPayload(t, msgpack.New[any](), strings.Repeat("\x91", 1<<24), "100 levels")
	codectest.RefusesPayload(t, msgpack.New[any](), strings.Repeat("\xdc\xff\xff", 1<<16), "100 levels")
	codectest.RefusesPayload(t, msgpack.New[holder[int8]](), held+"\xcd\x01\x2c", "at value", "300 does not fit in int8")
	codectest.RefusesPayload(t, msgpack.New[holder[int64]](), held+"\xcf\xff\xff\xff\xff\xff\xff\xff\xff", "does not fit in int64")
	codectest.RefusesPayload(t, msgpack.New[holder[float32]](), held+"\xcb\x7f\xe0\x00\x00\x00\x00\x00\x00", "does not fit in float32")
	codectest.RefusesPayload(t, msgpack.New[int32](), `{"a":1}`, "6 bytes follow", "compat.JSON")
}

func TestBadInput(t *testing.T) {
	codectest.RefusesPayload(t, msgpack.New[string](), "\xa1\xff", "UTF-8")
	codectest.RefusesPayload(t, msgpack.New[any](), "\x81\x90\x01", "key that is not a string")
	codectest.RefusesPayload(t, msgpack.New[any](), "\xd4\x00\x00", "0xd4")
	codectest.RefusesValue(t, msgpack.New[json.Number](), "1.2345678901234567890123", "more digits than a double")
	codectest.RefusesValue(t, msgpack.New[json.Number](), "1e400", "more digits than a double")
	codectest.WantError(t, msgpack.New[time.Time](msgpack.WithTag("instant")).Validate(), "cannot write a java.time.Instant")
	codectest.RefusesValue(t, new(msgpack.Codec[string]), "", "not made by New")
}

func TestUnknownProperties(t *testing.T) {
	const payload = "\x83\xa6@class\xa3a.H\xa4more\x91\xc0\xa5value\x02"
	codectest.Decodes(t, msgpack.New[holder[int32]](), payload, holder[int32]{2})
	codectest.RefusesPayload(t, msgpack.New[holder[int32]](msgpack.WithStrictFields()), payload, `"more"`)
	codectest.Decodes[any](t, msgpack.New[any](), payload, map[string]any{"@class": "a.H", "more": []any{nil}, "value": int32(2)})
}

func TestAnyGivesBackTheBytesThatCame(t *testing.T) {
	codectest.ObjectsPassThrough(t, "msgpack", "msgpack", msgpack.New[any]())
}
