package kryo

import "github.com/rdelay/rdelay/compat/internal/typed"

// CheckFormat returns an error if a payload is recognizably another codec's. It
// also reports two mistakes that Decode lets pass, since their bytes are valid
// strings too: a missing [WithReferences], and a string for a field of type Class.
// Opening a queue calls it.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	return (*typed.Codec[T])(c).CheckFormat(payload)
}
