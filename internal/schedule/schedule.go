// Package schedule works out when a repeat falls due, and has the text in which
// Redis and export files keep that rule.
package schedule

import (
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
)

const minInterval = 10 * time.Millisecond

// Text is a schedule as it is stored, which may not be a valid one:
//
//	every 1h30m0s
//	cron 0 9 * * MON-FRI in Europe/Paris
type Text string

// Every returns the text for an interval, rounded up to the millisecond.
func Every(interval time.Duration) Text {
	if rounded := (interval + time.Millisecond - 1).Truncate(time.Millisecond); interval >= minInterval && rounded > 0 {
		interval = rounded
	}
	return Text("every " + interval.String())
}

// Cron returns the text for a cron expression in a time zone.
func Cron(expression, zone string) Text {
	return Text("cron " + strings.Join(strings.Fields(expression), " ") + " in " + zone)
}

// Schedule is a valid schedule.
type Schedule struct {
	Text     Text
	Interval time.Duration // zero for a cron expression

	calendar calendar
}

// Parse checks a schedule. Its error is an ErrInvalid, also for a time zone that
// this process does not have.
func Parse(text Text) (Schedule, error) {
	s := Schedule{Text: text}
	var err error
	switch kind, rest, _ := strings.Cut(string(text), " "); kind {
	case "every":
		if s.Interval, err = time.ParseDuration(rest); err != nil || s.Interval < minInterval {
			err = fault.Invalid("a repeat's interval must be at least %v, not %.40s", minInterval, rest)
		}
	case "cron":
		expression, zone, _ := strings.Cut(rest, " in ")
		s.calendar, err = parseCalendar(expression, zone)
	default:
		err = fault.Invalid("the schedule %.60q is neither an interval nor a cron expression", text)
	}
	return s, err
}

// Next returns the first occurrence after now. An interval counts from last, the
// time of an earlier occurrence, so it never drifts.
func (s Schedule) Next(last, now time.Time) time.Time {
	if s.Interval == 0 {
		return s.calendar.next(now)
	}
	// In milliseconds, since a Duration cannot span more than 292 years.
	step := s.Interval.Milliseconds()
	missed := max(now.UnixMilli()-last.UnixMilli(), 0) / step
	return time.UnixMilli(last.UnixMilli() + (missed+1)*step)
}
