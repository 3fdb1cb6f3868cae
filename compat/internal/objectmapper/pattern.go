package objectmapper

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	patternParts = regexp.MustCompile(`'(?:[^']|'')*'|\.S+|y+|u+|M+|d+|H+|h+|m+|s+|E+|X+|x+|Z+|(?s:.)`)
	zoneName     = regexp.MustCompile(`^(?:(GMT[+-]\d\d?)(?::?(\d\d))?|[A-Z][A-Za-z]+(?:/[\w+-]+)+)$`)

	layouts = map[string]string{
		"yyyy": "2006", "uuuu": "2006", "yy": "06", "M": "1", "MM": "01", "MMM": "Jan", "MMMM": "January", "d": "2", "dd": "02",
		"HH": "15", "h": "3", "hh": "03", "a": "PM", "m": "4", "mm": "04", "s": "5", "ss": "05",
		".SSS": ".000", ".SSSSSS": ".000000", ".SSSSSSSSS": ".000000000", "EEE": "Mon", "EEEE": "Monday",
		"X": "Z07", "XX": "Z0700", "XXX": "Z07:00", "xx": "-0700", "xxx": "-07:00", "Z": "-0700",
	}
)

// Layout translates a pattern of SimpleDateFormat or DateTimeFormatter into a
// layout of package time.
func Layout(pattern string) (string, error) {
	// Package time has no way to quote, so parts can run together into another
	// meaning. Formatting them one by one and all at once shows that.
	sample := time.Date(1987, time.October, 29, 21, 48, 37, 123456789, time.FixedZone("", 8*3600))
	var whole, piecewise strings.Builder
	known := true
	for _, part := range patternParts.FindAllString(pattern, -1) {
		text, isField := layouts[part]
		switch {
		case isField:
			piecewise.WriteString(sample.Format(text))
		case len(part) > 2 && part[0] == '\'':
			text = strings.ReplaceAll(part[1:len(part)-1], "''", "'")
			piecewise.WriteString(text)
		default:
			text, known = part, known && !strings.ContainsFunc(part, isReserved)
			piecewise.WriteString(text)
		}
		whole.WriteString(text)
	}
	layout := whole.String()
	if !known || sample.Format(layout) != piecewise.String() || layout == piecewise.String() {
		return "", fmt.Errorf("no layout of package time matches the pattern %.80q", pattern)
	}
	return layout, nil
}

// ZoneName returns a zone of java.util.TimeZone as the tag option zone has it.
func ZoneName(timezone string) (name string, ok bool) {
	switch match := zoneName.FindStringSubmatch(timezone); {
	case timezone == "" || timezone == "UTC" || timezone == "GMT":
		return strings.Replace(timezone, "GMT", "UTC", 1), true
	case match == nil:
		return "", false
	case match[2] != "":
		return match[1] + ":" + match[2], true
	}
	return timezone, true
}

func isReserved(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || strings.ContainsRune("'[]{}#", r)
}
