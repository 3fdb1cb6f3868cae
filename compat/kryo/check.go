package kryo

import (
	"strconv"

	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/typed"
	queueformat "github.com/rdelay/rdelay/internal/format"
)

// CheckFormat returns an error unless the codec reads a payload from Java, and would
// write its value so that Java reads the same. Opening a queue calls it. It
// also reports two mistakes that Decode lets pass, since their bytes are valid
// strings too: a missing [WithReferences], and a string for a field of type Class.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	return (*typed.Codec[T])(c).CheckFormat(payload)
}

// DescribeFormat returns the codec's format, as a queue's record keeps it.
func (c *Codec[T]) DescribeFormat() string { return (*typed.Codec[T])(c).DescribeFormat() }

func (f *format) describe(s *schema.Schema, d *queueformat.Description) {
	if s.Root.Kind > schema.Double { // a box is the same either way
		*d = d.With(queueformat.References, strconv.FormatBool(f.references))
	}
	for t := range s.Types() {
		if t.Kind == schema.UUID {
			*d = d.With(queueformat.UUID, map[bool]string{false: "bytes", true: "fields"}[f.uuidFields])
		}
	}
	d.Layouts = s.Fingerprints()
}

// CanonicalFunc returns nil unless a class has earlier versions. The function rewrites
// a payload in the current one, which is what a queue's Remove and Contains compare.
func (c *Codec[T]) CanonicalFunc() func(payload []byte) ([]byte, error) {
	return (*typed.Codec[T])(c).CanonicalFunc()
}
