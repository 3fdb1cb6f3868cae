package databind

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

func parseInteger(n Node) (int64, error) {
	if n.Kind == Int {
		return n.Int, nil
	}
	i, err := strconv.ParseInt(n.text(), 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%.40q does not fit in int64", n.text())
	} else if err != nil {
		return 0, fmt.Errorf("%.40q is not an integer", n.text())
	}
	return i, nil
}

func setInteger(n Node, v reflect.Value) error {
	i, err := parseInteger(n)
	if err != nil {
		return err
	}
	return schema.SetInt(v, i)
}

func isNonFinite(n Node) bool {
	return n.Kind == String && (n.Text == "NaN" || n.Text == "Infinity" || n.Text == "-Infinity")
}

func setFloat(n Node, v reflect.Value) (err error) {
	f := n.Float()
	if n.Kind == Int && n.Int > -1<<53 && n.Int < 1<<53 {
		f = float64(n.Int)
	} else if n.Kind != Float && n.Kind != Double {
		f, err = strconv.ParseFloat(n.text(), v.Type().Bits())
	}
	if err != nil || v.OverflowFloat(f) {
		return fmt.Errorf("%.40q does not fit in %v", n.text(), v.Type())
	}
	v.SetFloat(f)
	return nil
}

func setText(t *schema.Type, n Node, v reflect.Value) error {
	switch t.Kind {
	case schema.String:
		v.SetString(n.Text)
	case schema.Char:
		r, size := utf8.DecodeRuneInString(n.Text)
		if size == 0 || size < len(n.Text) || r > 0xffff {
			return fmt.Errorf("%.40q is not one char", n.Text)
		}
		v.SetUint(uint64(r))
	case schema.ClassName:
		v.SetString(n.Text)
		return schema.CheckClassName(n.Text)
	case schema.Bytes:
		data, err := base64.StdEncoding.DecodeString(n.Text)
		if err != nil {
			return err
		}
		v.SetBytes(data)
	case schema.UUID:
		id, err := uuid.Parse(n.Text)
		if err != nil {
			return fmt.Errorf("%.40q is not a UUID", n.Text)
		}
		schema.Set(v, id)
	default:
		return unexpected(t, n)
	}
	return nil
}

func setDecimal(n Node, v reflect.Value) error {
	number, err := javatext.CanonicalDecimal(n.text())
	v.SetString(number)
	return err
}

func setBigInteger(n Node, v reflect.Value) error {
	integer := schema.Get[*big.Int](v.Addr())
	text := n.text()
	if len(text) > javatext.MaxDigits+1 {
		return javatext.ErrIntegerSize
	}
	if len(text) < len("1000000000000000000") {
		small, err := parseInteger(n)
		integer.SetInt64(small)
		return err
	}
	if _, ok := integer.SetString(text, 10); !ok {
		return fmt.Errorf("%.40q is not an integer", text)
	}
	return javatext.CheckInteger(integer)
}

// setChars stores a string in a char[].
func (d *decoder) setChars(t *schema.Type, text string, v reflect.Value) error {
	var low rune // the rest of a surrogate pair
	return d.scratch.FillElements(t, v, javatext.Len(text), func(_ int, elem reflect.Value) error {
		unit := low
		if low = 0; unit == 0 {
			var size int
			unit, size = utf8.DecodeRuneInString(text)
			if text = text[size:]; unit > 0xffff {
				unit, low = utf16.EncodeRune(unit)
			}
		}
		return d.scratch.Fill(t.Elem, t.Elem, elem, func(v reflect.Value) error { return schema.SetInt(v, int64(unit)) })
	})
}
