package schedule_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/schedule"
)

func parse(t *testing.T, text schedule.Text) schedule.Schedule {
	t.Helper()
	s, err := schedule.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	instant, err := time.Parse("2006-01-02 15:04Z07:00", text)
	if err != nil {
		t.Fatal(err)
	}
	return instant
}

func next(s schedule.Schedule, last, now time.Time) time.Time {
	if due, ok := s.Next(last, now); ok {
		return due
	}
	return time.Time{}
}

func TestCronOccurrences(t *testing.T) {
	for _, c := range []struct {
		name, expression, zone string
		times                  []string // where to start, and what follows
	}{
		{"weekdays", "0 9 * * MON-FRI", "Asia/Shanghai", []string{"2027-01-01 09:00+08:00", "2027-01-04 09:00+08:00", "2027-01-05 09:00+08:00"}},
		{"either day field", "0 0 15 * SUN", "UTC", []string{"2027-01-10 00:00Z", "2027-01-15 00:00Z", "2027-01-17 00:00Z"}},
		{"a descriptor", "@monthly", "Asia/Kathmandu", []string{"2027-01-10 00:00Z", "2027-02-01 00:00+05:45"}},
		{"a skipped time", "30 2 * * *", "Europe/Paris", []string{"2027-03-27 02:30+01:00", "2027-03-28 03:00+02:00", "2027-03-29 02:30+02:00"}},
		{"several skipped times", "*/30 * * * *", "Europe/Paris", []string{"2027-03-28 01:30+01:00", "2027-03-28 03:00+02:00", "2027-03-28 03:30+02:00"}},
		{"a repeated time", "30 2 * * *", "Europe/Paris", []string{"2027-10-30 02:30+02:00", "2027-10-31 02:30+02:00", "2027-11-01 02:30+01:00"}},
		{"inside the repeated hour", "30 1 * * *", "America/New_York", []string{"2027-11-07 01:10-05:00", "2027-11-08 01:30-05:00"}},
		{"every hour, as clocks go back", "*/30 * * * *", "Europe/Paris", []string{"2027-10-31 02:00+02:00", "2027-10-31 02:30+02:00", "2027-10-31 02:00+01:00", "2027-10-31 02:30+01:00", "2027-10-31 03:00+01:00"}},
		{"hourly, as they go back half an hour", "45 * * * *", "Australia/Lord_Howe", []string{"2027-04-04 01:45+11:00", "2027-04-04 01:45+10:30", "2027-04-04 02:45+10:30"}},
		{"some hours, as clocks go back", "30 1-3 * * *", "Europe/Paris", []string{"2027-10-31 02:30+02:00", "2027-10-31 03:30+01:00"}},
		{"the weekend", "0 9 * * SAT-SUN", "UTC", []string{"2027-01-01 10:00Z", "2027-01-02 09:00Z", "2027-01-03 09:00Z", "2027-01-09 09:00Z"}},
		{"a step that is too large", "*/60 */24 * * *", "UTC", []string{"2027-01-01 00:00Z", "2027-01-02 00:00Z"}},
		{"a step that ends on Saturday", "0 0 * * 1/2", "UTC", []string{"2027-01-01 00:00Z", "2027-01-04 00:00Z"}},
		{"a step is a restriction", "0 0 */10 * SUN", "UTC", []string{"2027-01-01 00:00Z", "2027-01-03 00:00Z", "2027-01-10 00:00Z", "2027-01-11 00:00Z"}},
		{"Spring's weekend", "0 0 9 ? * SAT-SUN", "UTC", []string{"2027-01-01 10:00Z", "2027-01-02 09:00Z", "2027-01-03 09:00Z", "2027-01-09 09:00Z"}},
		{"Spring's first Monday", "0 0 9 1-7 * MON", "UTC", []string{"2027-01-01 00:00Z", "2027-01-04 09:00Z", "2027-02-01 09:00Z"}},
		{"Spring's last day", "0 0 0 L * *", "UTC", []string{"2027-01-31 00:00Z", "2027-02-28 00:00Z"}},
		{"Spring's last Friday", "0 0 0 * * 5L", "UTC", []string{"2027-01-01 00:00Z", "2027-01-29 00:00Z"}},
		{"a skipped midnight", "@daily", "America/Santiago", []string{"2024-09-07 00:00-04:00", "2024-09-08 01:00-03:00", "2024-09-09 00:00-03:00"}},
		{"a change of half an hour", "15 2 * * *", "Australia/Lord_Howe", []string{"2027-10-02 02:15+10:30", "2027-10-03 02:30+11:00"}},
		{"a skipped day", "0 12 * * *", "Pacific/Apia", []string{"2011-12-29 12:00-10:00", "2011-12-31 00:00+14:00", "2011-12-31 12:00+14:00"}},
		{"the end of a leap year", "0 12 * * *", "Europe/Paris", []string{"2040-12-30 12:00+01:00", "2040-12-31 12:00+01:00", "2041-01-01 12:00+01:00", "2041-01-02 12:00+01:00"}},
		{"leap days", "0 0 29 2 *", "UTC", []string{"2093-01-01 00:00Z", "2096-02-29 00:00Z", "2104-02-29 00:00Z"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := parse(t, schedule.Cron(c.expression, c.zone))
			for i, want := range c.times[1:] {
				now := at(t, c.times[i])
				if got := next(s, now, now); !got.Equal(at(t, want)) {
					t.Errorf("after %s comes %v, want %s", c.times[i], got, want)
				}
			}
		})
	}
}

func TestEachLocalDayHasOneOccurrence(t *testing.T) {
	for _, zoneName := range []string{"America/New_York", "America/Havana", "Australia/Lord_Howe", "Europe/Dublin", "Africa/Casablanca"} {
		zone, _ := time.LoadLocation(zoneName)
		for _, expression := range []string{"0 0 * * *", "30 0 * * *", "45 1 * * *", "0 2 * * *", "15 2 * * *"} {
			s := parse(t, schedule.Cron(expression, zoneName))
			now := time.Date(2026, 12, 31, 12, 0, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				if now = next(s, now, now); now.In(zone).YearDay() != day {
					t.Fatalf("%s in %s: occurrence %d is at %v", expression, zoneName, day, now.In(zone))
				}
			}
		}
	}
}

func TestAnIntervalKeepsItsPhase(t *testing.T) {
	s, last := parse(t, schedule.Every(time.Hour)), at(t, "2027-01-01 00:10Z")
	for now, want := range map[string]string{
		"2027-01-01 00:10Z": "2027-01-01 01:10Z",
		"2027-01-01 01:09Z": "2027-01-01 01:10Z",
		"2027-01-01 01:10Z": "2027-01-01 02:10Z",
		"2427-01-01 05:00Z": "2427-01-01 05:10Z",
	} {
		if got := next(s, last, at(t, now)); !got.Equal(at(t, want)) {
			t.Errorf("at %s the next is %v, want %s", now, got.UTC(), want)
		}
	}
}

func TestAStartAndAnEnd(t *testing.T) {
	start, end := at(t, "2027-01-01 09:30+01:00"), at(t, "2027-01-01 10:30Z")
	text := schedule.Every(time.Minute).SkipIfBusy().Until(end).From(end).From(start).WithRule(schedule.Every(time.Hour))
	if want := schedule.Text("every 1h0m0s from 2027-01-01T08:30:00Z until 2027-01-01T10:30:00Z skip-if-busy"); text != want {
		t.Errorf("got %q, want %q", text, want)
	}
	for text, firsts := range map[schedule.Text]map[string]string{
		text: {"2026-01-01 00:00Z": "08:30", "2027-01-01 08:30Z": "09:30", "2027-01-01 09:45Z": "10:30", "2027-01-01 10:30Z": ""},
		text.WithRule(schedule.Cron("*/30 * * * *", "UTC")): {"2026-01-01 00:00Z": "08:30", "2027-01-01 08:45Z": "09:00", "2027-01-01 10:31Z": ""},
	} {
		for now, want := range firsts {
			if due, ok := parse(t, text).First(at(t, now)); ok != (want != "") || ok && due.UTC().Format("15:04") != want {
				t.Errorf("%s, declared at %s, is first due at %v, %t; want %q", text, now, due, ok, want)
			}
		}
	}
}

func TestStoredText(t *testing.T) {
	got := []schedule.Text{
		schedule.Every(90 * time.Minute), schedule.Every(time.Second + 1), schedule.Every(math.MaxInt64), schedule.Cron(" 0  9\t* * * ", "Europe/Paris"),
	}
	want := []schedule.Text{"every 1h30m0s", "every 1.001s", "every 2562047h47m16.854775807s", "cron 0 9 * * * in Europe/Paris"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadSchedulesNameTheRule(t *testing.T) {
	for text, rule := range map[schedule.Text]string{
		"":                                          "neither",
		"every day":                                 "at least 10ms",
		schedule.Every(0):                           "at least 10ms",
		schedule.Every(-time.Hour):                  "at least 10ms",
		schedule.Every(10*time.Millisecond - 1):     "at least 10ms",
		schedule.Cron("", "UTC"):                    "not a cron expression",
		schedule.Cron("0 0 9 * * ? 2027", "UTC"):    "seven fields",
		schedule.Cron("0 0 9 ? * 2-6", "UTC"):       "by name",
		schedule.Cron("0 22-2 * * *", "UTC"):        "no rising range",
		schedule.Every(time.Hour).From(time.Time{}): "start must be a time from 1970",
		schedule.Every(time.Hour).From(time.Unix(9, 0)).Until(time.Unix(8, 0)): "no occurrence between",
		schedule.Cron("60 * * * *", "UTC"):                                     "maximum (59)",
		schedule.Cron("0 0 30 2 *", "UTC"):                                     "matches no date",
		schedule.Cron(", * * * *", "UTC"):                                      "matches no date",
		schedule.Cron("@every 1h", "UTC"):                                      "is an interval",
		schedule.Cron("TZ=UTC", "UTC"):                                         "apart from",
		schedule.Cron("@daily", ""):                                            "needs a time zone",
		schedule.Cron("@daily", "Local"):                                       "same on every host",
		schedule.Cron("@daily", "Mars/Base"):                                   "time/tzdata",
		schedule.Cron("0 9 * * *", "New York"):                                 `zone "New York"`,
		schedule.Cron(strings.Repeat("1,", 600)+"1 * * * *", "UTC"):            "limit is 1024",
	} {
		if _, err := schedule.Parse(text); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), rule) {
			t.Errorf("%.40q: got %v, want ErrInvalid with %q", text, err, rule)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"every 1h", "cron */15 1-3,9 ? JAN-NOV/2 SUN in Europe/Paris", "cron @weekly in UTC"} {
		f.Add(seed, uint32(1_800_000_000))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		now := time.Unix(int64(seconds), 0)
		if s, err := schedule.Parse(schedule.Text(text)); err == nil && s.Until.IsZero() && !next(s, now, now).After(now) {
			t.Errorf("the occurrence after %v is %v", now, next(s, now, now))
		}
	})
}

func TestSundayIsAlsoSeven(t *testing.T) {
	saturday := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for days, after := range map[string]int{"7": 0, "3,7": 0, "5-7": 0, "7-7": 0, "1-7/2": 0, "2-7/2": 2} {
		s, err := schedule.Parse(schedule.Cron("0 9 * * "+days, "UTC"))
		if err != nil {
			t.Fatal(err)
		}
		if got := next(s, saturday, saturday); !got.Equal(saturday.Add(21*time.Hour).AddDate(0, 0, after)) {
			t.Errorf("with the days %s, the next is %v", days, got)
		}
	}
}
