package databind

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

var errWholeSeconds = errors.New("found a whole number where Jackson writes seconds with a fraction; if it counts milliseconds, use WithMillis")

func isWhole(n Node) bool { return !strings.ContainsAny(n.text(), ".eE") }

// parseTime reads each form that timeNode writes, whatever the mapper's own is.
func (d *decoder) parseTime(t *schema.Type, n Node) (time.Time, error) {
	switch {
	case n.Kind == String:
		return d.parseTimeText(t, n.Text)
	case n.isNumber() && (t.Kind == schema.Date || isMoment(t) && d.Millis):
		milli, err := parseInteger(n)
		if err != nil && t.Kind == schema.Date && strings.Contains(n.Text, ".") {
			err = fmt.Errorf("%w; seconds with a fraction need the tag option \"instant\", \"offsetdatetime\" or \"zoneddatetime\"", err)
		}
		return time.UnixMilli(milli).UTC(), err
	case n.isNumber() && isMoment(t) && isWhole(n):
		return time.Time{}, errWholeSeconds
	case n.isNumber() && isMoment(t):
		return parseInstant(n.text())
	case n.Kind == Array && t.Kind == schema.LocalDate && n.Int == 3,
		n.Kind == Array && t.Kind == schema.LocalDateTime && n.Int >= 5 && n.Int <= 7:
		return d.parseTimeParts(t, n, schema.Local{}, 0)
	case n.Kind == Array && t.Kind == schema.LocalTime && n.Int >= 2 && n.Int <= 4:
		return d.parseTimeParts(t, n, schema.Local{0, 1, 1}, 3)
	}
	return time.Time{}, fmt.Errorf("found %s where a %s is expected%s", kindNames[n.Kind], t.Class, adviseTimeTag(n))
}

// adviseTimeTag names the tag options of the classes that are written like n.
func adviseTimeTag(n Node) string {
	switch {
	case n.Kind != Array:
		return ""
	case n.Int >= 5:
		return `; a LocalDateTime needs the tag option "localdatetime"`
	default:
		return `; a LocalDate needs the tag option "localdate", and a LocalTime "localtime"`
	}
}

// parseTimeParts completes local with an array's items, from the given part on.
func (d *decoder) parseTimeParts(t *schema.Type, n Node, local schema.Local, first int) (time.Time, error) {
	items := d.items(n)
	for i := range int(n.Int) {
		item := items.next()
		if !item.isNumber() {
			return time.Time{}, fmt.Errorf("part %d of a %s is not an int", i, t.Class)
		}
		part, err := parseInteger(item)
		if err != nil || part != int64(int32(part)) {
			return time.Time{}, fmt.Errorf("part %d of a %s is not an int", i, t.Class)
		}
		local[first+i] = int(part)
	}
	if d.Millis {
		local[len(local)-1] = min(max(local[len(local)-1], -1), 1000) * int(time.Millisecond)
	}
	return local.Time()
}

// splitSeconds reads a number of seconds. Java prints one below a millionth with
// an exponent, unless its mapper is Redisson's own.
func splitSeconds(text string) (second, nano int64, ok bool) {
	mantissa, exponent, scientific := strings.Cut(text, "E-")
	if second, nano, ok = javatext.ParseSeconds(mantissa); !scientific {
		return second, nano, ok
	}
	if !ok || len(exponent) != 1 || !javatext.IsDigits(exponent) || second <= -10 || second >= 10 {
		return 0, 0, false
	}
	nano += second * 1e9
	for range exponent[0] - '0' {
		if nano%10 != 0 {
			return 0, 0, false
		}
		nano /= 10
	}
	return nano / 1e9, nano % 1e9, true
}

func parseInstant(text string) (time.Time, error) {
	switch second, nano, ok := splitSeconds(text); {
	case !ok:
		return time.Time{}, fmt.Errorf("%.40q is not an Instant's seconds", text)
	case nano < 0:
		return time.Time{}, errEarlyInstant
	default:
		return schema.NewInstant(second, nano)
	}
}

func splitMillis(text string) (second, nano int64, ok bool) {
	milli, err := strconv.ParseInt(text, 10, 64)
	return milli / 1000, milli % 1000 * int64(time.Millisecond), err == nil
}

func (m *Mapper) parseDuration(n Node) (time.Duration, error) {
	split := splitSeconds
	switch {
	case n.Kind == String:
		split = javatext.ParseDuration
	case !n.isNumber():
		return 0, fmt.Errorf("found %s where a Duration is expected", kindNames[n.Kind])
	case m.Millis:
		split = splitMillis
	case isWhole(n):
		return 0, errWholeSeconds
	}
	switch second, nano, ok := split(n.text()); {
	case !ok:
		return 0, fmt.Errorf("%.40q is not a Duration", n.text())
	case nano < 0:
		return schema.NewDuration(second-1, nano+1e9)
	default:
		return schema.NewDuration(second, nano)
	}
}

func (m *Mapper) parseTimeText(t *schema.Type, text string) (time.Time, error) {
	zone, own, standard := m.zone(t), m.layout(t), offsetLayout(text)
	var region string
	switch t.Kind {
	case schema.LocalDate:
		zone, standard = time.UTC, time.DateOnly
	case schema.LocalDateTime:
		zone, standard = time.UTC, isoLocalDateTime
	case schema.LocalTime:
		zone, standard = time.UTC, isoLocalTime
	case schema.ZonedDateTime: // WRITE_DATES_WITH_ZONE_ID appends "[Europe/Paris]"
		if start := strings.LastIndexByte(text, '['); start > 0 && strings.HasSuffix(text, "]") && own == "" {
			text, region = text[:start], text[start+1:len(text)-1]
			standard = offsetLayout(text)
		}
	default:
	}
	for _, layout := range [...]string{own, standard} {
		if layout == "" {
			continue
		}
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			if at.Hour() == 12 && lacksHalfOfDay(layout) { // Java takes such a time for the morning
				local := schema.LocalOf(at)
				at = time.Date(local[0], time.Month(local[1]), local[2], 0, local[4], local[5], local[6], at.Location())
			}
			return settleTime(t, at, region)
		}
	}
	advice := "see the tag option layout"
	if t.Kind == schema.Date {
		advice += m.jsonAdvice(" and WithDateFormat")
	} else {
		advice += fmt.Sprintf(" and WithTimeFormat(%s, …)", objectmapper.TimeClass(t.Kind-schema.Instant))
	}
	for _, local := range [...][2]string{{time.DateOnly, "localdate"}, {isoLocalDateTime, "localdatetime"}, {isoLocalTime, "localtime"}} {
		if _, err := time.Parse(local[0], text); err == nil {
			advice = fmt.Sprintf("it may need the tag option %q, or else %s", local[1], advice)
		}
	}
	return time.Time{}, fmt.Errorf("%.60q is not a %s in the layout %q; %s", text, t.Class, cmp.Or(own, standard), advice)
}

// offsetLayout returns the variant of ISO 8601 that suits the end of text.
func offsetLayout(text string) string {
	switch len(text) - strings.LastIndexAny(text, "+-") {
	case len("+0800"):
		return "2006-01-02T15:04:05Z0700"
	case len("+08:00:00"):
		return isoOffsetSeconds
	default:
		return time.RFC3339
	}
}

// settleTime gives a parsed time the zone that its class decodes in.
func settleTime(t *schema.Type, at time.Time, region string) (time.Time, error) {
	switch {
	case t.Kind == schema.LocalTime:
		return schema.NewLocalTime(at.Hour(), at.Minute(), at.Second(), at.Nanosecond())
	case region != "":
		zone, err := schema.LoadZone(region)
		if err != nil {
			return time.Time{}, err
		}
		return at.In(zone), checkTextYear(t, at)
	case hasOffset(t):
		_, offset := at.Zone()
		at, err := schema.LocalOf(at).AtOffset(offset)
		return at, cmp.Or(err, checkTextYear(t, at))
	default:
		return at.UTC(), checkTextYear(t, at)
	}
}
