package jackson

import (
	"fmt"
	"time"

	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// WithDateFormat matches a mapper that writes a Date as text, by a layout of
// package time and in the given zone. Java's "yyyy-MM-dd HH:mm:ss" is
// [time.DateTime]. A mapper that only disables WRITE_DATES_AS_TIMESTAMPS has the
// layout "2006-01-02T15:04:05.000-07:00" in UTC.
//
// Such a mapper writes the classes of java.time as ISO 8601.
func WithDateFormat(layout string, zone *time.Location) Option {
	return option(func(m *databind.Mapper) {
		if err := schema.CheckLayout(layout); err != nil {
			m.Err = fmt.Errorf("WithDateFormat: %w", err)
		} else if zone == nil {
			m.Err = errNoZone("WithDateFormat")
		}
		m.DateLayout, m.DateLocation, m.DateZone = layout, zone, zoneName(zone)
	})
}

// WithZone matches setTimeZone. It is the zone of each time that has a layout and
// no zone of its own, and an OffsetDateTime or a ZonedDateTime is written in it.
func WithZone(zone *time.Location) Option {
	return option(func(m *databind.Mapper) {
		if zone == nil {
			m.Err = errNoZone("WithZone")
		}
		m.Location, m.Zone = zone, zoneName(zone)
	})
}

// Zone returns the zone that Java calls by a name like "GMT+8" or "Asia/Shanghai".
// For an unknown name it returns nil, which the options refuse.
func Zone(name string) *time.Location {
	zone, _ := schema.ParseZone(name)
	return zone
}

func errNoZone(option string) error {
	return fmt.Errorf(`%s needs a zone, such as time.UTC or Zone("GMT+8"); for a name like "Asia/Shanghai" on a machine with no zone database, import time/tzdata`, option)
}

// zoneName is the inverse of Zone.
func zoneName(zone *time.Location) string {
	if name := zone.String(); name != "" && Zone(name) != nil {
		return name
	}
	return "GMT" + time.Unix(0, 0).In(zone).Format("-07:00")
}

// WithJavaTimeModule matches a Jackson 2 mapper that has JavaTimeModule, without
// which it cannot write the classes of java.time, such as Instant and Duration.
func WithJavaTimeModule() Option {
	return option(func(m *databind.Mapper) { m.JavaTime = true })
}

// TimeClass is a class of package java.time.
type TimeClass int

// The classes that can have a format.
const (
	Instant        = TimeClass(objectmapper.Instant)
	LocalDate      = TimeClass(objectmapper.LocalDate)
	LocalDateTime  = TimeClass(objectmapper.LocalDateTime)
	LocalTime      = TimeClass(objectmapper.LocalTime)
	OffsetDateTime = TimeClass(objectmapper.OffsetDateTime)
	ZonedDateTime  = TimeClass(objectmapper.ZonedDateTime)
)

// WithTimeFormat matches a mapper that has a serializer with a pattern for a class,
// such as new LocalDateTimeSerializer(formatter). The layout is one of package time,
// and a field's own goes before it. It implies [WithJavaTimeModule].
func WithTimeFormat(class TimeClass, layout string) Option {
	return option(func(m *databind.Mapper) {
		if err := schema.CheckLayout(layout); err != nil {
			m.Err = fmt.Errorf("WithTimeFormat: %w", err)
		} else if class < Instant || class > ZonedDateTime {
			m.Err = fmt.Errorf("WithTimeFormat takes a constant such as LocalDateTime, not %d", class)
		} else {
			m.Layouts[class], m.JavaTime = layout, true
		}
	})
}

// WithTimestamps matches a mapper of Jackson 3 that enables WRITE_DATES_AS_TIMESTAMPS,
// and so writes times as numbers, as Jackson 2 does.
func WithTimestamps() Option {
	return option(func(m *databind.Mapper) { m.Timestamps = true })
}

// WithMillis matches a mapper that disables WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS,
// and so counts the classes of java.time in milliseconds.
func WithMillis() Option {
	return option(func(m *databind.Mapper) { m.Millis = true })
}
