package kryo

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

const (
	// A class is null, byName, or firstBuiltin plus its index in builtins.
	byName       = 1
	firstBuiltin = 2

	maxClasses = 1000 // named in one payload
)

var (
	builtins = [...]string{
		schema.Int.Class(), schema.String.Class(), schema.Float.Class(), schema.Boolean.Class(), schema.Byte.Class(),
		schema.Char.Class(), schema.Short.Class(), schema.Long.Class(), schema.Double.Class(),
	}
	// primitives share their ids with the builtins at the same index.
	primitives = [...]string{"int", "", "float", "boolean", "byte", "char", "short", "long", "double"}

	errClasses = fmt.Errorf("a payload may name at most %d classes", maxClasses)
)

// class is a class that the payload names or implies, as a Go type.
type class struct {
	*schema.Type
	name   string // of a collection, which need not be the Type's own
	family schema.Family
}

// implied reports whether the declaration leaves no doubt about the class.
func implied(t *schema.Type) bool { return t.Final && !t.Open }

// classOf returns t's own class.
func classOf(t *schema.Type) class {
	if t.Kind != schema.List && t.Kind != schema.Map {
		return class{Type: t}
	}
	collection, ofJDK := schema.Collections[t.Class]
	if !ofJDK {
		collection = schema.Collections[t.Base]
	}
	return class{t, t.Class, collection.Family}
}

// isEmbedded reports whether Redisson has Kryo leave the class to Java serialization.
func (c class) isEmbedded() bool {
	return c.family == schema.View || c.family == schema.OfEnum && c.Kind == schema.Map
}

// null returns the byte that stands for null where the class is known, and
// whether a value there is preceded by notNull. The other classes start with a
// length, an ordinal or a class, and spare the value 0 for null.
func (c class) null(references bool) (b byte, marked bool) {
	if references {
		return null, true
	}
	switch c.Kind {
	case schema.String:
		return nullString, false
	case schema.Bytes, schema.Decimal, schema.BigInteger, schema.ClassName, schema.Enum, schema.Array:
		return null, false
	case schema.List, schema.Map:
		return null, c.family > schema.Immutable
	default:
		return null, true
	}
}

func (e *encoder) class(name string) error {
	if i := slices.Index(builtins[:], name); i >= 0 {
		e.byte(byte(firstBuiltin + i))
		return nil
	}
	e.byte(byName)
	if i := slices.Index(e.names, name); i >= 0 {
		e.varint(uint64(i))
		return nil
	}
	if len(e.names) == maxClasses {
		return errClasses
	}
	e.varint(uint64(len(e.names)))
	e.names = append(e.names, name)
	return e.string(name, math.MaxInt)
}

// classValue writes an instance of java.lang.Class.
func (e *encoder) classValue(name string) error {
	if err := schema.CheckClassName(name); err != nil {
		return err
	}
	if name == "void" {
		return errors.New("Kryo cannot read back the class void") //nolint:staticcheck // a proper name
	}
	i := max(slices.Index(primitives[:], name), slices.Index(builtins[:], name))
	if i < 0 || primitives[i] == "" {
		return e.class(name)
	}
	e.byte(byte(firstBuiltin + i))
	e.bool(name == primitives[i])
	return nil
}

// mention is the first mention of a class. Later ones give only its index.
type mention struct {
	name       string
	start, end int  // of the name
	checked    bool // to be what Class.getName can return
}

// class reads the class of a value that is to become a t. Its Type is nil for null.
func (d *decoder) class(t *schema.Type) (class, error) {
	name, _ := d.className()
	if d.err != nil || name == "" {
		return class{}, d.err
	}
	bound, err := d.schema.Bind(t, name)
	if err != nil && d.isSubclass(t, name) {
		if t.Kind == schema.Date {
			return class{Type: t}, nil
		}
		return class{t, name, schema.Mutable}, nil
	}
	if err != nil || bound.Kind != schema.List && bound.Kind != schema.Map {
		return class{Type: bound}, err
	}
	return class{bound, name, d.schema.FamilyOf(bound, name)}, nil
}

// isSubclass reports whether an unknown class must be a library's own Date or List,
// which Kryo writes like the JDK's. Java allows nothing else where one is declared.
// A Set or a Map could be a sorted one, which has a comparator too.
func (d *decoder) isSubclass(t *schema.Type, name string) bool {
	return d.depth > 0 && !t.Open && (t.Declared == schema.Date.Class() || t.Declared == "java.util.List") &&
		!strings.HasPrefix(name, "[") && !d.schema.Knows(name)
}

// className also returns the index in d.names, or -1 for null and the builtins.
func (d *decoder) className() (name string, index int) {
	switch id := d.varint(); {
	case id == null:
		return "", -1
	case id >= firstBuiltin+uint64(len(builtins)):
		d.fail(fmt.Errorf("found %d where a class should be; allowedClasses and registered classes are not supported", id))
		return "", -1
	case id >= firstBuiltin:
		return builtins[id-firstBuiltin], -1
	}
	switch number := d.varint(); {
	case d.err != nil:
	case number < uint64(len(d.names)):
		m := &d.names[number]
		if m.start == d.pos() { // a copy passes the first mention again
			d.seek(m.end)
		}
		return m.name, int(number)
	case number > uint64(len(d.names)):
		d.fail(fmt.Errorf("the payload refers to class number %d, but has named only %d", number, len(d.names)))
	case number == maxClasses:
		d.fail(errClasses)
	default:
		start := d.pos()
		if name = d.string(math.MaxInt); name == "" {
			d.fail(errors.New("a class has an empty name"))
		}
		d.names = append(d.names, mention{name: name, start: start, end: d.pos()})
		return name, int(number)
	}
	return "", -1
}

// classValue reads an instance of java.lang.Class.
func (d *decoder) classValue() (string, error) {
	name, index := d.className()
	switch {
	case name == "":
		return "", errNull
	case index < 0:
		if primitive := primitives[slices.Index(builtins[:], name)]; primitive != "" && d.bool("the mark of a primitive class") {
			return primitive, nil
		}
	case name == "void":
		d.bool("the mark of a primitive class")
	case !d.names[index].checked:
		d.names[index].checked = true
		return name, schema.CheckClassName(name)
	}
	return name, nil
}
