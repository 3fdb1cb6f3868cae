package typed

import "github.com/rdelay/rdelay/compat/internal/sniff"

// CheckFormat returns an error that names both codecs if this one cannot read a
// payload, and it seems to be another's.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	if err := c.Validate(); err != nil {
		return err
	}
	mismatch := sniff.Mismatch(c.format.Name, payload, c.format.Own...)
	if mismatch != nil {
		if _, err := c.Decode(payload); err == nil {
			return nil // a few bytes can be valid in several formats
		}
	}
	return mismatch
}
