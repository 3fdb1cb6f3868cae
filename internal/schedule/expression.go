package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/rdelay/rdelay/internal/fault"
)

const (
	maxExpressionSize = 1024
	// searchYears is the longest gap between two matches: a leap day on one day of the week.
	searchYears = 40
)

const crontabFields = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow

// Where both days are restricted, crontab takes either, and Spring needs both.
var (
	crontab = cron.MustNewParser(crontabFields | cron.Descriptor | cron.DowOrDom)
	spring  = cron.MustNewParser(cron.Second | crontabFields | cron.DomL | cron.DomW | cron.DowNth | cron.DowLast)
)

// parseExpression reads five fields as crontab does, and six as Spring does.
func parseExpression(expression string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(strings.ToUpper(expression))
	parser, form, text := crontab, "minute, hour, day of month, month and day of week", expression
	var err error
	switch {
	case len(expression) > maxExpressionSize:
		return nil, fault.Invalid("the cron expression has %d bytes, and the limit is %d", len(expression), maxExpressionSize)
	case strings.Contains(expression, "TZ="):
		return nil, fault.Invalid("give the time zone apart from the cron expression %.60q", expression)
	case len(fields) == 7:
		return nil, fault.Invalid("%.60q has Quartz's seven fields; leave out the year, and give the repeat an end if it needs one", expression)
	case len(fields) == 6:
		if err := checkQuartzAgrees(fields); err != nil {
			return nil, err
		}
		parser, form = spring, "second, "+form
		text, err = spellOut(fields, springValues)
	case len(fields) == 5:
		text, err = spellOut(fields, crontabValues)
	}
	var parsed cron.Schedule
	if err == nil {
		parsed, err = parser.Parse(text)
	}
	if err != nil {
		return nil, fault.Invalid("%.60q is not a cron expression of %s: %.100q", expression, form, err)
	}
	found, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, fault.Invalid("%.60q is an interval, not a cron expression", expression)
	}
	spec := *found
	spec.Location, spec.MaxSearchYears = time.UTC, searchYears
	// The parser takes a bare comma for a field, and then searches second by second.
	if min(spec.Second, spec.Minute, spec.Hour, spec.Month) == 0 || spec.Next(time.Unix(0, 0)).IsZero() {
		return nil, fault.Invalid("the cron expression %.60q matches no date", expression)
	}
	return &spec, nil
}

var (
	numberedDay = regexp.MustCompile(`(^|[,-])\d|/`)
	lateWeekday = regexp.MustCompile(`(2[89]|3[01])W`)
	steppedName = regexp.MustCompile(`[A-Z]{3}/`)
)

// checkQuartzAgrees refuses what may have been copied from Quartz, and means something else
// there. Quartz itself refuses an expression that has no ? for one of its days.
func checkQuartzAgrees(fields []string) error {
	switch dayOfMonth, month, dayOfWeek := fields[3], fields[4], fields[5]; {
	case dayOfMonth == "?" && numberedDay.MatchString(dayOfWeek):
		return fault.Invalid("Spring and Quartz read the days of the week %.40q differently; list them by name, as in MON-FRI", dayOfWeek)
	case lateWeekday.MatchString(dayOfMonth):
		return fault.Invalid("Spring and Quartz read the day %.40q differently in a month that ends on that day; LW is the last weekday", dayOfMonth)
	case (dayOfMonth == "?" || dayOfWeek == "?") && steppedName.MatchString(month):
		return fault.Invalid("Spring and Quartz read the months %.40q differently; give them as numbers", month)
	}
	return nil
}

// field is the values of one field of an expression.
type field struct {
	first, last int // those of *
	names       []string
}

var (
	months   = strings.Fields("- JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	weekdays = strings.Fields("SUN MON TUE WED THU FRI SAT")

	crontabValues = []field{{0, 59, nil}, {0, 23, nil}, {1, 31, nil}, {1, 12, months}, {0, 6, weekdays}}
	// Spring's week begins on Monday, so */2 and SUN/2 have other days than in a crontab.
	springValues = slices.Concat([]field{{0, 59, nil}}, crontabValues[:4], []field{{1, 7, slices.Concat([]string{"-"}, weekdays[1:], weekdays[:1])}})
)

var (
	span      = regexp.MustCompile(`^([*?]|\d+|[A-Z]{3})(?:-(\d+|[A-Z]{3}))?(?:/(\d+))?$`)
	lastOfDay = regexp.MustCompile(`^(\d|[A-Z]{3})L$`)
)

// spellOut turns each range and step into a list. The parser has rules of its own for them:
// it refuses */60, wraps 22-2 around, and counts Sunday twice in steps.
func spellOut(fields []string, values []field) (string, error) {
	spelt := make([]string, len(fields))
	for i, text := range fields {
		parts := strings.Split(text, ",")
		for n, part := range parts {
			var err error
			if parts[n], err = values[i].spellOut(part, i == len(fields)-1); err != nil {
				return "", err
			}
		}
		spelt[i] = strings.Join(parts, ",")
	}
	return strings.Join(spelt, " "), nil
}

func (f field) spellOut(part string, isWeekday bool) (string, error) {
	match := span.FindStringSubmatch(part)
	if match == nil || match[2] == "" && match[3] == "" {
		return lastOfDay.ReplaceAllString(part, "$1#L"), nil
	}
	from, to, limit := f.number(match[1]), f.last, f.last
	step, _ := strconv.Atoi(cmp.Or(match[3], "1"))
	if match[1] == "*" || match[1] == "?" {
		if from = f.first; step == 1 {
			return "*", nil
		}
	} else if match[2] != "" {
		to = f.number(match[2])
	}
	if isWeekday {
		if limit = 7; match[2] == "SUN" && from > 0 {
			to = 7
		}
		if from == 7 && to < 7 && match[2] != "" {
			from = 0
		}
	}
	if from < 0 || from > to || to > limit || step < 1 {
		return "", fmt.Errorf("%s is no rising range of values up to %d", part, limit)
	}
	var list []string
	for value := from; value <= to; value += min(step, limit+1) {
		list = append(list, strconv.Itoa(value))
	}
	return strings.Join(list, ","), nil
}

func (f field) number(value string) int {
	if n, err := strconv.Atoi(value); err == nil {
		return n
	}
	return slices.Index(f.names, value)
}
