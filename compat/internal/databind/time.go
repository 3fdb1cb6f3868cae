package databind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

const (
	isoDate          = "2006-01-02T15:04:05.000Z07:00"
	isoLocalDateTime = "2006-01-02T15:04:05.999999999"

	// Java prints an earlier Date in the Julian calendar, and Go cannot.
	firstGregorianYear = 1583
)

var errEarlyInstant = errors.New("releases of Jackson disagree on the number for a fraction of a second before 1970; have the mapper write dates as text")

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
	case t.Kind == schema.Instant && at.Equal(time.Unix(0, 0)):
		return Node{Kind: Number, Text: "0.0"}, nil
	case t.Kind == schema.Instant && at.Unix() < 0 && at.Nanosecond() != 0:
		return Node{}, errEarlyInstant
	case t.Kind == schema.Instant:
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

// parseTime reads each form that timeNode writes, whatever the mapper's own is.
func (m *Mapper) parseTime(t *schema.Type, n Node) (time.Time, error) {
	switch {
	case n.Kind == String:
		return m.parseTimeText(t, n.Text)
	case n.isNumber() && t.Kind == schema.Date:
		milli, err := parseInteger(n)
		return time.UnixMilli(milli).UTC(), err
	case n.isNumber() && t.Kind == schema.Instant:
		return parseInstant(n.text())
	case n.Kind == Array && t.Kind == schema.LocalDate && len(n.Items) == 3,
		n.Kind == Array && t.Kind == schema.LocalDateTime && len(n.Items) >= 5 && len(n.Items) <= 7:
		var local schema.Local
		for i, item := range n.Items {
			part, err := parseInteger(item)
			if err != nil || !item.isNumber() || part != int64(int32(part)) {
				return time.Time{}, fmt.Errorf("part %d of a %s is not an int", i, t.Class)
			}
			local[i] = int(part)
		}
		return local.Time()
	}
	return time.Time{}, fmt.Errorf("found %s where a %s is expected", kindNames[n.Kind], t.Class)
}

func parseInstant(text string) (time.Time, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	second, err := parseInteger(StringNode(whole))
	nano, fractionErr := parseInteger(StringNode(fraction + strings.Repeat("0", max(9-len(fraction), 0))))
	switch {
	case err != nil || fractionErr != nil || len(fraction) > 9:
		return time.Time{}, fmt.Errorf("%.40q is not an Instant's seconds", text)
	case nano != 0 && whole[0] == '-':
		return time.Time{}, errEarlyInstant
	}
	return schema.NewInstant(second, nano)
}

func (m *Mapper) parseTimeText(t *schema.Type, text string) (time.Time, error) {
	zone, layouts := m.zone(t), []string{t.Layout, time.RFC3339}
	switch t.Kind {
	case schema.Date:
		layouts = []string{cmp.Or(t.Layout, m.DateLayout), time.RFC3339, "2006-01-02T15:04:05Z0700"}
	case schema.LocalDate:
		zone, layouts[1] = time.UTC, time.DateOnly
	case schema.LocalDateTime:
		zone, layouts[1] = time.UTC, isoLocalDateTime
	default:
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil && layout != "" {
			return at.UTC(), checkTextYear(t, at)
		}
	}
	return time.Time{}, fmt.Errorf("%.60q is not a %s in the layout %q; see the tag option layout%s",
		text, t.Class, cmp.Or(layouts[0], layouts[1]), m.jsonAdvice(" and WithDateFormat"))
}
