package objstream

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"time"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Each class of java.time is written as a java.time.Ser, whose one block starts
// with the class's index here.
var timeClasses = [...]string{
	timeClass, "java.time.Duration", "java.time.Instant", "java.time.LocalDate", "java.time.LocalTime",
	"java.time.LocalDateTime", "java.time.ZonedDateTime", "java.time.ZoneRegion", "java.time.ZoneOffset",
	"java.time.OffsetTime", "java.time.OffsetDateTime", "java.time.Year", "java.time.YearMonth", "java.time.MonthDay",
	"java.time.Period",
}

var timeTags = [...]byte{
	schema.Duration: 1, schema.Instant: 2, schema.LocalDate: 3, schema.LocalTime: 4, schema.LocalDateTime: 5,
	schema.ZonedDateTime: 6, schema.OffsetDateTime: 10,
}

const (
	zoneRegionTag = 7
	zoneOffsetTag = 8
)

// time stores a Duration, a Date or a time of java.time in dst.
func (r *reader) time(kind schema.Kind, v value, dst reflect.Value) error {
	if kind == schema.Date {
		at, err := r.date(v)
		schema.Set(dst, at)
		return err
	}
	if v.class.name != timeClass {
		return errForm(v.class.name)
	}
	in := r.block(v, v.class)
	in.byte()
	var err error
	if kind == schema.Duration {
		var d time.Duration
		d, err = schema.NewDuration(int64(in.uint(8)), int64(in.uint(4)))
		dst.SetInt(int64(d))
	} else {
		var at time.Time
		at, err = readTime(&in, kind, r.format)
		schema.Set(dst, at)
	}
	if in.err != nil || err == nil && in.pos < len(in.data) {
		return errForm(kind.Class())
	}
	return err
}

func (r *reader) date(v value) (time.Time, error) {
	owner := v.class.ancestor(schema.Date.Class())
	if owner == nil {
		return time.Time{}, errForm(v.class.name)
	}
	in := r.block(v, owner)
	at := time.UnixMilli(int64(in.uint(8))).UTC()
	if in.err != nil {
		return at, errForm(v.class.name)
	}
	if owner = v.class.ancestor(timestampClass); owner == nil {
		return at, nil
	}
	nanos := r.lookUp(v, owner, field{"nanos", 'I'}).bits
	if nanos >= 1e9 {
		return at, fmt.Errorf("a Timestamp has %d nanoseconds", nanos)
	}
	return at.Add(time.Duration(nanos)), nil
}

func readTime(in *input, kind schema.Kind, format Format) (time.Time, error) {
	if kind == schema.Instant {
		return schema.NewInstant(int64(in.uint(8)), int64(in.uint(4)))
	}
	var l schema.Local
	if kind != schema.LocalTime {
		l[0], l[1], l[2] = int(int32(in.uint(4))), int(in.byte()), int(in.byte())
	}
	if kind != schema.LocalDate {
		l.ReadClock(in.byte, func() int { return int(int32(in.uint(4))) })
	}
	switch kind {
	case schema.LocalTime:
		return schema.NewLocalTime(l[3], l[4], l[5], l[6])
	case schema.OffsetDateTime:
		return l.AtOffset(readOffset(in))
	case schema.ZonedDateTime:
		at, err := l.Moment(readOffset(in))
		zone, zoneErr := schema.LoadZone(readZoneID(in, format))
		if err = cmp.Or(err, zoneErr); err != nil {
			return at, err
		}
		return at.In(zone), nil
	default:
		return l.Time()
	}
}

func readOffset(in *input) (seconds int) {
	units := int8(in.byte())
	if units == schema.OffsetInFull {
		return int(int32(in.uint(4)))
	}
	return int(units) * schema.OffsetUnit
}

func appendOffset(dst []byte, seconds int) []byte {
	if seconds%schema.OffsetUnit == 0 {
		return append(dst, byte(seconds/schema.OffsetUnit))
	}
	return binary.BigEndian.AppendUint32(append(dst, schema.OffsetInFull), uint32(seconds))
}

// utfLengthSize is the size of the length that writeUTF puts first.
var utfLengthSize = [...]int{Serialization: 2, River: 4}

func readZoneID(in *input, format Format) string {
	switch in.byte() {
	case zoneOffsetTag:
		return schema.OffsetID(readOffset(in))
	case zoneRegionTag:
		return in.take(in.length(in.uint(utfLengthSize[format]), 1))
	default:
		return ""
	}
}

// appendTime appends a time of java.time, without its tag.
func appendTime(dst []byte, kind schema.Kind, at time.Time, format Format) []byte {
	if kind == schema.Instant {
		return appendUint(appendUint(dst, uint64(at.Unix()), 8), uint64(at.Nanosecond()), 4)
	}
	l := schema.LocalOf(at)
	if kind != schema.LocalTime {
		dst = append(appendUint(dst, uint64(l[0]), 4), byte(l[1]), byte(l[2]))
	}
	if kind != schema.LocalDate {
		if dst = l.AppendClock(dst); at.Nanosecond() != 0 {
			dst = appendUint(dst, uint64(at.Nanosecond()), 4)
		}
	}
	_, offset := at.Zone()
	if kind == schema.OffsetDateTime || kind == schema.ZonedDateTime {
		dst = appendOffset(dst, offset)
	}
	if kind != schema.ZonedDateTime {
		return dst
	}
	if id, region := schema.ZoneID(at); region {
		return append(appendUint(append(dst, zoneRegionTag), uint64(len(id)), utfLengthSize[format]), id...)
	}
	return appendOffset(append(dst, zoneOffsetTag), offset)
}
