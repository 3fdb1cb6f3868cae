package compat

// String returns the counterpart of Redisson's StringCodec: the string's UTF-8
// bytes and nothing else.
func String() Codec[string] { return stringCodec{} }

type stringCodec struct{}

func (stringCodec) Encode(value string) ([]byte, error)   { return []byte(value), nil }
func (stringCodec) Decode(payload []byte) (string, error) { return string(payload), nil }

// Bytes returns the counterpart of Redisson's ByteArrayCodec. It passes
// payloads through unchanged, so it can read a queue of any codec.
func Bytes() Codec[[]byte] { return bytesCodec{} }

type bytesCodec struct{}

func (bytesCodec) Encode(value []byte) ([]byte, error)   { return value, nil }
func (bytesCodec) Decode(payload []byte) ([]byte, error) { return payload, nil }
