package search

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// extraZeros is how many more decimals than the term a BigDecimal may have.
const extraZeros = 18

// InKryo reports whether a Kryo payload has bytes that spell the term. Without
// the classes nothing says where a value starts, so other values can spell it by chance.
func (t *Term) InKryo(payload []byte) bool {
	found := func(spelling []byte) bool { return bytes.Contains(payload, spelling) }
	return slices.ContainsFunc(t.kryo, found) || found([]byte("\xac\xed\x00\x05")) && slices.ContainsFunc(t.embedded, found)
}

func (t *Term) spellText() {
	chars := javatext.AppendChars(nil, t.text, javatext.OneByteNUL)
	if t.kryo = append(t.kryo, chars); t.text != "" && javatext.IsASCII(t.text) {
		last := bytes.Clone(chars) // the top bit marks the end of a short string
		last[len(last)-1] |= 0x80
		t.kryo = append(t.kryo, last)
	}
	if id, err := uuid.Parse(t.text); err == nil {
		high, low := binary.BigEndian.Uint64(id[:8]), binary.BigEndian.Uint64(id[8:])
		t.kryo = append(t.kryo, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, high), low))
		t.embedded = append(t.embedded, id[8:])
	}
}

func (t *Term) spellNumber() {
	if t.spellFloat(t.float); t.number.IsInt() && t.number.Num().IsInt64() {
		t.spellInteger(t.number.Num().Int64())
	}
	if d, err := javatext.ParseDecimal(t.text); err == nil {
		t.spellDecimal(d)
	}
}

func (t *Term) spellInteger(n int64) {
	t.kryo = append(t.kryo, javatext.AppendZigzag(nil, n))
	switch {
	case n > math.MaxInt32: // the milliseconds of a Date
		t.kryo = append(t.kryo, javatext.AppendVarint(nil, uint64(n)))
	case n == int64(int8(n)):
		t.kryo = append(t.kryo, []byte{byte(n)})
	case n == int64(int16(n)):
		t.kryo = append(t.kryo, binary.LittleEndian.AppendUint16(nil, uint16(n)))
	}
	wide := binary.BigEndian.AppendUint64(nil, uint64(n))
	if n == int64(int32(n)) {
		wide = wide[4:]
	}
	t.embedded = append(t.embedded, wide)
}

func (t *Term) spellFloat(f float64) {
	t.kryo = append(t.kryo, binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)))
	t.embedded = append(t.embedded, binary.BigEndian.AppendUint64(nil, math.Float64bits(f)))
	if strconv.FormatFloat(f, 'e', -1, 32) == strconv.FormatFloat(f, 'e', -1, 64) {
		t.kryo = append(t.kryo, binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(f))))
		t.embedded = append(t.embedded, binary.BigEndian.AppendUint32(nil, math.Float32bits(float32(f))))
	}
}

// spellDecimal adds a BigInteger, and a BigDecimal at each likely scale: 19.9 is also 19.90.
func (t *Term) spellDecimal(d javatext.Decimal) {
	ten := big.NewInt(10)
	for ; (d.Scale > 0 || d.Unscaled.Sign() != 0) && new(big.Int).Rem(d.Unscaled, ten).Sign() == 0; d.Scale-- {
		d.Unscaled.Quo(d.Unscaled, ten)
	}
	for last := max(d.Scale, 0) + extraZeros; d.Scale <= last; d.Scale++ {
		digits := d.UnscaledBytes()
		spelling := append(javatext.AppendVarint(nil, uint64(len(digits)+1)), digits...)
		if d.Scale != 0 { // a BigInteger has no scale after it
			spelling = javatext.AppendZigzag(spelling, int64(d.Scale))
		}
		t.kryo = append(t.kryo, spelling)
		t.embedded = append(t.embedded, withLength(new(big.Int).Abs(d.Unscaled).Bytes()))
		d.Unscaled.Mul(d.Unscaled, ten)
	}
}

// withLength spells a byte[] as Java serialization does.
func withLength(data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
}
