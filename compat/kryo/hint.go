package kryo

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// signs is what a decoder noticed that could explain a wrong result. A string
// may hold any text, so none of them is an error by itself.
type signs struct {
	ownClass    bool   // the payload is of the struct's class
	oddString   bool   // a string holds the byte notNull, as with useReferences
	classAsText string // a string spells the first mention of this class
}

// noteString looks at the string that is next. Only one in the short form can
// swallow other bytes.
func (d *decoder) noteString() {
	ahead := d.buf[:min(len(d.buf), maxShortASCII)]
	if end := slices.IndexFunc(ahead, func(b byte) bool { return b >= 0x80 }); end >= 0 {
		ahead = ahead[:end]
	}
	if !slices.Contains(ahead, notNull) {
		return
	}
	d.signs.oddString = true
	if len(ahead) > 2 && ahead[0] == byName && int(ahead[1]) == len(d.names) && d.depth > 0 && d.signs.classAsText == "" {
		const longestName = 200
		in := input{buf: d.buf[2:min(len(d.buf), longestName)]}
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
	if cause := f.doubt(s, payload, v); cause != nil {
		return fmt.Errorf("%w; %w", err, cause)
	}
	if seen.ownClass {
		return fmt.Errorf("%w; Kryo writes no field names, so compare the struct with every field of %s, or have \"rdelay gen\" write it", err, s.Root.Class)
	}
	return err
}

// doubt returns what the codec or the struct seems to lack, if anything. The
// payload may well decode, but to a wrong value.
func (f *format) doubt(s *schema.Schema, payload []byte, scratch reflect.Value) error {
	own, other := *f, *f
	own.doubting, other.references = true, !f.references
	scratch.SetZero()
	seen, err := own.read(s, payload, scratch)
	if err == nil && !seen.oddString {
		return nil
	}
	var causes []string
	scratch.SetZero()
	if _, err := other.read(s, payload, scratch); err == nil && other.references {
		causes = append(causes, "the payload looks like that of a Kryo5Codec with useReferences, which needs kryo.WithReferences")
	} else if err == nil {
		causes = append(causes, "the payload looks like that of a Kryo5Codec without useReferences, so leave out kryo.WithReferences")
	}
	if seen.classAsText != "" {
		causes = append(causes, fmt.Sprintf("a string looks like the Class %q, which is a compat.ClassName in Go", seen.classAsText))
	}
	if causes == nil {
		return nil
	}
	return errors.New(strings.Join(causes, ", or "))
}
