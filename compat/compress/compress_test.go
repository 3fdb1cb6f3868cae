package compress_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/pierrec/lz4/v4"
	"go.uber.org/goleak"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type wrapper = func(compat.Codec[[]byte], ...compress.Option) *compress.Codec[[]byte]

var wrappers = map[compat.Format]wrapper{
	compat.FormatLZ4: compress.LZ4[[]byte], compat.FormatSnappy: compress.Snappy[[]byte], compat.FormatZstd: compress.Zstd[[]byte],
}

func encode[T any](tb testing.TB, codec compat.Codec[T], value T) []byte {
	tb.Helper()
	payload, err := codec.Encode(value)
	if err != nil {
		tb.Fatal(err)
	}
	return payload
}

// sample mixes noise with copies of what came before.
func sample(random *rand.Rand, size int) []byte {
	var data []byte
	for len(data) < size {
		n := 1 + random.IntN(1<<random.IntN(10))
		from, copying := random.IntN(len(data)+1), random.IntN(2) == 0
		for i := range n {
			if copying && from+i < len(data) {
				data = append(data, data[from+i])
			} else {
				data = append(data, byte(random.Uint32()))
			}
		}
	}
	return data[:size]
}

func TestRoundTripAndDetection(t *testing.T) {
	for format, wrap := range wrappers {
		codec, random := wrap(compat.Bytes()), rand.New(rand.NewPCG(1, 2))
		values := [][]byte{{}, make([]byte, 1<<20), sample(random, 300_000)}
		for size := 1; size < 300; size++ {
			values = append(values, sample(random, size), bytes.Repeat([]byte("a"), size))
		}
		for _, value := range values {
			payload := encode(t, codec, value)
			if got, err := codec.Decode(payload); err != nil || !bytes.Equal(got, value) {
				t.Fatalf("%v: %d bytes came back as %d, %v", format, len(value), len(got), err)
			}
			if got := compat.Detect(payload); got != format && len(value) > 0 {
				t.Fatalf("%v: %.40q is taken for %v", format, payload, got)
			}
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	for format, wrap := range wrappers {
		codec := wrap(compat.Bytes())
		payload := encode(t, codec, sample(rand.New(rand.NewPCG(3, 4)), 400))
		for size := range payload {
			if _, err := codec.Decode(payload[:size]); err == nil {
				t.Fatalf("%v: the first %d of %d bytes decode", format, size, len(payload))
			}
		}
		if _, err := codec.Decode(append(payload, 'x')); err == nil {
			t.Errorf("%v: a trailing byte is accepted", format)
		}
	}
}

func TestExpansionIsLimited(t *testing.T) {
	zeros := make([]byte, 16<<20+1)
	for _, wrap := range wrappers {
		standard, generous := wrap(compat.Bytes()), wrap(compat.Bytes(), compress.WithMaxSize(len(zeros)))
		codectest.RefusesValue(t, standard, zeros, "16777217", "WithMaxSize")
		bomb := encode(t, generous, zeros)
		codectest.RefusesPayload(t, standard, string(bomb), "16777217", "WithMaxSize")
		if got, err := generous.Decode(bomb); err != nil || len(got) != len(zeros) {
			t.Errorf("within a raised limit: %d bytes, %v", len(got), err)
		}
	}
}

func TestTheDeclaredSizeIsNotTrusted(t *testing.T) {
	for _, codec := range []compat.Codec[[]byte]{compress.LZ4(compat.Bytes()), compress.Zstd(compat.Bytes())} {
		small, large := encode(t, codec, []byte("order-42")), encode(t, codec, make([]byte, 8<<20))
		declaring := func(payload []byte, size uint32) string {
			return string(binary.BigEndian.AppendUint32(nil, size)) + string(payload[4:])
		}
		codectest.RefusesPayload(t, codec, declaring(small, 15<<20), "cannot expand")
		codectest.RefusesPayload(t, codec, declaring(small, 9), "expands to 8 bytes")
		codectest.RefusesPayload(t, codec, declaring(large, 100), "compress: decode")
	}
	codectest.RefusesPayload(t, compress.Snappy(compat.Bytes()), "\xff\xff\xff\x06\x00a", "cannot expand")
}

func TestErrorsNameTheCodecThatFits(t *testing.T) {
	lz4 := compress.LZ4(kryo.New[string]())
	for payload, want := range map[string]string{
		string(encode(t, kryo.New[string](), "order-42")):                  "compat/kryo",
		string(encode(t, compress.Zstd(kryo.New[string]()), "order-42")):   "compress.Zstd",
		string(encode(t, compress.Snappy(kryo.New[string]()), "order-42")): "compress.Snappy",
		string(encode(t, compress.LZ4(jackson.New[string]()), "order-42")): "compat/jackson",
	} {
		codectest.RefusesPayload(t, lz4, payload, want)
		codectest.WantError(t, lz4.CheckFormat([]byte(payload)), "LZ4", want)
	}
	own := encode(t, lz4, "order-42")
	codectest.RefusesPayload(t, kryo.New[string](), string(own), "compress.LZ4")
	if err := lz4.CheckFormat(own); err != nil {
		t.Error(err)
	}
}

// The start of a Kryo object also reads as a size of over 16 MiB.
func TestAnotherCodecsPayloadIsNotCalledTooLarge(t *testing.T) {
	payload := "\x01\x00com.shop.Orde\xf2" + string(make([]byte, 1000))
	codectest.RefusesPayload(t, compress.Zstd(compat.Bytes()), payload, "not in this format", "compat/kryo")
}

func TestBadConfiguration(t *testing.T) {
	if err := compress.LZ4(compat.String(), compress.Option{}).Validate(); err != nil {
		t.Errorf("the zero Option: %v", err)
	}
	for want, codec := range map[string]*compress.Codec[string]{
		"not made by": new(compress.Codec[string]),
		"is nil":      compress.LZ4[string](nil),
		"WithMaxSize": compress.Zstd(compat.String(), compress.WithMaxSize(0)),
	} {
		codectest.WantError(t, codec.Validate(), want)
		codectest.RefusesValue(t, codec, "a", want)
		codectest.RefusesPayload(t, codec, "a", want)
	}
	codectest.WantError(t, compress.Snappy(kryo.New[int]()).Validate(), "int32")
}

func TestCanonicalSeesThroughEveryLayer(t *testing.T) {
	for _, codec := range []compat.Codec[string]{
		compress.LZ4(compress.Zstd(compat.String())),
		compat.InString(compress.Snappy(compat.String()), compat.String()),
	} {
		got, err := codec.(interface{ Canonical([]byte) ([]byte, error) }).Canonical(encode(t, codec, "order-42"))
		if err != nil || string(got) != "order-42" {
			t.Errorf("%T: got %q, %v", codec, got, err)
		}
	}
}

func TestACompressedNullInString(t *testing.T) {
	null := string(encode(t, compress.LZ4(kryo.New[*string]()), nil))
	codectest.Decodes(t, compat.InString(compress.LZ4(kryo.New[string]()), compat.JSON[*int]()), null, nil)
	codectest.Decodes(t, compress.LZ4(compat.InString(kryo.New[string](), compat.JSON[*int]())), null, nil)
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for format, wrap := range wrappers {
		codec := wrap(compat.Bytes())
		for seed := range uint64(4) {
			group.Go(func() {
				value := sample(rand.New(rand.NewPCG(seed, 0)), 5000)
				for range 20 {
					payload, _ := codec.Encode(value)
					if got, err := codec.Decode(payload); err != nil || !bytes.Equal(got, value) {
						t.Errorf("%v: the value changed, %v", format, err)
					}
				}
			})
		}
	}
	group.Wait()
}

func FuzzDecode(f *testing.F) {
	const limit = 1 << 16
	for _, wrap := range wrappers {
		f.Add(encode(f, wrap(compat.Bytes()), []byte(strings.Repeat("order-42 ", 30)+"end of the text")))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		detected := compat.Detect(payload)
		for format, wrap := range wrappers {
			codec := wrap(compat.Bytes(), compress.WithMaxSize(limit))
			plain, err := codec.Decode(payload)
			if err != nil {
				// Detect adds up a block's lengths by itself, and must agree with the library.
				if format == compat.FormatSnappy && detected == compat.FormatSnappy && !strings.Contains(err.Error(), "WithMaxSize") {
					t.Errorf("%q is taken for %v: %v", payload, format, err)
				}
				continue
			}
			if again, err := codec.Decode(encode(t, codec, plain)); len(plain) > limit || err != nil || !bytes.Equal(again, plain) {
				t.Errorf("%v: %d bytes do not survive: %v", format, len(plain), err)
			}
		}
	})
}

func BenchmarkKibibyte(b *testing.B) {
	value := sample(rand.New(rand.NewPCG(5, 6)), 1024)
	for format, wrap := range wrappers {
		codec := wrap(compat.Bytes())
		payload := encode(b, codec, value)
		b.Run(format.String()+"/encode", func(b *testing.B) {
			for b.Loop() {
				encode(b, codec, value)
			}
		})
		b.Run(format.String()+"/decode", func(b *testing.B) {
			for b.Loop() {
				if _, err := codec.Decode(payload); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestLZ4Frames(t *testing.T) {
	codec, value := compress.LZ4Frame(compat.Bytes()), sample(rand.New(rand.NewPCG(5, 6)), 400)
	compressed := func(plain []byte) []byte {
		var frame bytes.Buffer
		w := lz4.NewWriter(&frame)
		if _, err := w.Write(plain); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		return frame.Bytes()
	}
	for _, payload := range [][]byte{encode(t, codec, value), compressed(value)} {
		codectest.Decodes(t, codec, string(payload), value)
		for size := range payload {
			codectest.RefusesPayload(t, codec, string(payload[:size]), "not one whole frame")
		}
		codectest.RefusesPayload(t, codec, string(payload)+"x", "not one whole frame")
		codectest.RefusesPayload(t, compress.LZ4(compat.Bytes()), string(payload), "Redisson 3.24", "compress.LZ4Frame")
	}
	// The library's two buffers come from a pool, which may be empty at any time.
	const blockBuffers = 2 * 4 << 20
	bomb, strict := compressed(make([]byte, 16<<20)), compress.LZ4Frame(compat.Bytes(), compress.WithMaxSize(1000))
	codectest.RefusesPayloadWithin(t, strict, string(bomb), blockBuffers+1<<20, "WithMaxSize")
	codectest.RefusesValue(t, codec, make([]byte, 4<<20+1), "reads at most 4194304")
}
