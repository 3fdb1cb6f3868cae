// Package timetext reads times and delays as people type them, for the command, the
// inspector and schedule files. Text with two readings is refused.
package timetext

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
)

// The layouts that ParseTime tries. Each with seconds also takes a fraction.
var (
	zonedLayouts = []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04Z07:00"}
	localLayouts = []string{"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2", "2006-1-2 3:04:05 PM", "2006-1-2 3:04 PM"}

	timeSpellings = strings.NewReplacer(" UTC", "Z", "T", " ", "/", "-", " +", "+", " -", "-", " Z", "Z", "\u202f", " ", "\u00a0", " ")
	zoneSuffix    = regexp.MustCompile(`(Z|[+-]\d\d:\d\d)\[[\w/+:-]+\]$`)

	// Countries that write a date with dots all put the day first. With slashes they differ.
	otherDateLayouts = []string{"2.1.2006", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006"}
	otherDate        = regexp.MustCompile(`^(\d+\.\d+\.\d+|\d+[ -][A-Z]+[ -]\d+|[A-Z]+ \d+,? \d+),?(.*)$`)
	dayOrMonthFirst  = regexp.MustCompile(`^\d\d?[/-]\d\d?[/-]\d\d`)
)

// ParseTime reads RFC 3339; a date such as "2027-01-05", "5 Jan 2027" or "25.01.2027",
// with or without a time of day, in the given zone; or Unix seconds or milliseconds from
// 2001 to 2286. A nil zone is the local one.
//
// Anything else is [fault.ErrInvalid], and so is text with two readings: "01/02/2027",
// "2027010509", or a local time that a change of clocks skips or repeats.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	if zone == nil {
		zone = time.Local
	}
	text = strings.TrimSpace(text)
	if isNumber(text) {
		return parseUnix(text, zone, time.Now())
	}
	plain := strings.ToUpper(text)
	if strings.HasSuffix(plain, "]") { // as Java prints a ZonedDateTime, whose offset is enough
		plain = zoneSuffix.ReplaceAllString(plain, "$1")
	}
	plain = timeSpellings.Replace(withISODate(plain))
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
	if dayOrMonthFirst.MatchString(text) {
		return time.Time{}, fault.Invalid("%.60q is not a time with one meaning, as some countries put the day first and some the month; start with the year, as in 2027-01-05", text)
	}
	return time.Time{}, notATime(text)
}

func notATime(text string) error {
	return fault.Invalid("%.60q is not a time such as 2027-01-05 09:00:00 or 2027-01-05T09:00:00+08:00", text)
}

// withISODate rewrites a date at the start of text as 2006-01-02.
func withISODate(text string) string {
	if len(text) > 4 && text[4] == '-' { // the usual case, which a file may have a million times
		return text
	}
	if match := otherDate.FindStringSubmatch(text); match != nil {
		for _, layout := range otherDateLayouts {
			if date, err := time.Parse(layout, strings.Replace(match[1], ",", "", 1)); err == nil {
				return date.Format(time.DateOnly) + match[2]
			}
		}
	}
	return text
}

// inZone returns the one instant at which the zone's clocks read as wall does in UTC.
func inZone(wall time.Time, zone *time.Location) (time.Time, error) {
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
