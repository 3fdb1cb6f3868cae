package expression

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/timetext"
)

func isTemporal(value any) bool { return is[time.Time](value) || is[time.Duration](value) }

func startsWithDate(text string) bool {
	return len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-' && strings.Trim(text[:4], "0123456789") == ""
}

// toTime reads a time in each form that a payload has. JSON has no type for times, so that
// is text, a Unix time, or the list of parts that Jackson writes for a LocalDateTime.
func (o operators) toTime(value any) (time.Time, error) {
	switch value := value.(type) {
	case time.Time:
		return value, nil
	case string:
		return o.parseTime(value)
	case []any:
		if text, ok := spellLocalTime(value); ok {
			return o.parseTime(text)
		}
	}
	if f, ok := toFloat(value); ok && timetext.UnitOf(f) != 0 {
		n, err := toExact(value)
		if err != nil {
			return time.Time{}, err
		}
		nanoseconds := floor(n.Mul(n, big.NewRat(int64(timetext.UnitOf(f)), 1))).Num()
		seconds, rest := nanoseconds.QuoRem(nanoseconds, big.NewInt(int64(time.Second)), new(big.Int))
		return time.Unix(seconds.Int64(), rest.Int64()).In(o.zone), nil
	}
	return time.Time{}, fmt.Errorf("%s is not a time", describe(value))
}

func (o operators) parseTime(text string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil { // most are, and this is far faster
		return t, nil
	}
	t, err := timetext.ParseTime(text, o.zone)
	if err == nil {
		return t, nil
	}
	if clock, err := time.ParseInLocation(time.TimeOnly, text, o.zone); err == nil { // a LocalTime
		return clock, nil
	}
	return t, errors.New(strings.TrimPrefix(err.Error(), fault.ErrInvalid.Error()+": "))
}

// spellLocalTime takes a year, a month and a day, and maybe hours to nanoseconds.
func spellLocalTime(list []any) (string, bool) {
	parts := []any{0, 0, 0, 0, 0, 0, 0}
	if len(list) < 3 || len(list) > len(parts) {
		return "", false
	}
	for i, part := range list {
		if parts[i] = part; !is[int64](part) {
			return "", false
		}
	}
	return fmt.Sprintf("%d-%d-%d %02d:%02d:%02d.%09d", parts...), true
}

// toDuration reads Java's Duration, which a payload has as text such as "PT1H30M".
func toDuration(value any) (time.Duration, error) {
	switch value := value.(type) {
	case time.Duration:
		return value, nil
	case string:
		if d, err := timetext.ParseDelay(value); err == nil {
			return d, nil
		}
	}
	return 0, fmt.Errorf("%s is not a duration", describe(value))
}

// onTimes adds or subtracts values that each stand for a time or a duration.
func (o operators) onTimes(a, b any, operation func(a, b any) any) (any, error) {
	convert := func(value any) (any, error) {
		if d, err := toDuration(value); err == nil {
			return d, nil
		}
		return o.toTime(value)
	}
	left, leftErr := convert(a)
	right, rightErr := convert(b)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return nil, err
	}
	return operation(left, right), nil
}
