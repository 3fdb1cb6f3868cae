// Package plain converts Java's scalars to and from the values of JSON, in the
// same way for every codec. A plain value is nil, a bool, an int64, a float64, a
// json.Number, a string, a []any or a map[string]any.
package plain

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// ClassKey holds the class in the map for an object. No Java field has that name.
const ClassKey = "@class"

// Scalar returns the plain value of v, which is the Go type for a kind up to Enum.
func Scalar(kind schema.Kind, v reflect.Value) any {
	switch kind {
	case schema.Boolean:
		return v.Bool()
	case schema.Byte, schema.Short, schema.Int, schema.Long:
		return v.Int()
	case schema.Char:
		return string(rune(v.Uint()))
	case schema.Float:
		return Float(v.Float(), 32)
	case schema.Double:
		return Float(v.Float(), 64)
	case schema.String, schema.ClassName, schema.Enum:
		return v.String()
	case schema.Bytes:
		return Bytes(v.Bytes())
	case schema.Decimal:
		return Number(v.String())
	case schema.BigInteger:
		n := schema.Get[big.Int](v)
		return Number(n.String())
	case schema.UUID:
		return schema.Get[uuid.UUID](v).String()
	case schema.Duration:
		return javatext.FormatDuration(time.Duration(v.Int()))
	default:
		return Time(kind, schema.Get[time.Time](v))
	}
}

// Bytes returns binary data in base64, as JSON has it.
func Bytes(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

// Float returns a float64 that prints as Java's float or double of that many bits
// does. JSON has no NaN or infinity, so those are strings.
func Float(f float64, bits int) any {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return string(javatext.AppendFloat(nil, f, bits))
	case bits == 32:
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'e', -1, 32), 64)
	}
	return f
}

// Number returns an integer as an int64 if it fits, and any other number with all its
// digits: 19.90 stays 19.90. Text that is no number stays text.
func Number(text string) any {
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
	}
	if !IsNumber(text) {
		return text
	}
	return json.Number(text)
}

// IsNumber reports whether text is a number in JSON's syntax.
func IsNumber(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "-0123456789") && javatext.IsDigits(text[len(text)-1:]) && json.Valid([]byte(text))
}

// Time returns a time in ISO 8601, with the parts that its class has.
func Time(kind schema.Kind, at time.Time) string {
	layout := layoutOf(kind)
	if _, offset := at.Zone(); offset%60 != 0 && layout == time.RFC3339Nano {
		layout += offsetSeconds
	}
	text := at.Format(layout)
	if kind == schema.ZonedDateTime {
		if id, region := schema.ZoneID(at); region {
			return text + "[" + id + "]"
		}
	}
	return text
}

// offsetSeconds extends time.RFC3339Nano, since Java's offsets can have seconds.
const offsetSeconds = ":00"

func layoutOf(kind schema.Kind) string {
	const clock = "15:04:05.999999999"
	switch kind {
	case schema.LocalDate:
		return time.DateOnly
	case schema.LocalTime:
		return clock
	case schema.LocalDateTime:
		return time.DateOnly + "T" + clock
	default:
		return time.RFC3339Nano
	}
}

// Key returns the text that stands for a value as a map's key.
func Key(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return fmt.Sprint(value)
	}
}
