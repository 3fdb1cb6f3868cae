package compat

import (
	"math"
	"time"
)

// ClassName stands for java.lang.Class. It holds what Class.getName returns,
// such as "com.shop.Order", "int" or "[Ljava.lang.String;", or "" for null.
type ClassName string

// TimeUnit stands for java.util.concurrent.TimeUnit. It holds the constant's
// name, or "" for null.
//
// It follows Java 9 and later. On Java 8 each constant has a body, so declare an
// [Enum] of your own with "SECONDS{}" and so on.
type TimeUnit string

// The constants of TimeUnit.
const (
	Nanoseconds  TimeUnit = "NANOSECONDS"
	Microseconds TimeUnit = "MICROSECONDS"
	Milliseconds TimeUnit = "MILLISECONDS"
	Seconds      TimeUnit = "SECONDS"
	Minutes      TimeUnit = "MINUTES"
	Hours        TimeUnit = "HOURS"
	Days         TimeUnit = "DAYS"
)

var unitLengths = map[TimeUnit]time.Duration{
	Nanoseconds: time.Nanosecond, Microseconds: time.Microsecond, Milliseconds: time.Millisecond,
	Seconds: time.Second, Minutes: time.Minute, Hours: time.Hour, Days: 24 * time.Hour,
}

// JavaClass implements [Class].
func (TimeUnit) JavaClass() string { return "java.util.concurrent.TimeUnit" }

// JavaConstants implements [Enum].
func (TimeUnit) JavaConstants() []string {
	return []string{"NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS"}
}

// Duration returns the length of n units. Like Java's toNanos, it stops at the
// longest or shortest duration rather than overflow. An unknown unit gives 0.
func (u TimeUnit) Duration(n int64) time.Duration {
	switch unit := unitLengths[u]; {
	case unit == 0:
		return 0
	case n > math.MaxInt64/int64(unit):
		return math.MaxInt64
	case n < math.MinInt64/int64(unit):
		return math.MinInt64
	default:
		return time.Duration(n) * unit
	}
}
