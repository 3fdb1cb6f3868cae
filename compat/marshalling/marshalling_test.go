package marshalling_test

import (
	"testing"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/marshalling"
)

func TestVectors(t *testing.T) { codectest.Vectors(t, "marshalling") }
func TestDamage(t *testing.T)  { codectest.Damage(t, "marshalling") }
func FuzzDecode(f *testing.F)  { codectest.Fuzz(f, "marshalling") }

func TestBadInput(t *testing.T) {
	codectest.RefusesPayload(t, marshalling.New[string](), "\x04\x40\x7f\xff\xff\xffa", "length of 2147483647")
	codectest.RefusesPayload(t, marshalling.New[[]byte](), "\x04\x44\xff\xff\xff\xff\x21", "length of 4294967295")
	codectest.RefusesPayload(t, marshalling.New[string](), "\x04\x3e\x01\xff", "malformed character")
	codectest.RefusesPayload(t, marshalling.New[int32](), "\x04\x4c\x00\x00\x00\x01\x00\x00\x00\x00", "java.lang.Long", "int32")
	codectest.RefusesValue(t, marshalling.New[string](), "\xff", "UTF-8")
	codectest.RefusesValue(t, new(marshalling.Codec[string]), "", "not made by New")
}

func TestNamedTypesAndPointers(t *testing.T) {
	type orderID string
	codectest.Decodes(t, marshalling.New[orderID](), "\x04\x3e\x01a", "a")
	codectest.Decodes(t, marshalling.New[*orderID](), "\x04\x3e\x01a", new(orderID("a")))
	codectest.Decodes(t, marshalling.New[*int64](), "\x04\x01", nil)
	codectest.Encodes(t, marshalling.New[*int32](), new(int32(-2)), "\x04\x4b\xff\xff\xff\xfe")
}
