package databind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/rdelay/rdelay/compat/internal/javatext"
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
	case d == 0:
		return Node{Kind: Number, Text: "0.0"}
	default:
		return Node{Kind: Number, Text: javatext.FormatSeconds(d)}
	}
}

// timeNode writes a number or an array unless a layout or the mapper asks for text.
func (m *Mapper) timeNode(t *schema.Type, v reflect.Value) (Node, error) {
	at, err := t.Time(v)
	switch {
	case err != nil:
		return Node{}, err
	case t.Layout != "" || m.DateLayout != "" || m.Jackson3:
		return m.timeText(t, at)
	case t.Kind == schema.Date:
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
	layout := t.Layout
	switch t.Kind {
	case schema.Date:
		at, layout = at.Truncate(time.Millisecond).In(m.zone(t)), cmp.Or(layout, m.DateLayout, isoDate)
	case schema.Instant:
		if at = at.In(m.zone(t)); layout == "" {
			at, layout = at.UTC(), instantLayout(at)
		}
	case schema.LocalDate:
		layout = cmp.Or(layout, time.DateOnly)
	case schema.LocalTime:
		return StringNode(at.Format(cmp.Or(layout, isoLocalTime))), nil
	case schema.OffsetDateTime, schema.ZonedDateTime:
		at = at.In(cmp.Or(t.Zone, at.Location()))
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

func (m *Mapper) zone(t *schema.Type) *time.Location { return cmp.Or(t.Zone, m.Zone, time.UTC) }
