package admin_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestParseDelay(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "500ms": 500 * time.Millisecond, " 30m ": 30 * time.Minute, "2d": 48 * time.Hour,
		"1d12h": 36 * time.Hour, "1.5d": 36 * time.Hour, "1h 30m": 90 * time.Minute, "1:30:00": 90 * time.Minute,
		"PT30M": 30 * time.Minute, "pt48h": 48 * time.Hour, "P1DT2H3M4.5S": 26*time.Hour + 184500*time.Millisecond, "P2W": 14 * 24 * time.Hour, "PT0S": 0,
	} {
		te.Equal(t, text, te.Must(admin.ParseDelay(text)), want)
	}
	for _, text := range []string{"", "30", "-5m", "-1d", "1d-1h", "1d5", "1M", "d", "1w", "110000d", "1 5m", "1:30", "P", "PT", "PT-6H", "-PT1M", "P1.2.3D", "PT1S1M"} {
		te.Fails(t, te.ErrOf(admin.ParseDelay(text)), rdelay.ErrInvalid, "is not a delay")
	}
	te.Fails(t, te.ErrOf(admin.ParseDelay("P30M")), rdelay.ErrInvalid, "months", "PT30M")
}

func TestDigitsThatCouldBeADateAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"2027010509": "2027010509 is read as Unix seconds, which is 2034-03-26 18:28:29; for the date, write 2027-01-05 09:00",
		"2701050900": "2701050900 is read as Unix seconds, which is 2055-08-05 03:55:00; for the date, write 2027-01-05 09:00",
		"1801050900": "", "4102444800": "", "2027010509000": "", "2027-01-05": "",
	} {
		te.Equal(t, text, admin.TimeWarning(text, time.UTC), want)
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
		"1799139600":                            "2027-01-05T09:00:00Z",
		"1799139600123":                         "2027-01-05T09:00:00.123Z",
	} {
		te.Equal(t, text, te.Must(admin.ParseTime(text, paris)).UTC().Format(time.RFC3339Nano), want)
	}
	for text, want := range map[string]string{
		"2027-03-28 02:30:00":     "skipped",
		"2027-10-31 02:30:00":     "2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00",
		"2027-02-30":              "not a time",
		"01/02/2027":              "not a time",
		"2027-01-05 09:00:00 CST": "not a time",
		"20270105":                "not a time",
		"":                        "not a time",
	} {
		te.Fails(t, te.ErrOf(admin.ParseTime(text, paris)), rdelay.ErrInvalid, want)
	}
}
