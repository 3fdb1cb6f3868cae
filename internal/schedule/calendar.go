package schedule

import (
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/rdelay/rdelay/internal/fault"
)

// calendar is a cron expression in a time zone.
//
// The parser's own handling of zones drops a time that a change of clocks skips,
// and fires twice for one that it repeats. So the expression is matched against
// wall times, written as times in UTC, and each match is then placed in the zone.
type calendar struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

func parseCalendar(expression, zoneName string) (calendar, error) {
	spec, err := parseExpression(expression)
	if err != nil {
		return calendar{}, err
	}
	if zoneName == "" || zoneName == "Local" {
		return calendar{}, fault.Invalid("a cron expression needs a time zone that is the same on every host, such as Europe/Paris or UTC, not %q", zoneName)
	}
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		return calendar{}, fault.Invalid("this process does not know the time zone %.60q; "+
			"if that is its IANA name, install the zone database or import time/tzdata", zoneName)
	}
	return calendar{spec: spec, zone: zone}, nil
}

func (c calendar) next(now time.Time) time.Time {
	const allHours = 1<<24 - 1
	due := c.nextWallTime(now)
	if c.spec.Hour&allHours != allHours {
		return due
	}
	// A schedule that has every hour goes on through an hour that the clocks repeat.
	for from, after := now.In(c.zone), now; ; {
		_, seconds := from.Zone()
		offset := time.Duration(seconds) * time.Second
		match := c.spec.Next(after.Add(offset).UTC()).Add(-offset)
		_, end := from.ZoneBounds()
		switch lasts := !end.After(from); {
		case match.After(now) && match.Before(due) && (lasts || match.Before(end)):
			return match
		case lasts || !end.Before(due):
			return due
		}
		from, after = end, end.Add(-time.Second)
	}
}

// nextWallTime returns the first occurrence after now, if each wall time counts only once.
func (c calendar) nextWallTime(now time.Time) time.Time {
	_, offset := now.In(c.zone).Zone()
	wall := now.Add(time.Duration(offset) * time.Second).UTC()
	for {
		match := c.spec.Next(wall)
		if match.IsZero() {
			wall = wall.AddDate(searchYears, 0, 0)
			continue
		}
		if due := c.firstReaching(match); due.After(now) {
			return due
		}
		wall = match
	}
}

// firstReaching returns the first instant at which the zone's clocks show the wall
// time or a later one.
func (c calendar) firstReaching(wall time.Time) time.Time {
	const beyondAnyOffset = 26 * time.Hour
	for from := wall.Add(-beyondAnyOffset).In(c.zone); ; {
		_, offset := from.Zone()
		instant := wall.Add(-time.Duration(offset) * time.Second)
		if instant.Before(from) {
			return from
		}
		// The end is zero for the last period, and can be past on the last day of a leap year.
		_, end := from.ZoneBounds()
		if !end.After(from) || instant.Before(end) {
			return instant
		}
		from = end
	}
}
