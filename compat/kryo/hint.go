package kryo

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// signs is what a decoder noticed that could explain a wrong result. A string
// may hold any text, so none of them is an error by itself.
type signs struct {
	ownClass    bool // the payload is of the struct's class
	oddString   bool // a string holds the byte notNull, as with useReferences
	oddStart    bool // a field's string starts with a control code, as after a field that the struct lacks
	hasUUID     bool
	oddUUID     bool   // a UUID is of no standard version
	classAsText string // a string spells the first mention of this class
}

// noteString looks at the string that is next. Only one in the short form can
// swallow other bytes.
func (d *decoder) noteString() {
	ahead := d.buf[:min(len(d.buf), maxShortASCII)]
	if end := slices.IndexFunc(ahead, func(b byte) bool { return b >= 0x80 }); end >= 0 {
		ahead = ahead[:end]
	}
	if len(ahead) > 0 && d.depth > 0 && ahead[0] < ' ' && !unicode.IsSpace(rune(ahead[0])) {
		d.signs.oddStart = d.signs.oddStart || d.schema.Root.Kind == schema.Object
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

// try is decode without the search for advice.
func (f *format) try(s *schema.Schema, payload []byte, v reflect.Value) error {
	seen, err := f.read(s, payload, v)
	if err == nil && seen.oddUUID {
		return f.doubtUUIDs(s, payload, v.Type())
	}
	return err
}

func (f *format) decode(s *schema.Schema, payload []byte, v reflect.Value) error {
	seen, err := f.read(s, payload, v)
	switch {
	case err == nil && seen.oddUUID:
		return f.doubtUUIDs(s, payload, v.Type())
	case err == nil || errors.Is(err, schema.ErrCycle) || errors.Is(err, schema.ErrCopies):
		return err
	}
	cause := f.doubt(s, payload, v)
	if cause == nil && seen.hasUUID {
		cause = f.doubtUUIDs(s, payload, v.Type())
	}
	switch {
	case cause != nil:
		return fmt.Errorf("%w; %w", err, cause)
	case seen.ownClass:
		return fmt.Errorf("%w; the struct matches its JavaFields, %w", err, changedClass(s))
	}
	return err
}

func changedClass(s *schema.Schema) error {
	return fmt.Errorf("so %s, or a class in it, was different when Java wrote this; %s", s.Root.Class, schema.ChangedClassAdvice)
}

// doubtUUIDs returns an error if the payload has standard UUIDs in the form that
// the codec is not set to. The two forms differ in length, but the next field can
// hide that.
func (f *format) doubtUUIDs(s *schema.Schema, payload []byte, goType reflect.Type) error {
	other := *f
	other.uuidFields = !f.uuidFields
	seen, err := other.read(s, payload, reflect.New(goType).Elem())
	switch fits := err == nil && !seen.oddUUID; {
	case !fits:
		return nil
	case other.uuidFields:
		return errors.New("the payload has a UUID as Redisson 3.19.0 writes it, which needs kryo.WithUUIDFields")
	default:
		return errors.New("the payload has a UUID as Redisson 3.19.1 and later write it, so leave out kryo.WithUUIDFields")
	}
}

// doubt returns what the codec or the struct seems to lack, if anything. The
// payload may well decode, but to a wrong value.
func (f *format) doubt(s *schema.Schema, payload []byte, scratch reflect.Value) error {
	own, other := *f, *f
	own.doubting, other.references = true, !f.references
	scratch.SetZero()
	seen, err := own.read(s, payload, scratch)
	if err == nil && !seen.oddString && !seen.oddStart {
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
	if causes == nil && err == nil && seen.oddStart {
		return fmt.Errorf("a string starts with a control code, which looks like a field that the struct lacks, %w", changedClass(s))
	}
	if causes == nil {
		return nil
	}
	return errors.New(strings.Join(causes, ", or "))
}
