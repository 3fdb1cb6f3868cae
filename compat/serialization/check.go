package serialization

import "github.com/rdelay/rdelay/compat/internal/typed"

// CheckFormat returns an error if a payload is recognizably another codec's. Opening
// a queue calls it.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	return (*typed.Codec[T])(c).CheckFormat(payload)
}
