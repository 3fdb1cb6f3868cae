package javatext

import (
	"bytes"
	"math"
	"strconv"
)

// AppendFloat appends f as Double.toString prints it, or Float.toString if bits
// is 32. It follows Java 19 and later; earlier releases print a few values with
// more digits than they need.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch abs := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case abs == 0 || abs >= 1e-3 && abs < 1e7:
		dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var scratch [32]byte
	text := strconv.AppendFloat(scratch[:0], f, 'E', -1, bits)
	if !bytes.ContainsRune(text, '.') {
		// Java prints two digits at least, and the closest two: 4.9E-324.
		text = strconv.AppendFloat(scratch[:0], f, 'E', 1, bits)
	}
	mantissa, exponent, _ := bytes.Cut(text, []byte("E"))
	dst = append(append(dst, mantissa...), 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent, "+-0")...)
}
