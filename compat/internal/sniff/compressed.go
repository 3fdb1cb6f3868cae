package sniff

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// ErrExpandsTooFar ends the error for a payload that is sound, but over a codec's limit.
var ErrExpandsTooFar = errors.New("compress.WithMaxSize raises it")

// LZ4 and Snappy blocks have no signature. These checks add up the lengths that a
// block declares and expand nothing, so package compat links no decompressor.

func isZstd(p []byte) bool {
	return len(p) > 4 && bytes.HasPrefix(p[4:], []byte{0x28, 0xb5, 0x2f, 0xfd})
}

// isLZ4Frame looks for a frame's header, and for blocks up to its end mark.
func isLZ4Frame(p []byte) bool {
	if len(p) < 7 || !bytes.HasPrefix(p, []byte{0x04, 0x22, 0x4d, 0x18}) {
		return false
	}
	// Each optional part is there if its flag is set.
	part := func(flag byte, size uint64) uint64 { return size * uint64(min(p[4]&flag, 1)) }
	for at := 7 + part(0x08, 8) + part(0x01, 4); at+4 <= uint64(len(p)); {
		size := binary.LittleEndian.Uint32(p[at:])
		if at += 4; size == 0 {
			return at+part(0x04, 4) == uint64(len(p))
		}
		at += uint64(size&^(1<<31)) + part(0x10, 4)
	}
	return false
}

// isLZ4 looks for a size in four bytes, and for sequences that give as many.
func isLZ4(p []byte) bool {
	if len(p) < 5 {
		return false
	}
	size, written := uint64(binary.BigEndian.Uint32(p)), uint64(0)
	// A length of 15 goes on in further bytes, up to one that is not 255.
	length := func(n byte) uint64 {
		total := uint64(n)
		for more := n == 15; more && len(p) > 0; p = p[1:] {
			total, more = total+uint64(p[0]), p[0] == 255
		}
		return total
	}
	for p = p[4:]; len(p) > 0; {
		token := p[0]
		p = p[1:]
		literals := length(token >> 4)
		if written += literals; literals+2 > uint64(len(p)) {
			return literals == uint64(len(p)) && written == size
		}
		offset := uint64(binary.LittleEndian.Uint16(p[literals:]))
		if offset == 0 || offset > written {
			return false
		}
		p = p[literals+2:]
		written += 4 + length(token&15)
	}
	return written == size
}

// snappyChunk is how much a compressor takes at a time. Within a chunk it never
// writes two literals in a row, whereas text can read as nothing else.
const snappyChunk = 64 << 10

// isSnappy looks for a size as a varint, and for elements that give as many bytes.
func isSnappy(p []byte) bool {
	size, n := binary.Uvarint(p)
	if n <= 0 || size == 0 {
		return false
	}
	var written uint64
	afterLiteral := false
	for p = p[n:]; len(p) > 0 && written < size; {
		kind, high := p[0]&3, uint64(p[0]>>2)
		operandSize := [...]uint64{max(high, 59) - 59, 1, 2, 4}[kind]
		if operandSize >= uint64(len(p)) {
			return false
		}
		var operand [4]byte
		copy(operand[:], p[1:1+operandSize])
		p = p[1+operandSize:]
		length, offset := high+1, uint64(binary.LittleEndian.Uint32(operand[:]))
		if kind == 1 {
			length, offset = 4+high&7, high>>3<<8|offset
		}
		if kind == 0 {
			if operandSize > 0 {
				length = offset + 1
			}
			if length > uint64(len(p)) || afterLiteral && written < snappyChunk {
				return false
			}
			p = p[length:]
		} else if offset == 0 || offset > written {
			return false
		}
		written, afterLiteral = written+length, kind == 0
	}
	return len(p) == 0 && written == size
}
