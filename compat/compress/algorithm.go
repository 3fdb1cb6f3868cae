package compress

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// algorithm is a way to compress, framed as Redisson frames it.
type algorithm struct {
	name     string
	format   sniff.Format
	maxRatio uint64 // the most bytes that one can expand to

	compress func(plain []byte) ([]byte, error)
	// split returns the uncompressed size that a payload declares, and what to expand.
	split func(payload []byte) (size uint64, body []byte, ok bool)
	// expand writes no further than the end of buffer.
	expand func(buffer, body []byte) ([]byte, error)
	// expandUpTo replaces those two where a payload declares no size.
	expandUpTo func(payload []byte, limit int) ([]byte, error)
}

// LZ4 and Zstandard payloads start with their uncompressed size, as a Java int.
const sizePrefix = 4

func withSizePrefix(plain []byte, room int) []byte {
	return binary.BigEndian.AppendUint32(make([]byte, 0, sizePrefix+room), uint32(len(plain)))
}

func splitSizePrefix(payload []byte) (uint64, []byte, bool) {
	if len(payload) < sizePrefix {
		return 0, nil, false
	}
	return uint64(binary.BigEndian.Uint32(payload)), payload[sizePrefix:], true
}

var lz4Block = algorithm{
	name: "LZ4", format: sniff.LZ4, maxRatio: 255, split: splitSizePrefix,
	compress: func(plain []byte) ([]byte, error) {
		payload := withSizePrefix(plain, lz4.CompressBlockBound(len(plain)))
		n, err := lz4.CompressBlock(plain, payload[sizePrefix:cap(payload)], nil)
		return payload[:sizePrefix+n], err
	},
	expand: func(buffer, body []byte) ([]byte, error) {
		n, err := lz4.UncompressBlock(body, buffer)
		return buffer[:n], err
	},
}

var snappyBlock = algorithm{
	name: "Snappy", format: sniff.Snappy, maxRatio: 22, expand: snappy.Decode,
	compress: func(plain []byte) ([]byte, error) { return snappy.Encode(nil, plain), nil },
	split: func(payload []byte) (uint64, []byte, bool) {
		size, n := binary.Uvarint(payload)
		return size, payload, n > 0
	},
}

var zstdFrame = algorithm{
	name: "Zstd", format: sniff.Zstd, maxRatio: 32 << 10, split: splitSizePrefix,
	compress: func(plain []byte) ([]byte, error) {
		encoder, err := zstdEncoder()
		if err != nil {
			return nil, err
		}
		return encoder.EncodeAll(plain, withSizePrefix(plain, len(plain)/2)), nil
	},
	expand: func(buffer, body []byte) ([]byte, error) {
		decoder, err := zstdDecoder()
		if err != nil {
			return nil, err
		}
		return decoder.DecodeAll(body, buffer[:0])
	},
}

// These start no goroutines, so they need no closing.
var (
	zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
	})
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
	})
)
