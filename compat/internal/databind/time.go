package databind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

const (
	isoDate          = "2006-01-02T15:04:05.000Z07:00"
	isoLocalDateTime = "2006-01-02T15:04:05.999999999"
	isoLocalTime     = "15:04:05.999999999"
	isoOffsetSeconds = isoLocalDateTime + "Z07:00:00"

	// Java prints an earlier Date in the Julian calendar, and Go cannot.
	firstGregorianYear = 1583
)

var errEarlyInstant = errors.New("releases of Jackson disagree on the number for a fraction of a second before 1970; have the mapper write dates as text")

// isMoment reports whether Jackson's number for t is the seconds since 1970.
func isMoment(t *schema.Type) bool { return t.Kind == schema.Instant || hasOffset(t) }

func hasOffset(t *schema.Type) bool {
	return t.Kind == schema.OffsetDateTime || t.Kind == schema.ZonedDateTime
}

// durationNode ignores the mapper's date format, as Jackson does.
func (m *Mapper) durationNode(d time.Duration) Node {
	switch {
	case m.Jackson3:
		return StringNode(javatext.FormatDuration(d))
	case m.Millis:
		return Node{Kind: Int, Int: d.Milliseconds()}
	case d == 0:
		return Node{Kind: Number, Text: "0.0"}
	default:
		return Node{Kind: Number, Text: javatext.FormatSeconds(d)}
	}
}

// timeNode writes a number or an array unless a layout or the mapper asks for text.
func (m *Mapper) timeNode(t *schema.Type, v reflect.Value, asString bool) (Node, error) {
	at, err := t.Time(v)
	switch {
	case err != nil:
		return Node{}, err
	case asString || m.isText(t):
		return m.timeText(t, at)
	case t.Kind == schema.Date || isMoment(t) && m.Millis:
		return Node{Kind: Int, Int: at.UnixMilli()}, nil
	case isMoment(t) && at.Equal(time.Unix(0, 0)):
		return Node{Kind: Number, Text: "0.0"}, nil
	case isMoment(t) && at.Unix() < 0 && at.Nanosecond() != 0:
		return Node{}, errEarlyInstant
	case isMoment(t):
		return Node{Kind: Number, Text: fmt.Sprintf("%d.%09d", at.Unix(), at.Nanosecond())}, nil
	}
	local := schema.LocalOf(at)
	parts := local[:]
	if t.Kind == schema.LocalDate {
		parts = parts[:3]
	}
	for len(parts) > 5 && parts[len(parts)-1] == 0 {
		parts = parts[:len(parts)-1]
	}
	if m.Millis {
		local[len(local)-1] /= int(time.Millisecond)
	}
	if t.Kind == schema.LocalTime {
		parts = parts[3:]
	}
	n := Node{Kind: Array, Items: make([]Node, len(parts))}
	for i, part := range parts {
		n.Items[i] = Node{Kind: Int, Int: int64(part)}
	}
	return n, nil
}

func (m *Mapper) timeText(t *schema.Type, at time.Time) (Node, error) {
	layout := m.layout(t)
	switch t.Kind {
	case schema.Date:
		if at = at.Truncate(time.Millisecond).In(m.zone(t)); m.Jackson3 {
			layout = cmp.Or(layout, isoDate)
		}
		if layout = cmp.Or(layout, objectmapper.ISODate); at.Hour() >= 12 && lacksHalfOfDay(layout) {
			return Node{}, fmt.Errorf("Java would read %s as 12 hours earlier, since its pattern has hh with no a", at.Format(time.DateTime)) //nolint:staticcheck // a proper noun
		}
	case schema.Instant:
		if at = at.In(m.zone(t)); layout == "" {
			at, layout = at.UTC(), instantLayout(at)
		}
	case schema.LocalDate:
		layout = cmp.Or(layout, time.DateOnly)
	case schema.LocalTime:
		return StringNode(at.Format(cmp.Or(layout, isoLocalTime))), nil
	case schema.OffsetDateTime, schema.ZonedDateTime:
		at = at.In(cmp.Or(t.Zone, m.Location, at.Location()))
		if _, offset := at.Zone(); offset%60 != 0 {
			layout = cmp.Or(layout, isoOffsetSeconds)
		}
		layout = cmp.Or(layout, time.RFC3339Nano)
	default:
		layout = cmp.Or(layout, isoLocalDateTime)
	}
	return StringNode(at.Format(layout)), checkTextYear(t, at)
}

// instantLayout gives the fraction in groups of three digits, as Instant.toString does.
func instantLayout(at time.Time) string {
	fraction := ".000000000"
	for unit := 1000; unit <= 1e9 && at.Nanosecond()%unit == 0; unit *= 1000 {
		if fraction = fraction[:len(fraction)-3]; fraction == "." {
			return "2006-01-02T15:04:05Z"
		}
	}
	return "2006-01-02T15:04:05" + fraction + "Z"
}

func checkTextYear(t *schema.Type, at time.Time) error {
	first := 1
	if t.Kind == schema.Date {
		first = firstGregorianYear
	}
	if at.Year() < first || at.Year() > 9999 {
		return fmt.Errorf("as text, a %s is limited to the years %d to 9999, not %d", t.Class, first, at.Year())
	}
	return nil
}

// layout returns the field's own or else the mapper's, and "" for ISO 8601.
func (m *Mapper) layout(t *schema.Type) string {
	if t.Kind == schema.Date {
		return cmp.Or(t.Layout, m.DateLayout)
	}
	return cmp.Or(t.Layout, m.Layouts[t.Kind-schema.Instant])
}

// isText is also true of a Date whose @JsonFormat gives only a zone.
func (m *Mapper) isText(t *schema.Type) bool {
	return m.layout(t) != "" || m.DateLayout != "" || m.Jackson3 && !m.Timestamps || t.Kind == schema.Date && t.Zone != nil
}

// zone returns the one in which a text with no offset is meant. The zone of the
// mapper's date format does not reach a field that has a pattern of its own.
func (m *Mapper) zone(t *schema.Type) *time.Location {
	if t.Kind == schema.Date && t.Layout == "" {
		return cmp.Or(t.Zone, m.DateLocation, m.Location, time.UTC)
	}
	return cmp.Or(t.Zone, m.Location, time.UTC)
}

// lacksHalfOfDay reports whether a layout shows a clock of 12 hours, and neither AM nor PM.
func lacksHalfOfDay(layout string) bool {
	return strings.Contains(layout, "3") && !strings.Contains(layout, "15") && !strings.Contains(layout, "PM") && !strings.Contains(layout, "pm")
}

func (m *Mapper) checkTime(t *schema.Type) error {
	switch {
	case t.IsJavaTime() && lacksHalfOfDay(m.layout(t)):
		return fmt.Errorf("the layout %q has a clock of 12 hours and no PM, so not even Java can read its %s back", m.layout(t), t.Class)
	case t.Layout != "" && t.Zone == nil && (t.Kind == schema.Date || t.Kind == schema.Instant) && !strings.Contains(t.Layout, "07") &&
		m.Location == nil && m.DateLocation != nil && m.DateLocation != time.UTC:
		return errors.New("the zone of WithDateFormat does not reach a field with a pattern of its own; " +
			"add WithZone, with the zone that the mapper's setTimeZone is given, or with time.UTC if there is no such call")
	}
	return nil
}
