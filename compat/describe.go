package compat

import (
	"cmp"

	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/internal/format"
)

// checkFormat is the check of a codec for text, which any payload that decodes passes.
func checkFormat[T any](codec Codec[T], name string, payload []byte, own ...sniff.Format) error {
	_, err := codec.Decode(payload)
	if err != nil {
		return cmp.Or(sniff.Mismatch(name, payload, own...), err)
	}
	return nil
}

func (c inStringCodec[T]) CheckFormat(payload []byte) error {
	if err := format.Check(c.outer, payload); err != nil {
		return err
	}
	_, err := c.Decode(payload)
	return err
}

var textFormat = format.Description{Codec: format.Text}

func (stringCodec) DescribeFormat() string { return textFormat.Marshal() }

func (integerCodec[T]) DescribeFormat() string {
	return textFormat.With(format.Content, format.Integer).Marshal()
}

func (doubleCodec) DescribeFormat() string {
	return textFormat.With(format.Content, format.Decimal).Marshal()
}

func (jsonCodec[T]) DescribeFormat() string {
	return textFormat.With(format.Content, format.JSON).Marshal()
}

func (c inStringCodec[T]) DescribeFormat() string {
	outer, inner := format.Of(c.outer), format.Of(c.inner)
	if inner.Codec == format.Jackson {
		inner = inner.With(format.Content, format.JSON)
	}
	if content := inner.Settings[format.Content]; content != "" {
		outer = outer.With(format.Content, content)
	}
	return outer.Marshal()
}
