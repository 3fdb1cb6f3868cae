package typed

import "github.com/rdelay/rdelay/compat/internal/schema"

// Schema returns the mapping of T, or why there is none.
func (c *Codec[T]) Schema() (*schema.Schema, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return c.schema, nil
}
