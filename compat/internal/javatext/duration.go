package javatext

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// FormatDuration is Duration.toString: "PT1H30M", "PT-0.5S" or "PT0S".
func FormatDuration(d time.Duration) string {
	text := []byte("PT")
	if hours := d / time.Hour; hours != 0 {
		text = fmt.Appendf(text, "%dH", hours)
	}
	if minutes := d % time.Hour / time.Minute; minutes != 0 {
		text = fmt.Appendf(text, "%dM", minutes)
	}
	if rest := d % time.Minute; rest != 0 || d == 0 {
		text = fmt.Appendf(text, "%sS", strings.TrimSuffix(strings.TrimRight(FormatSeconds(rest), "0"), "."))
	}
	return string(text)
}

// FormatSeconds spells a duration in seconds, with nine decimals.
func FormatSeconds(d time.Duration) string {
	sign, nanos := "", uint64(d)
	if d < 0 {
		sign, nanos = "-", -nanos
	}
	return fmt.Sprintf("%s%d.%09d", sign, nanos/1e9, nanos%1e9)
}

// ParseSeconds reads seconds with up to nine decimals. Both parts get the sign.
func ParseSeconds(text string) (second, nano int64, ok bool) {
	whole, fraction, hasPoint := strings.Cut(text, ".")
	second, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || len(fraction) > 9 || hasPoint && !IsDigits(fraction) {
		return 0, 0, false
	}
	for i := range 9 {
		if nano *= 10; i < len(fraction) {
			nano += int64(fraction[i] - '0')
		}
	}
	if whole[0] == '-' {
		nano = -nano
	}
	return second, nano, true
}

var durationUnits = [...]struct {
	letter  string
	seconds int64
}{{"H", 3600}, {"M", 60}, {"S", 1}}

// ParseDuration reads what Duration.toString writes. The nanoseconds have the
// sign of the text's seconds.
func ParseDuration(text string) (second, nano int64, ok bool) {
	const maxPart = 1 << 50 // so that the sum cannot overflow
	rest, ok := strings.CutPrefix(text, "PT")
	if !ok || rest == "" {
		return 0, 0, false
	}
	for _, unit := range durationUnits {
		part, after, found := strings.Cut(rest, unit.letter)
		if !found {
			continue
		}
		var n int64
		if n, nano, ok = ParseSeconds(part); !ok || n > maxPart || n < -maxPart || nano != 0 && unit.seconds > 1 {
			return 0, 0, false
		}
		second, rest = second+n*unit.seconds, after
	}
	return second, nano, rest == ""
}
