package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// What an UnknownError can miss, besides the layout of one of TimeClasses.
const (
	DateZone   = "DateZone"
	MapperZone = "MapperZone"
)

// TimeClasses are the keys of Request.Layouts.
var TimeClasses = []string{"Date", "Instant", "LocalDate", "LocalDateTime", "LocalTime", "OffsetDateTime", "ZonedDateTime"}

// UnknownError reports something that the payloads cannot show, and the request lacks.
type UnknownError struct {
	Missing string
	reason  string
}

func (e *UnknownError) Error() string { return e.reason }

// otherZone stands for an unknown zone that is not UTC.
const otherZone = "GMT+8"

// The layouts that are tried. Of two that fit, the earlier is the likelier.
var dateLayouts, clockLayouts, dateTimeLayouts = func() (dates, clocks, both []string) {
	dates = []string{"2006-01-02", "2006/01/02", "20060102", "2006.01.02", "2006年01月02日", "02.01.2006", "02/01/2006", "01/02/2006", "02-01-2006", "01-02-2006"}
	clocks = []string{"15:04:05", "15:04:05.000", "15:04:05.999999999", "15:04:05.000000", "15:04:05.000000000", "15:04", "150405", "15时04分05秒"}
	for _, date := range dates {
		for _, separator := range []string{" ", "T", ""} {
			for _, clock := range clocks {
				for _, offset := range []string{"", "Z07:00", "-07:00", "-0700", "Z0700"} {
					both = append(both, date+separator+clock+offset)
				}
			}
		}
	}
	return dates, clocks, append(both, dates...)
}()

// survey is what decoding some payloads met, with the forms of times and enums left open.
type survey struct {
	err      error
	failedOn []byte
	values   int                      // that were decoded before it
	texts    map[schema.Kind][]string // of the times that have no pattern of their own
	javaTime bool                     // there was a value of that package
	millis   bool                     // a time counts those where it would count nanoseconds
}

func (s *search) survey(c Candidate, payloads [][]byte) *survey {
	seen := &survey{texts: map[schema.Kind][]string{}}
	versions := s.bind(c, seen.add)
	for _, payload := range payloads {
		_, err := versions[0].decode(payload)
		if err != nil && !slices.ContainsFunc(versions[1:], func(v version) bool { _, err := v.decode(payload); return err == nil }) {
			seen.err, seen.failedOn = err, payload
			break
		}
	}
	return seen
}

func (seen *survey) add(t *schema.Type, n databind.Node) {
	seen.values, seen.javaTime = seen.values+1, seen.javaTime || t.IsJavaTime() || t.Kind == schema.Duration
	switch isLocal := t.Kind == schema.LocalDateTime || t.Kind == schema.LocalTime; {
	case !t.IsTime() || t.Layout != "":
	case n.Kind == databind.String:
		seen.texts[t.Kind] = append(seen.texts[t.Kind], n.Text)
	case n.Kind != databind.Array:
		seen.millis = seen.millis || t.Kind != schema.Date && !strings.ContainsAny(string(n.AppendNumber(nil)), ".eE")
	case isLocal && (len(n.Items) == 7 || len(n.Items) == 4 && t.Kind == schema.LocalTime):
		// No clock gives a time that is under a microsecond past the second.
		fraction := string(n.Items[len(n.Items)-1].AppendNumber(nil))
		seen.millis = seen.millis || len(fraction) <= 3 && fraction != "0"
	}
}

func simpleName(kind schema.Kind) string { return TimeClasses[kind-schema.Date] }

// fitting returns the layouts by which each text of a class is read, and written back the same.
func (s *search) fitting(kind schema.Kind, seen *survey) []string {
	if given := s.Layouts[simpleName(kind)]; given != "" {
		return []string{given}
	}
	texts, layouts := seen.texts[kind], dateTimeLayouts
	switch {
	case texts == nil:
		return nil
	case kind == schema.LocalDate:
		layouts = dateLayouts
	case kind == schema.LocalTime:
		layouts = clockLayouts
	}
	var fit []string
	for _, layout := range layouts {
		// A literal Z after a local time says nothing of its zone.
		if kind == schema.LocalDateTime {
			layout = strings.Replace(layout, "Z07:00", "Z", 1)
		}
		if !slices.ContainsFunc(texts, func(text string) bool {
			at, err := time.Parse(layout, text)
			return err != nil || at.Format(layout) != text
		}) {
			fit = append(fit, layout)
		}
	}
	return fit
}

func layoutOf(m *objectmapper.Settings, kind schema.Kind) *string {
	if kind == schema.Date {
		return &m.DateLayout
	}
	return &m.Layouts[kind-schema.Instant]
}

func hasOffset(layout string) bool { return strings.Contains(layout, "07") }

// withTimes returns settings that read the times of a survey.
func (s *search) withTimes(m objectmapper.Settings, seen *survey) objectmapper.Settings {
	m.Millis, m.DateZone, m.Zone = seen.millis, s.DateZone, s.MapperZone
	for kind := schema.Date; kind <= schema.ZonedDateTime; kind++ {
		if layouts := s.fitting(kind, seen); layouts != nil {
			*layoutOf(&m, kind) = layouts[0]
		}
	}
	if texts := seen.texts[schema.Date]; texts != nil && hasOffset(m.DateLayout) && m.DateZone == "" {
		if at, _ := time.Parse(m.DateLayout, texts[0]); at.Format("-07:00") != "+00:00" {
			m.DateZone = at.Format("GMT-07:00")
		}
	}
	return m
}

// timeChanges try ISO 8601 in place of each layout. It follows a value's precision,
// which no layout does.
func (s *search) timeChanges(start objectmapper.Settings, seen *survey) (changes []change) {
	for kind := schema.ZonedDateTime; kind >= schema.Date; kind-- {
		if seen.texts[kind] == nil || s.Layouts[simpleName(kind)] != "" {
			continue
		}
		if !start.Jackson3 && kind != schema.Date {
			changes = append(changes, func(m *objectmapper.Settings) {
				*layoutOf(m, kind), m.DateLayout = "", cmp.Or(m.DateLayout, objectmapper.ISODate)
			})
		}
		changes = append(changes, func(m *objectmapper.Settings) { *layoutOf(m, kind) = "" })
	}
	return changes
}

// settleTimes refuses times that have more than one meaning, and drops the settings
// that the classes have no use for.
func (s *search) settleTimes(c Candidate, mapped *schema.Schema) (Candidate, error) {
	m, seen := &c.Mapper, s.survey(c, s.Payloads)
	for kind := schema.Date; kind <= schema.ZonedDateTime; kind++ {
		if err := checkOrder(kind, s.fitting(kind, seen), seen); err != nil {
			return c, err
		}
	}
	var inDateZone, inMapperZone, usesJavaTime bool
	for t := range mapped.Types() {
		usesJavaTime = usesJavaTime || t.IsJavaTime() || t.Kind == schema.Duration
		if !t.IsTime() || t.Zone != nil || t.Kind >= schema.LocalDate && t.Kind <= schema.LocalTime {
			continue
		}
		if layout := cmp.Or(t.Layout, *layoutOf(m, t.Kind)); layout != "" && !hasOffset(layout) {
			isDateFormat := t.Kind == schema.Date && t.Layout == ""
			inDateZone, inMapperZone = inDateZone || isDateFormat, inMapperZone || !isDateFormat
		}
	}
	// A Date may also be where Object is declared.
	inDateZone = inDateZone || seen.texts[schema.Date] != nil && m.DateLayout != "" && !hasOffset(m.DateLayout)
	if s.ForWriting {
		return c, nil
	}
	m.JavaTime = m.JavaTime && (usesJavaTime || seen.javaTime)
	if !inDateZone { // then one zone is all there is to give
		m.Zone = cmp.Or(m.Zone, s.DateZone)
	}
	switch {
	case inDateZone && m.DateZone == "":
		return c, &UnknownError{DateZone, fmt.Sprintf("the mapper writes a Date like %s, which does not show its time zone", example(m.DateLayout))}
	case inMapperZone && m.Zone == "":
		return c, &UnknownError{MapperZone, "a time has a pattern with no zone, so it is in the mapper's, which no payload shows"}
	case !inMapperZone && s.MapperZone == "":
		m.Zone = ""
	}
	return c, nil
}

func example(layout string) string {
	return time.Date(2027, time.January, 25, 9, 30, 0, 0, time.UTC).Format(layout)
}

// checkOrder refuses texts that fit with the day first, and with the month first.
func checkOrder(kind schema.Kind, layouts []string, seen *survey) error {
	starts := func(prefix string) bool {
		return slices.ContainsFunc(layouts, func(layout string) bool { return strings.HasPrefix(layout, prefix) })
	}
	if starts("02") && starts("01") {
		return &UnknownError{simpleName(kind), fmt.Sprintf("no %s in the sample, such as %q, shows whether the day or the month is first", simpleName(kind), seen.texts[kind][0])}
	}
	return nil
}
