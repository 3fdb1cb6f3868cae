package msgpack

import (
	"bytes"
	"fmt"
	"math/big"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/rdelay/rdelay/compat/internal/databind"
)

func pack(n databind.Node) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, 256))
	if err := packNode(msgpack.NewEncoder(buf), n); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

func packNode(enc *msgpack.Encoder, n databind.Node) (err error) {
	switch n.Kind {
	case databind.Null:
		return enc.EncodeNil()
	case databind.Bool:
		return enc.EncodeBool(n.Int != 0)
	case databind.Int:
		return enc.EncodeInt(n.Int)
	case databind.Float:
		return enc.EncodeFloat32(float32(n.Float()))
	case databind.Double:
		return enc.EncodeFloat64(n.Float())
	case databind.Number:
		return packDecimal(enc, n.Text)
	case databind.String:
		return enc.EncodeString(n.Text)
	case databind.Binary:
		return enc.EncodeBytes([]byte(n.Text))
	case databind.Array:
		err = enc.EncodeArrayLen(len(n.Items))
	case databind.Object:
		err = enc.EncodeMapLen(len(n.Items) / 2)
	case databind.End: // only a lexer makes one
	}
	for i := 0; err == nil && i < len(n.Items); i++ {
		err = packNode(enc, n.Items[i])
	}
	return err
}

// packDecimal writes a BigDecimal as an integer or else as a double, and like
// Java fails if neither has its value.
func packDecimal(enc *msgpack.Encoder, text string) error {
	exact, _ := new(big.Rat).SetString(text)
	switch {
	case exact.IsInt() && exact.Num().IsInt64():
		return enc.EncodeInt(exact.Num().Int64())
	case exact.IsInt() && exact.Num().IsUint64():
		return enc.EncodeUint(exact.Num().Uint64())
	}
	f, _ := exact.Float64()
	if printed, ok := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64)); !ok || printed.Cmp(exact) != 0 {
		return fmt.Errorf("the BigDecimal %.40s has more digits than a double, which is how MessagePack stores it", text)
	}
	return enc.EncodeFloat64(f)
}
