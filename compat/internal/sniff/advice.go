package sniff

import (
	"encoding/json"
	"fmt"
	"slices"
)

var advice = [...]string{
	Text:          "StringCodec's text, which compat.String reads",
	JSON:          "JSON, which compat.JSON or package compat/jackson reads",
	Jackson:       "JsonJacksonCodec's, which package compat/jackson reads",
	Kryo:          "Kryo5Codec's, which package compat/kryo reads",
	MsgPack:       "MsgPackJacksonCodec's, which package compat/msgpack reads",
	Marshalling:   "MarshallingCodec's, which package compat/marshalling reads",
	Serialization: "SerializationCodec's, which package compat/serialization reads",
	LZ4:           "LZ4Codec's, which compress.LZ4 reads",
	Snappy:        "SnappyCodecV2's, which compress.Snappy reads",
	Zstd:          "ZStdCodec's, which compress.Zstd reads",
	LZ4Frame:      "that of Redisson 3.24's LZ4CodecV2, which compress.LZ4Frame reads",
}

// Hint adds to a decoder's error the codec that the payload seems to be from,
// unless that is one of the decoder's own formats.
func Hint(err error, payload []byte, own ...Format) error {
	format := Detect(payload)
	if format == Unknown || slices.Contains(own, format) {
		return err
	}
	return fmt.Errorf("%w (the payload looks like %s)", err, advice[format])
}

// Mismatch is for a payload that the named codec cannot decode. It returns an error
// that names both codecs if the payload seems to be another's, and otherwise nil.
func Mismatch(codec string, payload []byte, own ...Format) error {
	format := Detect(payload)
	// Whether JSON names a class, or is a bare number, depends on the value too.
	readsJSON := slices.Contains(own, JSON) || slices.Contains(own, Jackson)
	if format == Unknown || slices.Contains(own, format) || readsJSON && format != Kryo && json.Valid(payload) {
		return nil
	}
	return Blame(codec, format)
}

// Blame returns the error for a codec that has met a payload of another format.
func Blame(codec string, format Format) error {
	return fmt.Errorf("the codec is %s, and a payload looks like %s", codec, advice[format])
}
