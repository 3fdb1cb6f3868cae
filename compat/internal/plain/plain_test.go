package plain

import (
	"encoding/json"
	"strings"
	"testing"
	_ "time/tzdata" // the machine may have no zones

	"github.com/rdelay/rdelay/compat/internal/schema"
)

func TestWhatIsShownCanBeWrittenBack(t *testing.T) {
	for kind, values := range map[schema.Kind][]string{
		schema.Byte:           {"-128"},
		schema.Char:           {`"é"`},
		schema.Long:           {"9223372036854775807"},
		schema.Float:          {"0.1", `"NaN"`},
		schema.Double:         {"1e+100", `"-Infinity"`},
		schema.Bytes:          {`"AP8="`},
		schema.Decimal:        {"19.90", "1E+3", "1234567890.12345678901234"},
		schema.BigInteger:     {"-1", "9223372036854775809"},
		schema.Duration:       {`"PT1H30M"`, `"PT-0.5S"`},
		schema.Date:           {`"2027-01-05T09:00:00.123Z"`},
		schema.LocalDate:      {`"2027-01-05"`},
		schema.LocalTime:      {`"09:00:00.5"`},
		schema.LocalDateTime:  {`"2027-01-05T09:00:00"`},
		schema.OffsetDateTime: {`"2027-01-05T09:00:00+05:30"`, `"2027-01-05T09:00:00-00:44:30"`},
		schema.ZonedDateTime:  {`"2027-01-05T09:00:00+01:00[Europe/Paris]"`, `"2027-01-05T09:00:00+01:00"`},
	} {
		for _, text := range values {
			v, err := Parse(schema.Natural(kind.Class()), fromJSON(t, text))
			if err != nil {
				t.Errorf("%s as a %s: %v", text, kind.Class(), err)
			} else if got, err := json.Marshal(Scalar(kind, v)); err != nil || string(got) != text {
				t.Errorf("%s as a %s came back as %s (%v)", text, kind.Class(), got, err)
			}
		}
	}
}

func TestAValueThatDoesNotFitIsRefused(t *testing.T) {
	for kind, values := range map[schema.Kind][]string{
		schema.Boolean:    {"1", `"true"`},
		schema.Byte:       {"128", "1.5", "[]"},
		schema.Char:       {`""`, `"🙂"`},
		schema.Float:      {"1e39"},
		schema.String:     {"42", "{}"},
		schema.BigInteger: {"1.5"},
		schema.Instant:    {"0", `"2027-01-05"`, `"2027-01-05T09:00:00Z[UTC]"`},
	} {
		for _, text := range values {
			if _, err := Parse(schema.Natural(kind.Class()), fromJSON(t, text)); err == nil || !strings.Contains(err.Error(), examples[kind]) {
				t.Errorf("%s as a %s: got the error %v", text, kind.Class(), err)
			}
		}
	}
}

func fromJSON(t *testing.T, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}
