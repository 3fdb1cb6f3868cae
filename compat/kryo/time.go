package kryo

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

func (e *encoder) duration(d time.Duration) {
	second, nano := schema.SplitDuration(d)
	e.buf = binary.LittleEndian.AppendUint64(e.buf, uint64(second))
	e.varint(uint64(nano))
}

func (e *encoder) time(t *schema.Type, v reflect.Value) error {
	at, err := t.Time(v)
	switch {
	case err != nil:
		return err
	case t.Kind == schema.Date:
		e.varint(uint64(at.UnixMilli()))
		return nil
	case t.Kind == schema.Instant:
		e.varint(uint64(at.Unix()))
		e.varint(uint64(at.Nanosecond()))
		return nil
	}
	local := schema.LocalOf(at)
	if t.Kind != schema.LocalTime {
		e.varint(uint64(uint32(local[0])))
		e.buf = append(e.buf, byte(local[1]), byte(local[2]))
	}
	if t.Kind != schema.LocalDate {
		if e.buf = local.AppendClock(e.buf); at.Nanosecond() != 0 {
			e.varint(uint64(at.Nanosecond()))
		}
	}
	switch _, offset := at.Zone(); {
	case t.Kind == schema.ZonedDateTime:
		return e.string(zoneID(at), maxShortASCII)
	case t.Kind == schema.OffsetDateTime && offset%schema.OffsetUnit == 0:
		e.byte(byte(offset / schema.OffsetUnit))
	case t.Kind == schema.OffsetDateTime:
		e.buf = binary.LittleEndian.AppendUint32(append(e.buf, schema.OffsetInFull), uint32(offset))
	}
	return nil
}

// zoneID keeps the moment where the region would lose it. Kryo writes no offset,
// and reads a time that a zone shows twice as the earlier one.
func zoneID(at time.Time) string {
	id, _ := schema.ZoneID(at)
	if read, err := schema.LocalOf(at).InZone(id); err != nil || !read.Equal(at) {
		_, offset := at.Zone()
		return schema.OffsetID(offset)
	}
	return id
}

func (d *decoder) time(kind schema.Kind) (time.Time, error) {
	local := schema.Local{0, 1, 1} // the day of a LocalTime
	switch kind {
	case schema.Date:
		return time.UnixMilli(int64(d.varint())).UTC(), nil
	case schema.Instant:
		return schema.NewInstant(int64(d.varint()), int64(d.varint()))
	case schema.LocalTime:
	default:
		year := d.varint()
		if year > math.MaxUint32 {
			return time.Time{}, fmt.Errorf("%d is not a year", year)
		}
		local = schema.Local{int(int32(year)), int(d.byte()), int(d.byte())}
	}
	if kind != schema.LocalDate {
		local.ReadClock(d.byte, func() int { return d.count(d.varint()) })
	}
	switch {
	case kind == schema.ZonedDateTime:
		return local.InZone(d.string(maxShortASCII))
	case kind != schema.OffsetDateTime:
		return local.Time()
	case d.skip(schema.OffsetInFull):
		return local.AtOffset(int(int32(d.fixed(4))))
	default:
		return local.AtOffset(int(int8(d.byte())) * schema.OffsetUnit)
	}
}
