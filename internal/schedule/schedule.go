// Package schedule works out when a repeat falls due, and has the text in which
// Redis and export files keep that rule.
package schedule

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
)

const minInterval = 10 * time.Millisecond

// Text is a schedule as it is stored, which may not be a valid one:
//
//	every 1h30m0s
//	cron 0 9 * * MON-FRI in Europe/Paris
//	every 1m0s from 2027-01-01T08:00:00Z until 2027-02-01T00:00:00Z skip-if-busy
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

// parts splits a text into its rule and what may follow that.
var parts = regexp.MustCompile(`(?s)^(.*?)( from \S+)?( until \S+)?( skip-if-busy)?$`)

// Part is a position in a text.
type Part int

// The parts that a text may have after its rule.
const (
	rulePart Part = iota + 1
	FromPart
	UntilPart
	SkipPart
)

// Has reports whether the text has a part.
func (t Text) Has(part Part) bool { return t != t.Without(part) }

// Without returns the text without a part.
func (t Text) Without(part Part) Text { return t.with(part, "") }

func (t Text) with(part Part, text string) Text {
	all := parts.FindStringSubmatch(string(t))
	all[part] = text
	return Text(strings.Join(all[rulePart:], ""))
}

// From returns the text with a start.
func (t Text) From(start time.Time) Text { return t.with(FromPart, " from "+timeText(start)) }

// Until returns the text with an end.
func (t Text) Until(end time.Time) Text { return t.with(UntilPart, " until "+timeText(end)) }

// SkipIfBusy returns the text with that rule.
func (t Text) SkipIfBusy() Text { return t.with(SkipPart, " skip-if-busy") }

// WithRule returns the text with the interval or the cron expression of another.
func (t Text) WithRule(other Text) Text {
	return t.with(rulePart, parts.FindStringSubmatch(string(other))[rulePart])
}

func timeText(t time.Time) string { return t.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano) }

// Schedule is a valid schedule.
type Schedule struct {
	Text        Text
	Interval    time.Duration // zero for a cron expression
	From, Until time.Time     // zero for none
	SkipIfBusy  bool

	calendar calendar
}

// Parse checks a schedule. Its error is an ErrInvalid, also for a time zone that
// this process does not have.
func Parse(text Text) (Schedule, error) {
	all := parts.FindStringSubmatch(string(text))
	s := Schedule{Text: text, SkipIfBusy: all[SkipPart] != ""}
	var badFrom, badUntil error
	s.From, badFrom = parseBound(all[FromPart], "start")
	s.Until, badUntil = parseBound(all[UntilPart], "end")
	err := cmp.Or(badFrom, badUntil, s.parseRule(all[rulePart]))
	if err == nil && !s.From.IsZero() {
		if _, ok := s.First(s.From.Add(-time.Millisecond)); !ok {
			err = fault.Invalid("the schedule %.100q has no occurrence between its start and its end", text)
		}
	}
	return s, err
}

func parseBound(part, name string) (time.Time, error) {
	if part == "" {
		return time.Time{}, nil
	}
	text := part[strings.LastIndexByte(part, ' ')+1:]
	bound, err := time.Parse(time.RFC3339Nano, text)
	if err != nil || bound.Year() < 1970 {
		return bound, fault.Invalid("a repeat's %s must be a time from 1970 to 9999, not %.40s", name, text)
	}
	return bound, nil
}

func (s *Schedule) parseRule(rule string) (err error) {
	switch kind, rest, _ := strings.Cut(rule, " "); kind {
	case "every":
		if s.Interval, err = time.ParseDuration(rest); err != nil || s.Interval < minInterval {
			err = fault.Invalid("a repeat's interval must be at least %v, not %.40s", minInterval, rest)
		}
	case "cron":
		expression, zone, _ := strings.Cut(rest, " in ")
		s.calendar, err = parseCalendar(expression, zone)
	default:
		err = fault.Invalid("the schedule %.60q is neither an interval nor a cron expression", rule)
	}
	return err
}

// First returns the first occurrence of a repeat that is declared now, if it has one.
func (s Schedule) First(now time.Time) (due time.Time, ok bool) {
	switch {
	case s.From.IsZero():
		return s.Next(now, now)
	case s.From.After(now) && s.Interval > 0:
		return s.From, s.reaches(s.From)
	case s.From.After(now):
		return s.Next(s.From, s.From.Add(-time.Millisecond))
	}
	return s.Next(s.From, now)
}

// Next returns the first occurrence after now, unless the schedule has ended by then. An
// interval counts from last, the time of an earlier occurrence, so it never drifts.
func (s Schedule) Next(last, now time.Time) (due time.Time, ok bool) {
	if s.Interval == 0 {
		due = s.calendar.next(now)
	} else {
		// In milliseconds, since a Duration cannot span more than 292 years.
		step := s.Interval.Milliseconds()
		missed := max(now.UnixMilli()-last.UnixMilli(), 0) / step
		due = time.UnixMilli(last.UnixMilli() + (missed+1)*step)
	}
	return due, s.reaches(due)
}

func (s Schedule) reaches(due time.Time) bool { return s.Until.IsZero() || !due.After(s.Until) }
