package admin

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
)

var (
	daysPrefix     = regexp.MustCompile(`^(\d+(?:\.\d+)?)d(.*)$`)
	spaceAfterUnit = regexp.MustCompile(`([a-z]) +`)
	isoDuration    = regexp.MustCompile(`^P(?:([\d.]+)W)?(?:([\d.]+)D)?(?:T((?:[\d.]+H)?(?:[\d.]+M)?(?:[\d.]+S)?))?$`)
	isoCalendar    = regexp.MustCompile(`^P[\dY]*\d[YM]`)
	clockDuration  = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	zoneSuffix     = regexp.MustCompile(`(Z|[+-]\d\d:\d\d)\[[\w/+:-]+\]$`)
)

// ParseDelay reads a delay as people type it: what [time.ParseDuration] takes, with
// "d" for days of 24 hours, as in "30m", "2d" and "1d12h"; ISO 8601 as Java prints it,
// as in "PT30M" and "P2D"; or a spreadsheet's "1:30:00". Anything else, a negative
// delay included, is [rdelay.ErrInvalid].
func ParseDelay(text string) (time.Duration, error) {
	days, rest := splitDays(strings.TrimSpace(text))
	delay, err := time.ParseDuration(rest)
	whole := days * float64(24*time.Hour)
	switch {
	case err == nil && delay >= 0 && whole+float64(delay) < math.MaxInt64:
		return time.Duration(whole) + delay, nil
	case isoCalendar.MatchString(strings.ToUpper(text)):
		return 0, fault.Invalid("%.60q is not a delay, as months and years vary in length; write P30D for days, or PT30M for minutes", text)
	}
	return 0, fault.Invalid("%.60q is not a delay from 0 to 292 years, such as 45s, 30m, 1h30m, 2d or PT30M", text)
}

// splitDays leaves the rest for [time.ParseDuration]. Days that are no number are +Inf.
func splitDays(text string) (days float64, rest string) {
	number := func(digits string) float64 {
		n, err := strconv.ParseFloat("0"+digits, 64)
		if err != nil {
			return math.Inf(1)
		}
		return n
	}
	if match := clockDuration.FindStringSubmatch(text); match != nil {
		return 0, match[1] + "h" + match[2] + "m" + match[3] + "s"
	}
	if match := isoDuration.FindStringSubmatch(strings.ToUpper(text)); match != nil && match[1]+match[2]+match[3] != "" {
		return 7*number(match[1]) + number(match[2]), "0s" + strings.ToLower(match[3])
	}
	if strings.Contains(text, " ") {
		text = spaceAfterUnit.ReplaceAllString(text, "$1")
	}
	if match := daysPrefix.FindStringSubmatch(text); match != nil {
		return number(match[1]), "0s" + match[2]
	}
	return 0, text
}

// The layouts that ParseTime tries. Each with seconds also takes a fraction.
var (
	zonedLayouts = []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04Z07:00"}
	localLayouts = []string{"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2", "2006-1-2 3:04:05 PM", "2006-1-2 3:04 PM"}

	timeSpellings = strings.NewReplacer(" UTC", "Z", "T", " ", "/", "-", " +", "+", " -", "-", " Z", "Z")
)

// ParseTime reads a time as people type it: RFC 3339; "2027-01-05 09:00:00", or that
// without its seconds or its time of day, in the given zone; or Unix seconds or
// milliseconds from 2001 to 2286. A nil zone is the local one.
//
// It does not guess. A date that does not start with its year, and a local time that
// a change of clocks skips or repeats, are [rdelay.ErrInvalid], as is anything else.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	if number, err := strconv.ParseFloat(text, 64); err == nil && unitOf(number) != 0 {
		return time.UnixMilli(int64(toMillis(number, unitOf(number)))), nil
	}
	plain := strings.ToUpper(text)
	if strings.HasSuffix(plain, "]") { // as Java prints a ZonedDateTime, whose offset is enough
		plain = zoneSuffix.ReplaceAllString(plain, "$1")
	}
	plain = timeSpellings.Replace(plain)
	for _, layout := range zonedLayouts {
		if t, err := time.Parse(layout, plain); err == nil {
			return t, nil
		}
	}
	for _, layout := range localLayouts {
		if wall, err := time.Parse(layout, plain); err == nil {
			return inZone(wall, zone)
		}
	}
	return time.Time{}, fault.Invalid("%.60q is not a time such as 2027-01-05 09:00:00 or 2027-01-05T09:00:00+08:00", text)
}

// TimeWarning says how [ParseTime] reads digits that could also be a date and an hour,
// such as "2027010509". For any other text it is empty.
func TimeWarning(text string, zone *time.Location) string {
	if text = strings.TrimSpace(text); len(text) != len("2006010215") || text < "2" {
		return ""
	}
	for _, layout := range []string{"2006010215", "0601021504"} {
		if date, err := time.Parse(layout, text); err == nil && date.Year() >= 2000 && date.Year() < 2100 {
			taken, _ := ParseTime(text, zone) // ten such digits are always seconds
			return fmt.Sprintf("%s is read as Unix seconds, which is %s; for the date, write %s",
				text, taken.In(cmp.Or(zone, time.Local)).Format(time.DateTime), date.Format("2006-01-02 15:04"))
		}
	}
	return ""
}

// inZone returns the one instant at which the zone's clocks read as wall does in UTC.
func inZone(wall time.Time, zone *time.Location) (time.Time, error) {
	if zone == nil {
		zone = time.Local
	}
	var readings []time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(zone).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := t.Zone(); actual == offset {
			readings = append(readings, t)
		}
	}
	named := fmt.Sprintf("%s in the zone %v", wall.Format(time.DateTime), zone)
	switch {
	case len(readings) == 0:
		return time.Time{}, fault.Invalid("%s is skipped when the clocks go forward", named)
	case !readings[0].Equal(readings[len(readings)-1]):
		return time.Time{}, fault.Invalid("%s comes twice when the clocks go back; write %s or %s",
			named, readings[0].Format(time.RFC3339), readings[1].Format(time.RFC3339))
	}
	return readings[0], nil
}

// unitOf returns the unit in which a Unix time falls from 2001 to 2286, or 0.
func unitOf(unix float64) time.Duration {
	switch {
	case unix >= 1e9 && unix < 1e10:
		return time.Second
	case unix >= 1e12 && unix < 1e13:
		return time.Millisecond
	}
	return 0
}

// toMillis rounds up, but first to the microsecond, which drops the error that a
// decimal fraction has in binary.
func toMillis(unix float64, unit time.Duration) float64 {
	return math.Ceil(math.Round(unix*float64(unit.Microseconds())) / 1000)
}
