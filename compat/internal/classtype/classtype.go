// Package classtype maps the classes on a classpath to schema types, at run time.
// With them the codecs read and write the plain values of package plain, just as
// they do structs.
//
// A type is made when a value first needs it, so a class that cannot be carried
// is an error only for the payloads that hold one.
package classtype

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

const (
	maxTypes     = 20_000
	maxSignature = 4000 // in bytes; stops type arguments that grow with each level
)

// Mapper has the types for one format and one direction. It is safe for
// concurrent use, as are its types.
type Mapper struct {
	loader   *javaclass.Loader
	format   compat.Format
	view     javaclass.View
	encoding bool
	standIns *StandIns // nil unless the types are those

	mu    sync.Mutex // held while types are made
	types map[typeKey]*schema.Type
}

type typeKey struct {
	class, generics, declared, layout, zone string
	open                                    bool
}

// ForDecoding returns the type of a Kryo payload of any class. The other formats
// describe themselves.
func ForDecoding(loader *javaclass.Loader) *schema.Type {
	m := &Mapper{loader: loader, format: compat.FormatKryo, view: javaclass.Kryo, types: make(map[typeKey]*schema.Type)}
	return m.open(place{meant: classfile.Object, known: classfile.Object})
}

// ForEncoding returns a mapper for values from encoding/json.
func ForEncoding(loader *javaclass.Loader, format compat.Format) *Mapper {
	return &Mapper{loader: loader, format: format, view: javaclass.ViewOf(format), encoding: true, types: make(map[typeKey]*schema.Type)}
}

// Root returns the type of a payload of the named class.
func (m *Mapper) Root(class string) (*schema.Type, error) {
	meant, err := parseName(class)
	if err != nil {
		return nil, err
	}
	if meant.Kind == classfile.KindClass && !javaclass.InJDK(class) {
		if _, err := m.loader.Load(class); err != nil {
			return nil, err
		}
	}
	return m.openAs(meant, place{meant: meant, known: classfile.Object}), nil
}

func parseName(class string) (*classfile.Type, error) {
	if err := schema.CheckClassName(class); err != nil {
		return nil, err
	}
	return classfile.ForName(class)
}

// slot returns the type of a field or an element.
func (m *Mapper) slot(at place) *schema.Type {
	if at.known.Kind == classfile.KindPrimitive {
		t := *schema.Natural(schema.Primitives[at.known.Name].Class())
		t.Primitive, t.Open = true, false
		return m.scalar(&t, at)
	}
	if m.standIns != nil {
		return m.standIns.slot(at)
	}
	exact, err := m.isExact(at.known)
	var t *schema.Type
	switch {
	case err != nil:
	case exact:
		t, err = m.concrete(at.known.ClassName(), at)
	default:
		t = m.open(at)
	}
	if err != nil {
		return refusal(at, err)
	}
	return t
}

// isExact reports whether a declaration leaves its values one class. An enum's
// constants count as one, even if they have bodies.
func (m *Mapper) isExact(t *classfile.Type) (bool, error) {
	if t.Kind == classfile.KindClass && !javaclass.InJDK(t.Name) {
		if c, err := m.loader.Load(t.Name); err == nil && c.IsEnum() {
			return true, nil
		}
	}
	return m.loader.Finality(t)
}

// open returns the type of a place whose values name their classes.
func (m *Mapper) open(at place) *schema.Type { return m.openAs(at.known, at) }

// openAs is open where Jackson looks for annotations on the declared class.
func (m *Mapper) openAs(declared *classfile.Type, at place) *schema.Type {
	t := &schema.Type{Kind: schema.Interface, Go: reflect.TypeFor[any](), Open: true, Declared: at.declared}
	at.open, at.declared = true, ""
	bind := m.binder(at)
	subtypes := m.subtypes(declared, bind)
	t.Dynamic = &schema.Dynamic{Bind: bind, Subtypes: subtypes, Resolve: func(value any) (*schema.Type, reflect.Value, error) {
		if value == nil {
			return nil, reflect.Value{}, nil
		}
		class, err := m.classFor(at.meant, value)
		if err != nil {
			return nil, reflect.Value{}, err
		}
		bound, err := bind(class)
		if err != nil {
			return nil, reflect.Value{}, err
		}
		return bound.Dynamic.Resolve(unwrap(value))
	}}
	return t
}

// binder returns a function that finds the type for a class in a place.
func (m *Mapper) binder(at place) func(class string) (*schema.Type, error) {
	var seen sync.Map
	return func(class string) (*schema.Type, error) {
		if t, ok := seen.Load(class); ok {
			return t.(*schema.Type), nil
		}
		class = strings.Clone(class) // it may be part of a payload
		m.mu.Lock()
		defer m.mu.Unlock()
		t, err := m.concrete(class, at)
		if err == nil {
			seen.Store(class, t)
		}
		return t, err
	}
}

// concrete returns the type for the values of one class in a place.
func (m *Mapper) concrete(class string, at place) (*schema.Type, error) {
	key := typeKey{class, at.generics(), at.declared, at.layout, at.zone, at.open}
	switch t := m.types[key]; {
	case t != nil:
		return t, nil
	case len(key.generics) > maxSignature:
		return nil, fmt.Errorf("the type arguments of %s grow with each level, without end", javaclass.Printable(class))
	case len(m.types) >= maxTypes:
		return nil, fmt.Errorf("the payloads have over %d types", maxTypes)
	}
	// The type is on record before it is whole, since it may hold itself. Each
	// failure comes before the first of its parts is made.
	t := &schema.Type{Class: class}
	m.types[key] = t
	if err := m.describe(t, at); err != nil {
		delete(m.types, key)
		return nil, err
	}
	t.Open, t.Declared = at.open, at.declared
	return t, nil
}

func (m *Mapper) describe(t *schema.Type, at place) error {
	natural := schema.Natural(t.Class)
	switch {
	case natural != nil && natural.Kind <= schema.Enum:
		if m.encoding && natural.Class != t.Class {
			return fmt.Errorf("a %s can be decoded, but not encoded", t.Class)
		}
		*t = *natural
		return m.scalar(t, at).SetLayout(at.layout, at.zone)
	case strings.HasPrefix(t.Class, "["):
		return m.array(t, at)
	case schema.Collections[t.Class].Kind != 0:
		return m.collection(t, schema.Collections[t.Class].Kind, at.meant, at)
	}
	c, err := m.loader.Load(t.Class)
	if err != nil {
		return err
	}
	if c.Parent != nil && c.Parent.IsEnum() { // the body of a constant
		c = c.Parent
	}
	if err := m.check(c); err != nil {
		return err
	}
	switch {
	case c.IsEnum():
		return m.enum(t, c, at)
	case c.CollectionKind() != 0 && m.view != javaclass.Serial:
		return m.subclass(t, c, at)
	default:
		return m.object(t, c, at)
	}
}

// check refuses a class that the format writes in a way that its fields do not show.
func (m *Mapper) check(c *javaclass.Class) error {
	if err := c.CheckSuperclass(); err != nil {
		return err
	}
	var reason string
	switch {
	case c.IsAbstract():
		reason = "it is abstract; name a subclass in " + plain.ClassKey
	case m.view == javaclass.Serial && !c.IsSerializable():
		reason = "it does not implement java.io.Serializable"
	case m.format == compat.FormatMarshalling && c.IsRecord():
		reason = "JBoss Marshalling cannot read a record"
	default:
		reason = cmp.Or(c.Obstacles(m.view)...)
	}
	if reason != "" {
		return fmt.Errorf("%s cannot be carried: %s", c.Name, reason)
	}
	return nil
}

// convert gives t its conversions, neither of which sees null.
func (m *Mapper) convert(t *schema.Type, at place, toPlain func(reflect.Value) any, fromJSON func(any) (reflect.Value, error)) {
	if m.standIns != nil {
		m.standIns.convert(t)
		return
	}
	t.Dynamic = &schema.Dynamic{
		Bind: m.binder(at),
		Store: func(dst, body reflect.Value) {
			if dst.Kind() == reflect.String {
				dst.SetString(plain.Key(toPlain(body)))
			} else {
				schema.Set(dst, toPlain(body))
			}
		},
		Resolve: func(value any) (*schema.Type, reflect.Value, error) {
			switch {
			case value == nil && t.Primitive:
				return t, reflect.Zero(t.Go), nil
			case value == nil:
				return nil, reflect.Value{}, nil
			}
			v, err := fromJSON(value)
			return t, v, err
		},
	}
}

func (m *Mapper) scalar(t *schema.Type, at place) *schema.Type {
	t.Pointer = false
	m.convert(t, at,
		func(v reflect.Value) any { return plain.Scalar(t.Kind, v) },
		func(value any) (reflect.Value, error) { return plain.Parse(t, value) })
	return t
}

func (m *Mapper) enum(t *schema.Type, c *javaclass.Class, at place) error {
	jsonValues, _ := c.JSONValues() // check has reported any obstacle
	enum, err := schema.NewEnum(c.Name, c.SchemaConstants(), jsonValues)
	if texts, differs := m.loader.ToStrings(c); differs && err == nil {
		err = enum.SetToString(texts)
	}
	*t = *enum
	m.scalar(t, at)
	return err
}

// refusal returns a type that can only be null. Whatever the class, Kryo then
// writes a zero, as it does for the kind Bytes.
func refusal(at place, err error) *schema.Type {
	return &schema.Type{Kind: schema.Bytes, Go: reflect.TypeFor[[]byte](), Final: true, Declared: at.declared, Dynamic: &schema.Dynamic{
		Err:  err,
		Bind: func(string) (*schema.Type, error) { return nil, err },
		Resolve: func(value any) (*schema.Type, reflect.Value, error) {
			if value == nil {
				return nil, reflect.Value{}, nil
			}
			return nil, reflect.Value{}, err
		},
	}}
}
