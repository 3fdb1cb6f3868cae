package frontend

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Number writes a count as in 1,234,567.
func Number(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count puts a number before a noun that takes an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Duration is [Seconds], but shows the milliseconds of a short duration.
func Duration(d time.Duration) string {
	if d < 10*time.Second {
		return d.Round(time.Millisecond).String()
	}
	return Seconds(int64(d / time.Second))
}

// Seconds writes a duration in its two largest units, as in "2h 5m". inspector.js does
// the same. A due time can be further away than a [time.Duration] reaches.
func Seconds(seconds int64) string {
	units := []struct {
		name    string
		seconds int64
	}{{"y", 365 * 86400}, {"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}}
	for i, unit := range units[:len(units)-1] {
		if seconds < unit.seconds {
			continue
		}
		text, next := fmt.Sprint(seconds/unit.seconds, unit.name), units[i+1]
		if rest := seconds % unit.seconds / next.seconds; rest > 0 {
			text += fmt.Sprint(" ", rest, next.name)
		}
		return text
	}
	return fmt.Sprint(seconds, "s")
}

// Shorten cuts text to a number of characters, and marks the cut.
func Shorten(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Printable returns users' text as it is if a terminal would show it faithfully,
// and otherwise as a Go string literal.
func Printable(text string) string {
	if text == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, unprintable) || text != strings.TrimSpace(text) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

func unprintable(r rune) bool { return !strconv.IsGraphic(r) }

// Escape spells as JSON would each character that a terminal or a browser might hide or
// obey. It keeps line breaks.
func Escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if r == '\n' || strconv.IsGraphic(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

// JSON returns a value on one line that is safe to show.
func JSON(value any) (string, error) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return Escape(strings.TrimSuffix(line.String(), "\n")), err
}

// Agree picks the words that go with a number.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
