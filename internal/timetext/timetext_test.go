package timetext

import (
	"strconv"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rdelay/rdelay"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestParseDelay(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "500ms": 500 * time.Millisecond, " 30m ": 30 * time.Minute, "2d": 48 * time.Hour,
		"1d12h": 36 * time.Hour, "1.5d": 36 * time.Hour, "1h 30m": 90 * time.Minute, "1:30:00": 90 * time.Minute,
		"PT30M": 30 * time.Minute, "pt48h": 48 * time.Hour, "P1DT2H3M4.5S": 26*time.Hour + 184500*time.Millisecond, "P2W": 14 * 24 * time.Hour, "PT0S": 0,
	} {
		te.Equal(t, text, te.Must(ParseDelay(text)), want)
	}
	for _, text := range []string{"", "30", "-5m", "-1d", "1d-1h", "1d5", "1M", "d", "1w", "110000d", "1 5m", "1:30", "P", "PT", "PT-6H", "-PT1M", "P1.2.3D", "PT1S1M"} {
		te.Fails(t, te.ErrOf(ParseDelay(text)), rdelay.ErrInvalid, "is not a delay")
	}
	te.Fails(t, te.ErrOf(ParseDelay("P30M")), rdelay.ErrInvalid, "months", "PT30M")
}

func TestDigitsThatCouldBeADateAreRefused(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2027010509":    "2027010509 is ambiguous: for the date, write 2027-01-05 09:00; for the Unix time, which is 2034-03-26 18:28:29, write @2027010509",
		"2090010509":    "write 2090-01-05 09:00",
		"2701050900":    "write 2027-01-05 09:00",
		"2027010509.0":  "write 2027-01-05 09:00",
		"2027010509000": "write 2027-01-05 09:00",
		"2501202709":    "write 2027-01-25 09:00",
		"1225202709":    "write 2027-12-25 09:00",
		"1501270930":    "write 2027-01-15 09:30",
		"1225270930":    "write 2027-12-25 09:30",
		"1.79914E+12":   "a spreadsheet has rounded",
		"1.8e9":         "a spreadsheet has rounded",
	} {
		te.Fails(t, te.ErrOf(parseUnix(text, time.UTC, now)), rdelay.ErrInvalid, want)
		te.OK(t, te.ErrOf(parseUnix("@"+text, time.UTC, now)))
	}
}

func TestNoUnixTimeOfTheComingYearIsRefused(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for at := now; at.Before(now.AddDate(1, 0, 0)); at = at.Add(2003 * time.Second) {
		for _, number := range []int64{at.Unix(), at.UnixMilli()} {
			if got, err := parseUnix(strconv.FormatInt(number, 10), time.UTC, now); err != nil || !got.Equal(at) {
				t.Fatalf("%d: got %v and %v", number, got, err)
			}
		}
	}
}

func TestParseTime(t *testing.T) {
	paris := te.Must(time.LoadLocation("Europe/Paris"))
	for text, want := range map[string]string{
		"2027-01-05 09:00:00":                   "2027-01-05T08:00:00Z",
		"2027-07-05T09:00":                      "2027-07-05T07:00:00Z",
		"2027/1/5 9:00:00.25":                   "2027-01-05T08:00:00.25Z",
		"2027-01-05":                            "2027-01-04T23:00:00Z",
		"2027-03-28 03:00:00":                   "2027-03-28T01:00:00Z",
		"2027-10-31 03:00:00":                   "2027-10-31T02:00:00Z",
		"2027-01-05t09:00:00z":                  "2027-01-05T09:00:00Z",
		"2027-01-05 09:00:00 UTC":               "2027-01-05T09:00:00Z",
		"2027-01-05T09:00:00.123+08:00":         "2027-01-05T01:00:00.123Z",
		"2027-01-05 09:00:00 -0500":             "2027-01-05T14:00:00Z",
		"2027-01-05 09:00:00+08":                "2027-01-05T01:00:00Z",
		"2027-01-05 9:00 pm":                    "2027-01-05T20:00:00Z",
		"2027-01-05T09:00+08:00[Asia/Shanghai]": "2027-01-05T01:00:00Z",
		"5 Jan 2090":                            "2090-01-04T23:00:00Z",
		"5 october 2090 09:00":                  "2090-10-05T07:00:00Z",
		"05-Oct-2090 09:00:00 UTC":              "2090-10-05T09:00:00Z",
		"Aug 5, 2090, 9:00\u202fPM":             "2090-08-05T19:00:00Z",
		"25.01.2090":                            "2090-01-24T23:00:00Z",
		"5.1.2090 9:30":                         "2090-01-05T08:30:00Z",
		"2090.01.25":                            "2090-01-24T23:00:00Z",
		"@2027010509":                           "2034-03-26T18:28:29Z",
		"1.7991396000E9":                        "2027-01-05T09:00:00Z",
		"1799139600":                            "2027-01-05T09:00:00Z",
		"1799139600123":                         "2027-01-05T09:00:00.123Z",
	} {
		te.Equal(t, text, te.Must(ParseTime(text, paris)).UTC().Format(time.RFC3339Nano), want)
	}
	for text, want := range map[string]string{
		"2027-03-28 02:30:00":     "skipped",
		"2027-10-31 02:30:00":     "2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00",
		"2027-02-30":              "not a time",
		"01/02/2027":              "some countries put the day first",
		"25.01.27":                "not a time",
		"01.25.2027":              "not a time",
		"2027010509":              "ambiguous",
		"69403.375":               "count of days",
		"0x1p31":                  "not a time",
		"2027-01-05 09:00:00 CST": "not a time",
		"20270105":                "not a time",
		"":                        "not a time",
	} {
		te.Fails(t, te.ErrOf(ParseTime(text, paris)), rdelay.ErrInvalid, want)
	}
}
