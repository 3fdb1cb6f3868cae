package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// Rules is what a codec and its options add to the mapping.
type Rules struct {
	// Format is the codec's, for the types that refuse some codecs. Marshalling
	// and Java serialization also see a subclass of a collection as an Object.
	Format compat.Format
	// Properties selects Jackson's view of a class over Kryo's: json tags and
	// getters count, and generic types survive in more places.
	Properties bool
	// Mapper has the settings of a codec that takes that view.
	Mapper *objectmapper.Settings
	// Classes are what interfaces decode into.
	Classes []compat.Class
	// Tag holds the tag options of the outermost value.
	Tag string
	// Version picks an earlier version of the classes that have changed: 1 is the previous one.
	Version int
	// Check refuses a type that the codec cannot carry.
	Check func(*Type) error
}

func (r *Rules) serial() bool {
	return r.Format == compat.FormatMarshalling || r.Format == compat.FormatSerialization
}

// Schema is the mapping of one codec's type and of all that it can hold. It is
// safe for concurrent use.
type Schema struct {
	Root       *Type
	Registered []*Type // one for each of Rules.Classes, and for each class that a struct lists

	rules     Rules
	find      func(class string) (*Type, error) // see StandIn
	byClass   map[string]*Type                  // what an interface decodes into
	histories map[reflect.Type]history
	dynamic   sync.Map // reflect.Type to *Type: what interfaces were seen to hold
}

// New maps a Go type.
func New(goType reflect.Type, rules Rules) (*Schema, error) {
	if slices.Contains(rules.Classes, nil) {
		return nil, errors.New("WithClasses was given nil; pass a zero value of each type")
	}
	s := &Schema{rules: rules, byClass: make(map[string]*Type)}
	b := newBuilder(&s.rules)
	s.histories = b.histories
	var err error
	if s.Root, err = b.build(goType, splitOptions(rules.Tag), place{raw: true}); err != nil {
		return nil, err
	}
	for i := 0; i < len(b.classes); i++ { //nolint:intrange // building one can list more
		class := b.classes[i]
		t, err := b.build(reflect.TypeOf(class), nil, place{open: true})
		if err != nil {
			return nil, fmt.Errorf("registered class %T: %w", class, err)
		}
		if t.Kind != Object && t.Kind != Enum && (t.Base == "" || Collections[t.Class].Kind != 0) {
			return nil, fmt.Errorf("registered class %T is not a struct, an enum or a subclass of a collection", class)
		}
		if other := s.byClass[t.Class]; other != nil && other.declared() != t.declared() {
			if i >= len(rules.Classes) {
				continue // WithClasses, and then the first list, has the say
			}
			return nil, fmt.Errorf("%v and %T are both registered as %s", other.declared(), class, t.Class)
		}
		s.Registered = append(s.Registered, t)
		s.byClass[t.Class] = t
		for _, constant := range t.Constants {
			s.byClass[constant.Class] = t
		}
	}
	if err := s.checkJavaFields(s.Types()); err != nil {
		return nil, err
	}
	return s, nil
}

// natural maps the JDK's classes to the Go types that an empty interface gets.
var natural = sync.OnceValue(func() map[string]*Type {
	b := newBuilder(&Rules{Check: func(*Type) error { return nil }})
	types := make(map[string]*Type)
	add := func(goType reflect.Type, tag ...string) *Type {
		t, err := b.build(goType, tag, place{open: true})
		if err != nil {
			panic(err) // the tables in this package are wrong
		}
		types[t.Class] = t
		return t
	}
	for _, scalar := range scalars[Boolean : Date+1] {
		add(scalar.goType)
	}
	add(reflect.TypeFor[*big.Int]())
	add(reflect.TypeFor[compat.TimeUnit]())
	for option, picked := range classOptions {
		if picked.kind >= Date && picked.kind <= ZonedDateTime {
			add(scalars[Date].goType, option)
		}
	}
	for _, class := range dateSubclasses {
		types[class] = types[Date.Class()]
	}
	for _, goType := range naturalArrays {
		add(goType, "array")
	}
	generic := map[Kind]*Type{List: add(reflect.TypeFor[[]any]()), Map: add(reflect.TypeFor[map[string]any]())}
	for class, collection := range Collections {
		if collection.Family != StandIn {
			types[class] = generic[collection.Kind]
		}
	}
	return types
})

// Natural returns the type that an empty interface gets for a class of the JDK,
// or nil if there is none.
func Natural(class string) *Type { return natural()[class] }

// Knows reports whether an empty interface has a type for the class.
func (s *Schema) Knows(class string) bool { return s.registered(class) != nil || Natural(class) != nil }

// Bind returns the type to decode into when the payload names a class where t
// is expected. That is t itself unless t is an interface.
func (s *Schema) Bind(t *Type, class string) (*Type, error) {
	if t.Dynamic != nil {
		return t.Dynamic.Bind(class)
	}
	if t.Kind != Interface {
		if !t.accepts(class) && !s.isSubclass(class, t.Kind) {
			return nil, t.mismatch(class)
		}
		return t, nil
	}
	bound := cmp.Or(s.byClass[class], Natural(class))
	switch {
	case bound == nil && s.find != nil:
		return s.find(class)
	case bound == nil && strings.HasPrefix(class, "java."):
		return nil, fmt.Errorf("the payload holds a %.200q, which is not supported", class)
	case bound == nil:
		return nil, fmt.Errorf("the payload holds a %.200q, which is not registered with WithClasses; \"rdelay gen --subclasses\" lists a class's subclasses", class)
	case !bound.Implements(t):
		return nil, fmt.Errorf("the payload holds a %.200q, but %v does not implement %v", class, bound.declared(), t.Go)
	}
	return bound, nil
}

// isSubclass reports whether a registered class is a List or a Map of that kind.
func (s *Schema) isSubclass(class string, kind Kind) bool {
	sub := s.registered(class)
	return sub != nil && sub.Kind == kind && (kind == List || kind == Map)
}

// FamilyOf returns the family of a class that Bind has accepted for t, a List
// or a Map. A subclass has the family of the class that it extends.
func (s *Schema) FamilyOf(t *Type, class string) Family {
	if collection, ofJDK := Collections[class]; ofJDK {
		return collection.Family
	}
	if class != t.Class {
		t = s.registered(class)
	}
	return Collections[t.Base].Family
}

func (t *Type) accepts(class string) bool {
	if class == t.Class {
		return true
	}
	switch t.Kind {
	case List, Map:
		return Collections[class].Kind == t.Kind
	case Date:
		return class == Date.Class() || class == sqlTimestamp || slices.Contains(dateSubclasses, class)
	case Enum:
		return slices.ContainsFunc(t.Constants, func(c Constant) bool { return c.Class == class })
	default:
		return false
	}
}

func (t *Type) mismatch(class string) error {
	advice := ""
	switch other := Natural(class); {
	case t.Kind == List && strings.HasPrefix(class, "[") && class != Bytes.Class():
		advice = "; an array needs the tag option \"array\""
	case t.IsTime() && other != nil && other.IsJavaTime():
		advice = fmt.Sprintf("; it needs the tag option %q", TimeOption(class))
	case t.Kind == Array && other != nil && other.Kind == List:
		advice = "; a collection needs no tag option \"array\""
	case t.IsJavaTime() && other != nil && other.Kind == Date:
		advice = "; a Date needs no tag option"
	case other != nil && other.Kind <= Date:
		advice = fmt.Sprintf("; its Go type is %v", other.declared())
	case (t.Kind == List || t.Kind == Map) && other == nil && !strings.HasPrefix(class, "java."):
		advice = "; if that is a list or a map, give a Go slice or map type its JavaClass and list that in WithClasses"
	case t.Kind == Object && other == nil:
		advice = "; to take several classes, use an interface and WithClasses, which \"rdelay gen --subclasses\" prepares"
	}
	return fmt.Errorf("the payload holds a %.200q, but %v stands for %s%s", class, t.Go, t.Class, advice)
}

// typeOf maps the type of a value found in an interface.
func (s *Schema) typeOf(goType reflect.Type) (*Type, error) {
	if t, ok := s.dynamic.Load(goType); ok {
		return t.(*Type), nil
	}
	b := newBuilder(&s.rules)
	t, err := b.build(goType, nil, place{open: true})
	if err == nil {
		err = cmp.Or(s.checkUnlisted(b), s.checkJavaFields(reachable(t)))
	}
	if err != nil {
		return nil, err
	}
	s.dynamic.Store(goType, t)
	return t, nil
}
