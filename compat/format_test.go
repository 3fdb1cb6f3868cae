package compat_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
)

func TestInStringDecodesNullToZero(t *testing.T) {
	type order struct{ ID int }
	for null, outer := range map[string]compat.Codec[string]{
		"\x00": kryo.New[string](), "\x04\x01": marshalling.New[string](), "\xc0": msgpack.New[string](), "null": jackson.New[string](),
	} {
		if !compat.IsNull([]byte(null)) {
			t.Errorf("%q is not taken for null", null)
		}
		codectest.Decodes(t, compat.InString(outer, compat.JSON[order]()), null, order{})
		codectest.Decodes(t, compat.InString(outer, compat.JSON[*order]()), null, nil)
		empty, _ := outer.Encode("")
		codectest.RefusesPayload(t, compat.InString(outer, compat.JSON[order]()), string(empty), "inside the string")
	}
	codectest.Decodes(t, compat.InString(compat.String(), compat.String()), "null", "null")
}

func TestCheckFormat(t *testing.T) {
	const kryoText, jacksonObject = "\x03order-4\xb2", `{"@class":"a.B"}`
	const id = "f47ac10b-58cc-4372-a567-0e02b2c3d479"
	for _, c := range []struct {
		codec   any
		payload string
		want    []string // nothing if the codec fits
	}{
		{compat.String(), kryoText, []string{"compat.String", "Kryo5Codec"}},
		{compat.Long(), "\x09\x54", []string{"compat.Long", "Kryo5Codec"}},
		{compat.Integer(), jacksonObject, []string{"compat.Integer", "JsonJacksonCodec"}},
		{compat.Double(), "\x04\x3e\x01a", []string{"compat.Double", "MarshallingCodec"}},
		{compat.JSON[int](), "\x09\x32", []string{"compat.JSON", "Kryo5Codec"}},
		{compat.InString(kryo.New[string](), compat.JSON[any]()), `{"a":1}`, []string{"kryo", "JSON"}},
		{kryo.New[string](), "order-42", []string{"kryo", "StringCodec"}},
		{jackson.New[string](), "order-42", []string{"jackson", "StringCodec"}},
		{msgpack.New[string](), kryoText, []string{"msgpack", "Kryo5Codec"}},
		{marshalling.New[string](), "\x00", []string{"marshalling", "Kryo5Codec"}},
		{compat.JSON[struct{ N int }](), jacksonObject, []string{"compat.JSON", "JsonJacksonCodec"}},

		{compat.String(), "\xff\xfe", []string{"UTF-8"}},
		{compat.Long(), "1.5", []string{"1.5"}},
		{compat.InString(kryo.New[string](), compat.JSON[int]()), kryoText, []string{"inside the string"}},
		{kryo.New[int64](), kryoText, []string{"java.lang.String"}},
		{jackson.New[uuid.UUID](jackson.WithTyping(jackson.ClassAbsent)), `["java.util.UUID","` + id + `"]`, []string{`Go would write "` + id, "WithUUIDClass"}},

		{compat.String(), jacksonObject, nil},
		{compat.JSON[map[string]any](), jacksonObject, nil},
		{jackson.New[map[string]int64](jackson.WithTyping(jackson.ClassAbsent)), `{"b":"2","a":1}`, nil},
		{msgpack.New[int32](), "*", nil},
	} {
		err := c.codec.(interface{ CheckFormat([]byte) error }).CheckFormat([]byte(c.payload))
		if c.want != nil {
			codectest.WantError(t, err, c.want...)
		} else if err != nil {
			t.Errorf("%T, %q: %v", c.codec, c.payload, err)
		}
	}
}

func TestTextIsNotTakenForCompressed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	texts := []string{"4" + strings.Repeat("0", 56)} // a Snappy block of four literals
	for range 20_000 {
		text := make([]byte, 1+random.IntN(80))
		for i := range text {
			text[i] = "0148 -:adhlpx"[random.IntN(13)]
		}
		texts = append(texts, string(text))
	}
	for _, text := range texts {
		if got := compat.Detect([]byte(text)); got != compat.FormatText {
			t.Fatalf("%q is taken for %v", text, got)
		}
	}
}
