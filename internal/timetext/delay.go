package timetext

import (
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
)

// ParseDelay reads a delay as people type it: what [time.ParseDuration] takes, with
// "d" for days of 24 hours, as in "30m", "2d" and "1d12h"; ISO 8601 as Java prints it,
// as in "PT30M" and "P2D"; or a spreadsheet's "1:30:00". Anything else, a negative
// delay included, is [fault.ErrInvalid].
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
