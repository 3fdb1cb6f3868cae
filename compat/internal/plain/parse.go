package plain

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Parse is the inverse of Scalar. It takes a value from encoding/json, with
// numbers as json.Number. A number may also be in a string, as a map's key is.
func Parse(t *schema.Type, value any) (reflect.Value, error) {
	v := reflect.New(t.Go).Elem()
	err := errShape
	switch value := value.(type) {
	case bool:
		if t.Kind == schema.Boolean {
			v.SetBool(value)
			return v, nil
		}
	case string:
		err = parseText(t, value, v)
	case json.Number:
		err = parseNumber(t.Kind, value.String(), v)
	}
	if errors.Is(err, errShape) {
		return v, fmt.Errorf("%s does not fit %s, which takes %s", Describe(value), t.Class, examples[t.Kind])
	}
	return v, err
}

var errShape = errors.New("the value does not fit")

var examples = [...]string{
	schema.Boolean:        "true or false",
	schema.Byte:           "an integer of 8 bits",
	schema.Short:          "an integer of 16 bits",
	schema.Char:           "a string of one character",
	schema.Int:            "an integer of 32 bits",
	schema.Long:           "an integer of 64 bits",
	schema.Float:          "a number",
	schema.Double:         "a number",
	schema.String:         "a string",
	schema.Bytes:          "a string in base64",
	schema.Decimal:        "a number",
	schema.UUID:           `a string like "123e4567-e89b-12d3-a456-426614174000"`,
	schema.BigInteger:     "an integer",
	schema.ClassName:      `a string like "com.shop.Order"`,
	schema.Duration:       `a string like "PT1H30M"`,
	schema.Date:           `a string like "2027-01-05T09:00:00Z", or Unix milliseconds`,
	schema.Instant:        `a string like "2027-01-05T09:00:00Z"`,
	schema.LocalDate:      `a string like "2027-01-05"`,
	schema.LocalDateTime:  `a string like "2027-01-05T09:00:00"`,
	schema.LocalTime:      `a string like "09:00:00"`,
	schema.OffsetDateTime: `a string like "2027-01-05T09:00:00+01:00"`,
	schema.ZonedDateTime:  `a string like "2027-01-05T09:00:00+01:00[Europe/Paris]"`,
	schema.Enum:           "the name of a constant",
}

// Describe names a value from encoding/json in an error.
func Describe(value any) string {
	switch value := value.(type) {
	case []any:
		return "an array"
	case map[string]any:
		return "an object"
	case string:
		return fmt.Sprintf("%.60q", value)
	default:
		return fmt.Sprintf("%.60s", fmt.Sprint(value))
	}
}

// unless turns a parser's error, which would quote the whole text, into errShape.
func unless(ok bool) error {
	if !ok {
		return errShape
	}
	return nil
}

func parseNumber(kind schema.Kind, text string, v reflect.Value) error {
	switch kind {
	case schema.Byte, schema.Short, schema.Int, schema.Long:
		n, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(n)
		return unless(err == nil)
	case schema.Float, schema.Double:
		f, err := strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(f)
		return unless(err == nil)
	case schema.Decimal:
		number, err := javatext.CanonicalDecimal(text)
		v.SetString(number)
		return err
	case schema.BigInteger:
		n, err := javatext.ParseDecimal(text)
		if err != nil {
			return err
		}
		schema.Get[*big.Int](v.Addr()).Set(n.Unscaled)
		return unless(n.Scale == 0)
	case schema.Date:
		millis, err := strconv.ParseInt(text, 10, 64)
		schema.Set(v, time.UnixMilli(millis).UTC())
		return unless(err == nil)
	default:
		return errShape
	}
}

func parseText(t *schema.Type, text string, v reflect.Value) error {
	switch t.Kind {
	case schema.String:
		v.SetString(text)
		return nil
	case schema.ClassName:
		v.SetString(text)
		return schema.CheckClassName(text)
	case schema.Enum:
		v.SetString(text)
		return checkConstant(t, text)
	case schema.Char:
		units := utf16.Encode([]rune(text))
		if len(units) == 1 {
			v.SetUint(uint64(units[0]))
		}
		return unless(len(units) == 1)
	case schema.Bytes:
		data, err := base64.StdEncoding.DecodeString(text)
		v.SetBytes(data)
		return unless(err == nil)
	case schema.UUID:
		id, err := uuid.Parse(text)
		schema.Set(v, id)
		return unless(err == nil)
	case schema.Duration:
		return parseDuration(text, v)
	default:
		if t.IsTime() {
			return parseTime(t.Kind, text, v)
		}
		return parseNumber(t.Kind, text, v)
	}
}

func checkConstant(t *schema.Type, name string) error {
	if _, err := t.OrdinalOf(name); err == nil {
		return nil
	}
	names := make([]string, len(t.Constants))
	for i, constant := range t.Constants {
		names[i] = constant.Name
	}
	return fmt.Errorf("%.60q is not a constant of %s, which has %s", name, t.Class, List(names))
}

// List quotes the first few names for an error.
func List(names []string) string {
	const shown = 20
	if len(names) > shown {
		return fmt.Sprintf("%.60q and %d more", names[:shown], len(names)-shown)
	}
	return fmt.Sprintf("%.60q", names)
}

func parseDuration(text string, v reflect.Value) error {
	second, nano, ok := javatext.ParseDuration(text)
	if !ok {
		return errShape
	}
	if nano < 0 {
		second, nano = second-1, nano+1e9
	}
	d, err := schema.NewDuration(second, nano)
	v.SetInt(int64(d))
	return err
}

func parseTime(kind schema.Kind, text string, v reflect.Value) error {
	text, id, zoned := strings.Cut(text, "[")
	layout := layoutOf(kind)
	at, err := time.Parse(layout, text)
	if err != nil && layout == time.RFC3339Nano {
		at, err = time.Parse(layout+offsetSeconds, text)
	}
	if err != nil || zoned && (kind != schema.ZonedDateTime || !strings.HasSuffix(id, "]")) {
		return errShape
	}
	if _, offset := at.Zone(); !zoned {
		id = schema.OffsetID(offset)
	}
	zone, err := schema.LoadZone(strings.TrimSuffix(id, "]"))
	if err == nil {
		schema.Set(v, at.In(zone))
	}
	return err
}
