package schema

import (
	"fmt"
	"math"
	"reflect"
	"time"
)

// The ranges of Java's classes.
const (
	maxYear          = 999_999_999
	minInstantSecond = -31557014167219200
	maxInstantSecond = 31556889864403199
)

var minDate, maxDate = time.UnixMilli(math.MinInt64), time.UnixMilli(math.MaxInt64)

// Time returns the time in v if t's class can hold it.
func (t *Type) Time(v reflect.Value) (time.Time, error) {
	at := Get[time.Time](v)
	var fits bool
	switch t.Kind {
	case Date:
		fits = !at.Before(minDate) && !at.After(maxDate)
	case Instant:
		fits = at.Unix() >= minInstantSecond && at.Unix() <= maxInstantSecond
	case LocalTime:
		fits = true
	case OffsetDateTime, ZonedDateTime:
		if _, offset := at.Zone(); offset < -maxOffset || offset > maxOffset {
			return at, errOffset(offset)
		}
		fallthrough
	default:
		fits = at.Year() >= -maxYear && at.Year() <= maxYear
	}
	if !fits {
		return at, fmt.Errorf("the year %d is beyond the range of %s", at.Year(), t.Class)
	}
	return at, nil
}

// NewInstant checks the parts of an Instant and returns it in UTC.
func NewInstant(second, nano int64) (time.Time, error) {
	if second < minInstantSecond || second > maxInstantSecond || nano < 0 || nano >= 1e9 {
		return time.Time{}, fmt.Errorf("%d seconds and %d nanoseconds are not an Instant", second, nano)
	}
	return time.Unix(second, nano).UTC(), nil
}

// NewDuration checks the parts of a Duration, whose nanoseconds count forward
// even from a negative second.
func NewDuration(second, nano int64) (time.Duration, error) {
	if nano < 0 || nano >= 1e9 {
		return 0, fmt.Errorf("%d seconds and %d nanoseconds are not a Duration", second, nano)
	}
	d := time.Duration(second)*time.Second + time.Duration(nano)
	if s, n := SplitDuration(d); s != second || n != nano {
		return 0, fmt.Errorf("a Duration of %d seconds does not fit in time.Duration, which ends at 292 years", second)
	}
	return d, nil
}

// SplitDuration is the inverse of NewDuration.
func SplitDuration(d time.Duration) (second, nano int64) {
	second, nano = int64(d/time.Second), int64(d%time.Second)
	if nano < 0 {
		return second - 1, nano + 1e9
	}
	return second, nano
}

// NewLocalTime checks the parts of a LocalTime, and returns it on January 1 of
// the year 0, as time.Parse does. Midnight is so not the zero time, which is null.
func NewLocalTime(hour, minute, second, nano int) (time.Time, error) {
	return Local{0, 1, 1, hour, minute, second, nano}.Time()
}

// Local is a LocalDateTime's year, month, day, hour, minute, second and
// nanosecond.
type Local [7]int

// LocalOf returns what a clock and a calendar show in the time's own zone.
func LocalOf(at time.Time) Local {
	year, month, day := at.Date()
	hour, minute, second := at.Clock()
	return Local{year, int(month), day, hour, minute, second, at.Nanosecond()}
}

// Time checks the parts and returns the time at which UTC shows them.
func (l Local) Time() (time.Time, error) {
	at := time.Date(l[0], time.Month(l[1]), l[2], l[3], l[4], l[5], l[6], time.UTC)
	if LocalOf(at) != l || l[0] < -maxYear || l[0] > maxYear {
		return time.Time{}, fmt.Errorf("%d-%02d-%02d %02d:%02d:%02d.%09d is not a date and time", l[0], l[1], l[2], l[3], l[4], l[5], l[6])
	}
	return at, nil
}

// AppendClock appends the hour, the minute and the second as the binary formats do. A time
// with no nanosecond drops its trailing zeros, and has its last part inverted. The caller
// appends any other's nanosecond.
func (l Local) AppendClock(dst []byte) []byte {
	dst = append(dst, byte(l[3]), byte(l[4]), byte(l[5]))
	if l[6] != 0 {
		return dst
	}
	for i := 5; i > 3 && l[i] == 0; i-- {
		dst = dst[:len(dst)-1]
	}
	dst[len(dst)-1] ^= 0xff
	return dst
}

// ReadClock is the inverse of AppendClock. It returns the index of the last part that it read.
func (l *Local) ReadClock(next func() byte, nano func() int) (last int) {
	for i := 3; i < 6; i++ {
		if l[i] = int(int8(next())); l[i] < 0 {
			l[i] = ^l[i]
			return i
		}
	}
	l[6] = nano()
	return 6
}
