package typed

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/proof"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/internal/format"
)

// Compare returns how the payload that the format writes for a value differs from
// Java's payload, which the value was decoded from.
func (f Format) Compare(s *schema.Schema, payload []byte, value reflect.Value) ([]proof.Difference, error) {
	if f.Doubt != nil {
		if err := f.Doubt(s, payload, reflect.New(value.Type()).Elem()); err != nil {
			return nil, err
		}
	}
	again, err := f.Encode(s, value)
	if err != nil { // a struct may be only for reading, and then each offer says so
		return []proof.Difference{{Severity: proof.Respelled, Cause: err}}, nil //nolint:nilerr // the difference holds it
	}
	if f.Tree == nil || bytes.Equal(payload, again) {
		return nil, nil
	}
	java, javaErr := f.Tree(payload)
	golang, goErr := f.Tree(again)
	return proof.Compare(java, golang), cmp.Or(javaErr, goErr)
}

// Description returns the format of a schema's payloads.
func (f Format) Description(s *schema.Schema) format.Description {
	d := format.Description{Codec: f.Family.String()}
	if kind := s.Root.Kind; kind != schema.List && kind != schema.Map { // those have many classes
		d.Class = s.Root.Class
	}
	if f.Describe != nil {
		f.Describe(s, &d)
	}
	return d
}

// CheckFormat returns an error unless the codec reads a payload, and would write its
// value so that Java reads the same.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	if err := c.Validate(); err != nil {
		return err
	}
	value, version, err := c.decode(payload)
	if err != nil {
		return cmp.Or(sniff.Mismatch(c.format.Family.String(), payload, c.format.own()...), err)
	}
	if version > 0 { // the value lacks the fields that have been removed since
		return nil
	}
	differences, err := c.format.Compare(c.schema, payload, reflect.ValueOf(&value).Elem())
	if worst := proof.Worst(differences); err == nil && worst.Severity == proof.Breaking {
		return fmt.Errorf("%s: %w; %s", c.format.Family, worst, advice(worst))
	}
	return err
}

// advice names the option or the Go type that would end a difference.
func advice(d proof.Difference) string {
	java, _ := d.Java.(proof.Classed)
	golang, _ := d.Go.(proof.Classed)
	switch class := java.Class + golang.Class; {
	case java.Class == schema.UUID.Class():
		return "the codec needs WithUUIDClass"
	case class == schema.UUID.Class():
		return "leave out WithUUIDClass"
	case java.Class == schema.Long.Class():
		return "Java's Long is a *int64 in Go"
	case class == schema.Long.Class():
		return "Java's long is an int64 in Go; for a Long, the codec needs WithJackson3 or WithTyping"
	}
	return `"rdelay gen --queue" writes the structs, and the codec with the mapper's settings`
}

// DescribeFormat returns "" if the codec cannot carry T.
func (c *Codec[T]) DescribeFormat() string {
	if c.Validate() != nil {
		return ""
	}
	d := c.format.Description(c.schema)
	if c.versions != nil && d.Layouts != nil {
		d.Layouts, d.Expected = c.versions.layouts()
	}
	return d.Marshal()
}

// Format returns the part of the codec that works with any schema.
func (c *Codec[T]) Format() Format { return c.format }

// Schema returns the mapping of T, or why there is none.
func (c *Codec[T]) Schema() (*schema.Schema, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return c.schema, nil
}
