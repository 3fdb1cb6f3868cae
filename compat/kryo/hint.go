package kryo

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// signs is what a decoder noticed that could explain a wrong result. A string
// may hold any text, so none of them is an error by itself.
type signs struct {
	ownClass    bool   // the payload is of the struct's class
	oddString   bool   // a string starts with notNull, as with useReferences
	classAsText string // a string spells the first mention of this class
}

// noteOddString looks at a string that is about to be read, and starts with a byte 1.
func (d *decoder) noteOddString() {
	d.signs.oddString = true
	if len(d.buf) < 2 || int(d.buf[1]) != len(d.names) || d.signs.classAsText != "" || d.depth == 0 {
		return
	}
	const longestName = 200
	in := input{buf: d.buf[2:min(len(d.buf), longestName)]}
	if len(in.buf) > 0 && in.buf[0] >= 'A' && in.buf[0] <= 'z' {
		if name := in.string(math.MaxInt); strings.Contains(name, ".") && schema.CheckClassName(name) == nil {
			d.signs.classAsText = name
		}
	}
}

func (f *format) decode(s *schema.Schema, payload []byte, v reflect.Value) error {
	seen, err := f.read(s, payload, v)
	if err == nil || errors.Is(err, schema.ErrCycle) || errors.Is(err, schema.ErrCopies) {
		return err
	}
	if cause := f.explain(s, payload, seen, v); cause != nil {
		return fmt.Errorf("%w; %w", err, cause)
	}
	if seen.ownClass {
		return fmt.Errorf("%w; Kryo writes no field names, so compare the struct with every field of %s, or have \"rdelay gen\" write it", err, s.Root.Class)
	}
	return err
}

// doubt is for a payload that may well decode, but to a wrong value.
func (f *format) doubt(s *schema.Schema, payload []byte, scratch reflect.Value) error {
	seen, err := f.read(s, payload, scratch)
	if err == nil && !seen.oddString {
		return nil
	}
	return f.explain(s, payload, seen, scratch)
}

// explain returns what the codec or the struct seems to lack, if anything.
func (f *format) explain(s *schema.Schema, payload []byte, seen signs, scratch reflect.Value) error {
	other := *f
	other.references = !f.references
	scratch.SetZero()
	switch _, err := other.read(s, payload, scratch); {
	case err == nil && other.references:
		return errors.New("the payload looks like that of a Kryo5Codec with useReferences, which needs kryo.WithReferences")
	case err == nil:
		return errors.New("the payload looks like that of a Kryo5Codec without useReferences, so leave out kryo.WithReferences")
	case seen.classAsText != "":
		return fmt.Errorf("a string looks like the Class %q; a field of type Class is a compat.ClassName in Go", seen.classAsText)
	default:
		return nil
	}
}
