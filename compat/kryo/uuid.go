package kryo

import (
	"encoding/binary"

	"github.com/google/uuid"
)

// WithUUIDFields matches Redisson 3.19.0, the one release whose Kryo5Codec writes a
// UUID as its two long fields.
func WithUUIDFields() Option {
	return Option{func(s *settings) { s.uuidFields = true }}
}

func (e *encoder) uuid(id uuid.UUID) {
	most, least := binary.BigEndian.Uint64(id[:8]), binary.BigEndian.Uint64(id[8:])
	if e.uuidFields {
		e.zigzag(int64(least))
		e.zigzag(int64(most))
	} else {
		e.buf = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(e.buf, most), least)
	}
}

func (d *decoder) uuid() (id uuid.UUID) {
	var most, least uint64
	if d.uuidFields {
		least, most = uint64(d.zigzag()), uint64(d.zigzag())
	} else {
		most, least = d.fixed(8), d.fixed(8)
	}
	binary.BigEndian.PutUint64(id[:8], most)
	binary.BigEndian.PutUint64(id[8:], least)
	// Two long varints, read as 16 plain bytes, always give a version of 8 or more.
	d.signs.oddUUID = d.signs.oddUUID || id.Variant() != uuid.RFC4122 || id.Version() < 1 || id.Version() > 7
	d.signs.hasUUID = true
	return id
}
