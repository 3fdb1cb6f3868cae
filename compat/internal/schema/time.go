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
