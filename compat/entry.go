package compat

import (
	"encoding/binary"
	"errors"
)

var errMalformedEntry = errors.New("entry fits neither of Redisson's layouts")

const (
	shortTagSize = 8 // up to Redisson 3.21.0: the id alone
	longTagSize  = 9 // since 3.21.1: the id's length, which is 8, and the id
	lengthSize   = 8
)

// Entry is a pending item as the timeout set and the order list hold it: a tag,
// the payload's length in 8 little-endian bytes, and the payload.
type Entry struct {
	// Tag is every byte before the length, and keeps equal payloads apart.
	// Redisson writes 8 random bytes, since 3.21.1 after a byte that counts them.
	Tag     string
	Payload []byte
}

// NewTag returns a tag that every Redisson release can read: a count of 7 and
// then the low 7 bytes of serial, which together fill the 8 bytes that older
// releases skip. Tags sort as their serials do.
func NewTag(serial uint64) string {
	var tag [shortTagSize]byte
	binary.BigEndian.PutUint64(tag[:], serial)
	tag[0] = shortTagSize - 1
	return string(tag[:])
}

// ValidTag reports whether tag has the form of one of the two layouts.
func ValidTag(tag string) bool {
	return len(tag) == shortTagSize || len(tag) == longTagSize && tag[0] == longTagSize-1
}

// Bytes returns the entry as Redis stores it.
func (e Entry) Bytes() []byte {
	raw := make([]byte, 0, len(e.Tag)+lengthSize+len(e.Payload))
	raw = append(raw, e.Tag...)
	raw = binary.LittleEndian.AppendUint64(raw, uint64(len(e.Payload)))
	return append(raw, e.Payload...)
}

// ParseEntry reads an entry of either layout. The payload shares raw's memory.
func ParseEntry(raw []byte) (Entry, error) {
	for _, tagSize := range [...]int{longTagSize, shortTagSize} {
		if len(raw) < tagSize+lengthSize {
			continue
		}
		entry := Entry{Tag: string(raw[:tagSize]), Payload: raw[tagSize+lengthSize:]}
		if ValidTag(entry.Tag) && binary.LittleEndian.Uint64(raw[tagSize:]) == uint64(len(entry.Payload)) {
			return entry, nil
		}
	}
	return Entry{}, errMalformedEntry
}
