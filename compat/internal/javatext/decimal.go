package javatext

import (
	"bytes"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// MaxDigits bounds the digits of a Decimal and the size of its scale, because
// the work of converting one grows faster than its length.
const MaxDigits = 1000

// ErrDecimalSize reports a number beyond MaxDigits.
var ErrDecimalSize = fmt.Errorf("a BigDecimal is limited to %d digits and a scale of ±%[1]d", MaxDigits)

// Decimal is Java's BigDecimal: Unscaled × 10^-Scale.
type Decimal struct {
	Unscaled *big.Int
	Scale    int
}

// ParseDecimal reads a decimal number and keeps its trailing zeros.
func ParseDecimal(text string) (Decimal, error) {
	unscaled, scale, err := splitDecimal(make([]byte, 0, 64), text)
	if err != nil {
		return Decimal{}, err
	}
	d := Decimal{Unscaled: new(big.Int), Scale: scale}
	d.Unscaled.SetString(string(unscaled), 10)
	return d, nil
}

// CanonicalDecimal is ParseDecimal and then String, for decoders: it allocates
// little but its result.
func CanonicalDecimal(text string) (string, error) {
	unscaled, scale, err := splitDecimal(make([]byte, 0, 64), text)
	if err != nil {
		return "", err
	}
	return decimalString(unscaled, scale), nil
}

// DecimalFromBytes returns the String of a Decimal, given the result of
// BigInteger.toByteArray for its unscaled value.
func DecimalFromBytes(twosComplement []byte, scale int) (string, error) {
	unscaled := make([]byte, 0, 64)
	if len(twosComplement) <= 8 {
		var n int64
		for _, b := range twosComplement {
			n = n<<8 | int64(b)
		}
		unused := 64 - 8*len(twosComplement)
		unscaled = strconv.AppendInt(unscaled, n<<unused>>unused, 10)
	} else {
		var n big.Int
		if SetIntegerBytes(&n, twosComplement) != nil {
			return "", ErrDecimalSize
		}
		unscaled = n.Append(unscaled, 10)
	}
	if scale > MaxDigits || scale < -MaxDigits {
		return "", ErrDecimalSize
	}
	return decimalString(unscaled, scale), nil
}

// splitDecimal appends the unscaled value of a number to dst, as the shortest text.
func splitDecimal(dst []byte, text string) (unscaled []byte, scale int, err error) {
	if len(text) > 3*MaxDigits {
		return nil, 0, ErrDecimalSize
	}
	mantissa, exponent := text, "0"
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		mantissa, exponent = text[:e], text[e+1:]
	}
	whole, fraction, hasPoint := strings.Cut(unsigned(mantissa), ".")
	if !IsDigits(whole) || hasPoint && !IsDigits(fraction) || !IsDigits(unsigned(exponent)) {
		return nil, 0, fmt.Errorf("%.40q is not a decimal number", text)
	}
	shift, err := strconv.ParseInt(exponent, 10, 16)
	scale = len(fraction) - int(shift)
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		fraction = strings.TrimLeft(fraction, "0")
	}
	switch digits := len(whole) + len(fraction); {
	case err != nil || digits > MaxDigits || scale > MaxDigits || scale < -MaxDigits:
		return nil, 0, ErrDecimalSize
	case digits == 0:
		return append(dst, '0'), scale, nil
	case text[0] == '-':
		dst = append(dst, '-')
	}
	return append(append(dst, whole...), fraction...), scale, nil
}

func unsigned(number string) string {
	if number != "" && (number[0] == '-' || number[0] == '+') {
		return number[1:]
	}
	return number
}

// IsDigits reports whether s is one or more decimal digits.
func IsDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// UnscaledBytes is BigInteger.toByteArray of the unscaled value.
func (d Decimal) UnscaledBytes() []byte { return IntegerBytes(d.Unscaled) }

// String is BigDecimal.toString, which keeps the scale.
func (d Decimal) String() string { return decimalString(d.Unscaled.Append(nil, 10), d.Scale) }

// Plain is BigDecimal.toPlainString, which never has an exponent.
func (d Decimal) Plain() string {
	return string(appendPlain(nil, d.Unscaled.Append(nil, 10), d.Scale))
}

func decimalString(unscaled []byte, scale int) string {
	digits := len(bytes.TrimLeft(unscaled, "-"))
	exponent := digits - 1 - scale
	text := make([]byte, 0, 64)
	if scale >= 0 && exponent >= -6 {
		return string(appendPlain(text, unscaled, scale))
	}
	text = append(appendPlain(text, unscaled, digits-1), 'E')
	if exponent >= 0 {
		text = append(text, '+')
	}
	return string(strconv.AppendInt(text, int64(exponent), 10))
}

func appendPlain(dst, unscaled []byte, scale int) []byte {
	if unscaled[0] == '-' {
		dst, unscaled = append(dst, '-'), unscaled[1:]
	}
	switch point := len(unscaled) - scale; {
	case scale <= 0 && unscaled[0] == '0':
		return append(dst, '0')
	case scale <= 0:
		return appendZeros(append(dst, unscaled...), -scale)
	case point > 0:
		return append(append(append(dst, unscaled[:point]...), '.'), unscaled[point:]...)
	default:
		return append(appendZeros(append(dst, "0."...), -point), unscaled...)
	}
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}
