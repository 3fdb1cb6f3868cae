package admin

import (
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
)

// ParseDelay reads a delay as people type it: what [time.ParseDuration] takes, with
// "d" for days of 24 hours, as in "30m", "2d" and "1d12h". Anything else, a negative
// delay included, is [rdelay.ErrInvalid].
func ParseDelay(text string) (time.Duration, error) {
	rest, days := spaceAfterUnit.ReplaceAllString(strings.TrimSpace(text), "$1"), 0.0
	if match := daysPrefix.FindStringSubmatch(rest); match != nil {
		days, _ = strconv.ParseFloat(match[1], 64) // too many digits give +Inf, which is refused below
		rest = "0s" + match[2]
	}
	delay, err := time.ParseDuration(rest)
	whole := days * float64(24*time.Hour)
	if err != nil || delay < 0 || whole+float64(delay) >= math.MaxInt64 {
		return 0, fault.Invalid("%.60q is not a delay from 0 to 292 years, such as 45s, 30m, 1h30m or 2d", text)
	}
	return time.Duration(whole) + delay, nil
}

// The layouts that ParseTime tries. Each with seconds also takes a fraction.
var (
	zonedLayouts = []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04Z07:00"}
	localLayouts = []string{"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2"}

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
	plain := timeSpellings.Replace(strings.ToUpper(text))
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
