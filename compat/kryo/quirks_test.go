package kryo_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/kryo"
)

// These stand for Kotlin's
//
//	enum class Level : Ranked { LOW, HIGH { override fun rank() = 2 } }
//	data class Alert(val level: Level, val levels: List<Level>, val ranked: Ranked, val tags: List<String> = emptyList())
type (
	kotlinLevel string
	alert       struct {
		Level  kotlinLevel
		Levels []kotlinLevel
		Ranked any
		Tags   []string
	}
)

func (kotlinLevel) JavaClass() string       { return "com.shop.Level" }
func (kotlinLevel) JavaConstants() []string { return []string{"LOW", "HIGH{HIGH}"} }
func (alert) JavaClass() string             { return "com.shop.Alert" }
func (alert) JavaFields() []string {
	return []string{"Level level", "List<Level> levels", "Ranked ranked", "List<String> tags"}
}

func TestKotlinsEnumsAndEmptyList(t *testing.T) {
	// Redisson 3.52.0 wrote this for the classes that Kotlin 2.0.21 compiled.
	const start = "\x01\x00com.shop.Aler\xf4\x01\x01com.shop.Level$HIG\xc8\x02\x01\x02java.util.ArrayLis\xf4\x03" +
		"\x01\x03com.shop.Leve\xec\x01\x01\x01\x02\x01\x01\x02"
	codec, want := kryo.New[alert](kryo.WithClasses(kotlinLevel(""))), alert{"HIGH", []kotlinLevel{"LOW", "HIGH"}, kotlinLevel("HIGH"), []string{}}
	codectest.Decodes(t, codec, start+named(4, "kotlin.collections.EmptyList")+"\x01", want)
	codectest.Encodes(t, codec, want, start+"\x01\x02\x01")
}

func TestEachFormOfAUUIDIsRefusedAsTheOther(t *testing.T) {
	type ticket = pair[uuid.UUID, string]
	usual, fields := kryo.New[ticket](), kryo.New[ticket](kryo.WithUUIDFields())
	for range 500 {
		value := ticket{uuid.New(), "a string can hide two more bytes"}
		asFields, err := fields.Encode(value)
		if err != nil {
			t.Fatal(err)
		}
		codectest.Decodes(t, fields, string(asFields), value)
		codectest.RefusesPayload(t, usual, string(asFields), "needs kryo.WithUUIDFields")
		codectest.RefusesPayload(t, fields, payloadOf(value), "leave out kryo.WithUUIDFields")
	}
	codectest.Decodes(t, usual, payloadOf(ticket{uuid.Max, "of no version"}), ticket{uuid.Max, "of no version"})
}

func TestAnUnknownClassPassesOnlyWhereJavaAllowsNoOther(t *testing.T) {
	const oneString = "\x02a\xe2"
	codectest.Decodes(t, kryo.New[holder[[]string]](), held+named(1, "lib.OwnList")+oneString, holder[[]string]{[]string{"ab"}})
	codectest.RefusesPayload(t, kryo.New[[]string](), named(0, "lib.OwnList")+oneString, "lib.OwnList")
	codectest.RefusesPayload(t, kryo.New[holder[map[string]string]](), held+named(1, "lib.OwnMap")+"\x01", "lib.OwnMap")
}
