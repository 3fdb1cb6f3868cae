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
	FormatSerialization Format = Format(sniff.Serialization) // SerializationCodec
	FormatLZ4           Format = Format(sniff.LZ4)           // LZ4Codec or LZ4CodecV2, around any codec
	FormatSnappy        Format = Format(sniff.Snappy)        // SnappyCodecV2, around any codec
	FormatZstd          Format = Format(sniff.Zstd)          // ZStdCodec, around any codec
	FormatLZ4Frame      Format = Format(sniff.LZ4Frame)      // LZ4CodecV2 of Redisson 3.24.x, around any codec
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
	FormatLZ4:           "lz4",
	FormatSnappy:        "snappy",
	FormatZstd:          "zstd",
	FormatLZ4Frame:      "lz4frame",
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
// be valid in several formats. It does not look inside a compressed payload.
//
// To learn a queue's codec, prefer a payload that is not null; see [IsNull].
func Detect(payload []byte) Format { return Format(sniff.Detect(payload)) }

// IsNull reports whether a payload is Java's null in one of the codecs that can
// write it, uncompressed. Java programs offer null to wake a consumer.
func IsNull(payload []byte) bool { return sniff.IsNull(payload) }
