package typed

import (
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// CheckFormat returns an error that names both codecs if this one cannot read a
// payload, and it seems to be another's. It also reports the format's own doubts.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	if err := c.Validate(); err != nil {
		return err
	}
	mismatch := sniff.Mismatch(c.format.Name, payload, c.format.Own...)
	if mismatch != nil {
		if _, err := c.Decode(payload); err == nil {
			return nil // a few bytes can be valid in several formats
		}
	} else if c.format.Doubt != nil {
		return c.format.Doubt(c.schema, payload, reflect.New(reflect.TypeFor[T]()).Elem())
	}
	return mismatch
}

// Format returns the part of the codec that works with any schema.
func (c *Codec[T]) Format() Format { return c.format }
