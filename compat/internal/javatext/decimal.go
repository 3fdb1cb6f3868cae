package javatext

import (
	"fmt"
	"math/big"
	"regexp"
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

var decimalSyntax = regexp.MustCompile(`^([+-]?\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$`)

// ParseDecimal reads a decimal number and keeps its trailing zeros.
func ParseDecimal(text string) (Decimal, error) {
	if len(text) > 3*MaxDigits {
		return Decimal{}, ErrDecimalSize
	}
	parts := decimalSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Decimal{}, fmt.Errorf("%.40q is not a decimal number", text)
	}
	d := Decimal{Unscaled: new(big.Int), Scale: len(parts[2])}
	d.Unscaled.SetString(parts[1]+parts[2], 10)
	if parts[3] != "" {
		exponent, err := strconv.ParseInt(parts[3], 10, 16)
		if err != nil {
			return Decimal{}, ErrDecimalSize
		}
		d.Scale -= int(exponent)
	}
	return d, d.checkSize()
}

// DecimalFromBytes builds a Decimal from the result of BigInteger.toByteArray.
func DecimalFromBytes(unscaled []byte, scale int) (Decimal, error) {
	d := Decimal{Unscaled: new(big.Int), Scale: scale}
	if SetIntegerBytes(d.Unscaled, unscaled) != nil {
		return Decimal{}, ErrDecimalSize
	}
	return d, d.checkSize()
}

// UnscaledBytes is BigInteger.toByteArray of the unscaled value.
func (d Decimal) UnscaledBytes() []byte { return IntegerBytes(d.Unscaled) }

func (d Decimal) checkSize() error {
	if _, digits := d.digits(); len(digits) > MaxDigits || d.Scale > MaxDigits || d.Scale < -MaxDigits {
		return ErrDecimalSize
	}
	return nil
}

func (d Decimal) digits() (sign, digits string) {
	digits, negative := strings.CutPrefix(d.Unscaled.String(), "-")
	if negative {
		sign = "-"
	}
	return sign, digits
}

// String is BigDecimal.toString, which keeps the scale.
func (d Decimal) String() string {
	sign, digits := d.digits()
	exponent := len(digits) - 1 - d.Scale
	if d.Scale >= 0 && exponent >= -6 {
		return d.Plain()
	}
	if len(digits) > 1 {
		digits = digits[:1] + "." + digits[1:]
	}
	return fmt.Sprintf("%s%sE%+d", sign, digits, exponent)
}

// Plain is BigDecimal.toPlainString, which never has an exponent.
func (d Decimal) Plain() string {
	sign, digits := d.digits()
	switch point := len(digits) - d.Scale; {
	case d.Scale <= 0 && digits == "0":
		return digits
	case d.Scale <= 0:
		return sign + digits + strings.Repeat("0", -d.Scale)
	case point > 0:
		return sign + digits[:point] + "." + digits[point:]
	default:
		return sign + "0." + strings.Repeat("0", -point) + digits
	}
}
