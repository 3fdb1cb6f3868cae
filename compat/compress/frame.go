package compress

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/pierrec/lz4/v4"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// LZ4Frame returns the counterpart of LZ4CodecV2 in Redisson 3.24.x, which writes
// LZ4's frame format. For other releases, use [LZ4].
//
// That codec reads only as many bytes as the compressed payload has, and only one
// block. So Encode does not compress, and refuses a payload of over 4 MiB.
func LZ4Frame[T any](inner compat.Codec[T], options ...Option) *Codec[T] {
	return newCodec(&lz4Frame, inner, options)
}

const (
	frameHeader  = "\x04\x22\x4d\x18\x60\x70\x73" // independent blocks of up to 4 MiB, with no checksums
	maxBlock     = 4 << 20
	uncompressed = 1 << 31 // in a block's size
)

var lz4Frame = algorithm{
	name: "LZ4Frame", format: sniff.LZ4Frame, expandUpTo: readFrame,
	compress: func(plain []byte) ([]byte, error) {
		if len(plain) > maxBlock {
			return nil, fmt.Errorf("compress: encode LZ4Frame: the payload has %d bytes, and Redisson 3.24 reads at most %d", len(plain), maxBlock)
		}
		payload := []byte(frameHeader)
		if len(plain) > 0 {
			payload = append(binary.LittleEndian.AppendUint32(payload, uint32(len(plain))|uncompressed), plain...)
		}
		return binary.LittleEndian.AppendUint32(payload, 0), nil
	},
}

func readFrame(payload []byte, limit int) ([]byte, error) {
	// The library takes a frame that is cut short between blocks for a whole one.
	if sniff.Detect(payload) != sniff.LZ4Frame {
		return nil, errors.New("the payload is not one whole frame")
	}
	reader := lz4.NewReader(bytes.NewReader(payload))
	defer reader.Reset(nil) // gives its block buffers back, if reading stops early
	return io.ReadAll(io.LimitReader(reader, int64(limit)))
}
