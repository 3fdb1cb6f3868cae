package timetext

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
)

// unixMark says that digits are a Unix time, as it does to GNU date.
const unixMark = "@"

func isNumber(text string) bool {
	text = strings.TrimPrefix(text, unixMark)
	if text == "" || text[0] < '0' || text[0] > '9' || strings.ContainsAny(text, "-/:xX_") {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

func parseUnix(text string, zone *time.Location, now time.Time) (time.Time, error) {
	digits, marked := strings.CutPrefix(text, unixMark)
	number, _ := strconv.ParseFloat(digits, 64)
	unit := UnitOf(number)
	if number >= 36526 && number < 110000 { // the years 2000 to 2200
		return time.Time{}, fault.Invalid("%.60q is not a time, but may be a spreadsheet's count of days; format its column as yyyy-mm-dd hh:mm:ss", text)
	}
	if unit == 0 {
		return time.Time{}, notATime(text)
	}
	unix := time.UnixMilli(int64(ToMillis(number, unit)))
	if marked {
		return unix, nil
	}
	whole := strconv.FormatInt(int64(number), 10)
	if exponent := strings.IndexAny(digits, "eE"); exponent >= 0 && exponent-len(".") < len(whole) {
		return time.Time{}, fault.Invalid("%.60q is a time that a spreadsheet has rounded; format its column as text, or write it as 2027-01-05 09:00:00", text)
	}
	if date, ok := dateSpeltBy(whole, unix, now); ok {
		return time.Time{}, fault.Invalid("%.60s is ambiguous: for the date, write %s; for the Unix time, which is %s, write %s%.60s",
			text, date.Format("2006-01-02 15:04"), unix.In(zone).Format(time.DateTime), unixMark, text)
	}
	return unix, nil
}

// SpellsDate reports whether a Unix time could be a date that starts with its year.
func SpellsDate(unix float64) bool {
	_, ok := yearFirstDate(strconv.FormatInt(int64(unix), 10))
	return ok
}

func readDate(layout, digits string) (time.Time, bool) {
	date, err := time.Parse(layout, digits[:min(len(layout), len(digits))])
	return date, err == nil && date.Year() >= 2020 && date.Year() < 2100
}

func yearFirstDate(digits string) (time.Time, bool) {
	switch {
	case digits < "2": // as are all Unix times until 2033
		return time.Time{}, false
	case len(digits) > len("2006010215"): // a date with its minutes, and one digit too many
		return readDate("200601021504", digits)
	}
	if date, ok := readDate("2006010215", digits); ok {
		return date, true
	}
	return readDate("0601021504", digits)
}

// dateSpeltBy returns the date that a person may have meant by the digits of a Unix time.
func dateSpeltBy(digits string, unix, now time.Time) (time.Time, bool) {
	if date, ok := yearFirstDate(digits); ok || len(digits) > len("2006010215") {
		return date, ok
	}
	// Today's Unix times often spell a date with the day or the month first. A script that
	// passes them must not fail now and then, so those count only where Unix time is unlikely.
	const year = 366 * 24 * time.Hour
	if distance := unix.Sub(now).Abs(); distance > year {
		for _, layout := range []string{"0201200615", "0102200615", "0201061504", "0102061504"} {
			if date, ok := readDate(layout, digits); ok && date.Sub(now).Abs() < distance {
				return date, true
			}
		}
	}
	return time.Time{}, false
}

// UnitOf returns the unit in which a Unix time falls from 2001 to 2286, or 0.
func UnitOf(unix float64) time.Duration {
	switch {
	case unix >= 1e9 && unix < 1e10:
		return time.Second
	case unix >= 1e12 && unix < 1e13:
		return time.Millisecond
	}
	return 0
}

// ToMillis rounds up, but first to the microsecond, which drops the error that a
// decimal fraction has in binary.
func ToMillis(unix float64, unit time.Duration) float64 {
	return math.Ceil(math.Round(unix*float64(unit.Microseconds())) / 1000)
}
