package schedule

import (
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/rdelay/rdelay/internal/fault"
)

const maxExpressionSize = 1024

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

func parseExpression(expression string) (*cron.SpecSchedule, error) {
	switch {
	case len(expression) > maxExpressionSize:
		return nil, fault.Invalid("the cron expression has %d bytes, and the limit is %d", len(expression), maxExpressionSize)
	case strings.Contains(expression, "TZ="):
		return nil, fault.Invalid("give the time zone apart from the cron expression %.60q", expression)
	}
	parsed, err := cron.ParseStandard(withSundayAsZero(expression))
	if err != nil {
		return nil, fault.Invalid("%.60q is not a cron expression of minute, hour, day of month, month and day of week: %.100q", expression, err)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, fault.Invalid("%.60q is an interval, not a cron expression", expression)
	}
	spec.Location = time.UTC
	// The parser takes a bare comma for a field, and then searches minute by minute.
	if min(spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow) == 0 || spec.Next(time.Unix(0, 0)).IsZero() {
		return nil, fault.Invalid("the cron expression %.60q matches no date", expression)
	}
	return spec, nil
}

// withSundayAsZero rewrites the day of the week 7, which crontab takes and the parser does not.
func withSundayAsZero(expression string) string {
	fields := strings.Fields(expression)
	if len(fields) != 5 {
		return expression
	}
	days := strings.Split(fields[4], ",")
	for i, day := range days {
		span, step, stepped := strings.Cut(day, "/")
		first, toSunday := strings.CutSuffix(span, "-7")
		switch {
		case first == "7" && !stepped:
			days[i] = "0"
		case toSunday && !stepped:
			days[i] = first + "-6,0"
		case toSunday:
			from, badFirst := strconv.Atoi(first)
			by, badStep := strconv.Atoi(step)
			if badFirst != nil || badStep != nil || by <= 0 {
				continue // the parser reports it
			}
			if days[i] = first + "-6/" + step; (7-from)%by == 0 {
				days[i] += ",0"
			}
		}
	}
	return strings.Join(append(fields[:4], strings.Join(days, ",")), " ")
}

func (c calendar) next(now time.Time) time.Time {
	_, offset := now.In(c.zone).Zone()
	wall := now.Add(time.Duration(offset) * time.Second).UTC()
	for {
		match := c.spec.Next(wall)
		if match.IsZero() {
			wall = wall.AddDate(4, 0, 0) // the search ends after five years, and leap days can be eight apart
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
