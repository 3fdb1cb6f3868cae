package javatext

import (
	"fmt"
	"math/big"
)

// ErrIntegerSize reports a BigInteger beyond MaxDigits.
var ErrIntegerSize = fmt.Errorf("a BigInteger is limited to %d digits", MaxDigits)

var integerLimit = new(big.Int).Exp(big.NewInt(10), big.NewInt(MaxDigits), nil)

// CheckInteger refuses a BigInteger beyond MaxDigits.
func CheckInteger(n *big.Int) error {
	if n.CmpAbs(integerLimit) >= 0 {
		return ErrIntegerSize
	}
	return nil
}

// IntegerBytes is BigInteger.toByteArray: the shortest two's complement.
func IntegerBytes(n *big.Int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, n.BitLen()/8+1))
	}
	size := new(big.Int).Not(n).BitLen()/8 + 1
	return new(big.Int).Add(n, modulus(size)).FillBytes(make([]byte, size))
}

// SetIntegerBytes is the inverse of IntegerBytes.
func SetIntegerBytes(n *big.Int, b []byte) error {
	if len(b) > MaxDigits {
		return ErrIntegerSize
	}
	if len(b) == 0 || b[0] < 0x80 {
		return CheckInteger(n.SetBytes(b))
	}
	inverted := append(make([]byte, 0, 64), b...)
	for i := range inverted {
		inverted[i] ^= 0xff
	}
	return CheckInteger(n.Not(n.SetBytes(inverted)))
}

func modulus(bytes int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*bytes)) }

// AppendVarint is Kryo's base 128, which differs from package binary's in that a ninth byte holds 8 bits.
func AppendVarint(dst []byte, n uint64) []byte {
	for i := 0; n >= 0x80 && i < 8; i++ {
		dst, n = append(dst, byte(n)|0x80), n>>7
	}
	return append(dst, byte(n))
}

// AppendZigzag is AppendVarint for a signed number.
func AppendZigzag(dst []byte, n int64) []byte { return AppendVarint(dst, uint64(n<<1^n>>63)) }
