package jar_test

import (
	"strings"
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/frontend"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestLimitsCountExpandedBytesAndSpareStrings(t *testing.T) {
	decoder, encoder := jar.NewDecoder(nil), jar.NewEncoder(nil)
	text := strings.Repeat("é", 40_000) // too long for a length of two bytes
	for _, codec := range []string{"kryo", "kryo-references", "marshalling", "serialization", "msgpack", "lz4+kryo", "snappy+msgpack", "zstd+kryo", "lz4frame+kryo"} {
		payload := te.Must(encoder.Encode(codec, "", text))
		decoded := te.Must(frontend.Limit{Expanded: 1 << 20, Value: 100}.Decode(decoder, payload))
		te.Equal(t, codec+" gives the string", decoded.Value == text && *decoded.Text == text, true)
		if strings.Contains(codec, "+") {
			te.Fails(t, te.ErrOf(frontend.Limit{Expanded: 1000, Value: 1 << 20}.Decode(decoder, payload)), rdelay.ErrTooLarge)
		}
	}

	decoded, err := frontend.Limit{Expanded: 1000, Value: 16}.Decode(decoder, []byte("\x01\x00a.\xc2first on\xe5\x02second on\xe5"))
	te.Fails(t, err, rdelay.ErrTooLarge)
	te.Equal(t, "the start of an object", decoded, compat.Decoded{Codec: "kryo", Class: "a.B", Strings: []string{"first one"}})
}
