package compat

import (
	"strconv"

	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// Format is a family of payloads that [Detect] can tell apart.
type Format int

// The formats that [Detect] reports.
const (
	FormatUnknown       Format = Format(sniff.Unknown)       // binary data of no known codec
	FormatText          Format = Format(sniff.Text)          // StringCodec, or a codec for numbers
	FormatJSON          Format = Format(sniff.JSON)          // a JSON object, array or string that starts with no class name
	FormatJackson       Format = Format(sniff.Jackson)       // JSON that starts with a Java class name
	FormatKryo          Format = Format(sniff.Kryo)          // Kryo5Codec
	FormatMsgPack       Format = Format(sniff.MsgPack)       // MsgPackJacksonCodec
	FormatMarshalling   Format = Format(sniff.Marshalling)   // MarshallingCodec
	FormatSerialization Format = Format(sniff.Serialization) // SerializationCodec, which only Java reads
)

var formatNames = map[Format]string{
	FormatUnknown:       "unknown",
	FormatText:          "text",
	FormatJSON:          "json",
	FormatJackson:       "jackson",
	FormatKryo:          "kryo",
	FormatMsgPack:       "msgpack",
	FormatMarshalling:   "marshalling",
	FormatSerialization: "serialization",
}

// String returns one lower-case word, such as "kryo".
func (f Format) String() string {
	if name, ok := formatNames[f]; ok {
		return name
	}
	return "Format(" + strconv.Itoa(int(f)) + ")"
}

// Detect guesses which codec wrote a payload. No codec signs its output, so the
// answer is a hint: the payload may still fail to decode, and a few bytes can
// be valid in several formats.
func Detect(payload []byte) Format { return Format(sniff.Detect(payload)) }
