package databind

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

const classProperty = "@class"

// Mapper is an ObjectMapper's settings, with what the user adds to the mapping of types.
type Mapper struct {
	objectmapper.Settings
	// Location and DateLocation stand for Zone and DateZone. If nil, Format looks those up.
	Location, DateLocation *time.Location

	Strict  bool
	Classes []compat.Class
	Tag     string
	Err     error // of an option
	// Survey, if not nil, is shown each scalar. Those whose form depends on the settings,
	// the times and the enums, are then left undecoded.
	Survey func(*schema.Type, Node)

	beans sync.Map // *schema.Struct to *bean
	named sync.Map // the *schema.Type of an interface to its subtypes
}

// Option is what packages jackson and msgpack define theirs as.
type Option struct{ apply func(*Mapper) }

// NewOption returns an option that calls apply.
func NewOption(apply func(*Mapper)) Option { return Option{apply} }

// WithSettings replaces all the settings at once.
func WithSettings(s objectmapper.Settings) Option {
	return Option{func(m *Mapper) { m.Settings = s }}
}

// Apply does nothing for the zero Option.
func (m *Mapper) Apply(option Option) {
	if option.apply != nil {
		option.apply(m)
	}
}

// settle completes the settings once all the options have been applied.
func (m *Mapper) settle() (err error) {
	if m.PlainMapper && m.Typing == objectmapper.Stock {
		m.Typing = objectmapper.Absent
	}
	if m.Location == nil && m.Zone != "" {
		m.Location, err = schema.ParseZone(m.Zone)
	}
	if m.DateLocation == nil && m.DateZone != "" && err == nil {
		m.DateLocation, err = schema.ParseZone(m.DateZone)
	}
	return cmp.Or(m.Err, err, m.Check())
}

// namesClass reports whether a value of type t is written with its class. In an
// open place, all are but the four that JSON tells apart by itself.
func (m *Mapper) namesClass(t *schema.Type, open bool) bool {
	switch {
	case t.Kind == schema.UUID && m.TypedUUID && !open:
		return true
	case m.Typing == objectmapper.Absent || t.Primitive:
		return false
	case open || m.Typing.NamesFinal():
		return !t.Kind.IsJSON()
	case t.Kind == schema.UUID:
		return m.UUIDClass || m.Jackson3 && m.Typing == objectmapper.Stock
	}
	base := t
	for base.Kind == schema.Array {
		base = base.Elem
	}
	return !t.Final || base.Kind == schema.Long && !base.Primitive && m.Typing == objectmapper.Stock && !m.Jackson3
}

// jsonAdvice returns advice about an option that only package jackson has.
func (m *Mapper) jsonAdvice(advice string) string {
	if m.MessagePack {
		return ""
	}
	return advice
}

// advise adds to err such advice.
func (m *Mapper) advise(err error, advice string) error {
	return fmt.Errorf("%w%s", err, m.jsonAdvice("; "+advice))
}

// check refuses what Java cannot read back as it was.
func (m *Mapper) check(t *schema.Type) error {
	switch {
	case (t.IsJavaTime() || t.Kind == schema.Duration) && !m.JavaTime && !m.Jackson3:
		return fmt.Errorf("the stock Java codec cannot write a %s%s", t.Class, m.jsonAdvice("; if its mapper has JavaTimeModule, use WithJavaTimeModule"))
	case t.IsTime():
		return m.checkTime(t)
	case t.Kind == schema.Enum && !m.byOrdinal(t):
		_, err := t.JSONView(m.UsesToString())
		return err
	case t.Kind == schema.Map && t.Key.Open && t.Key.Kind != schema.String && m.Typing == objectmapper.Stock && t.Class != schema.EnumMap:
		return fmt.Errorf("the keys of %v come back as Strings in Java, unless a field declares their class", t.Go)
	case m.namesClass(t, t.Open):
		return schema.RequireClass(t)
	}
	return nil
}

// checkWhole is check for what shows only once all the types are known.
func (m *Mapper) checkWhole(s *schema.Schema, t *schema.Type) error {
	classes, err := m.subtypes(s, t)
	switch {
	case t.Kind == schema.Object:
		return m.bean(t.Struct).err
	case err == nil && t.Kind == schema.Interface && !t.IsAny() && len(classes) == 0 && m.Typing == objectmapper.Absent:
		return fmt.Errorf("with no class names in the payload, nothing says which %v it holds", t.Go)
	}
	return err
}

// checkOutermost refuses what the stock codecs write without a class, and so
// cannot read back.
func (m *Mapper) checkOutermost(t *schema.Type) error {
	if name := typeNameOf(t); name != nil && m.Typing == objectmapper.Stock && *name != (compat.TypeName{Name: t.Class, Property: classProperty}) {
		return m.advise(fmt.Errorf("an outermost %s has a type name in place of its class, so Java cannot read it back", t.Class),
			"with TypedJsonJacksonCodec it can, which needs WithTyping(ClassAbsent)")
	}
	if m.Typing != objectmapper.Stock || t.Kind.IsJSON() || m.namesClass(t, false) || m.MessagePack && t.Kind == schema.Bytes {
		return nil
	}
	advice := "put it in a field of a class that is not final"
	if t.Kind == schema.UUID {
		advice = "use a string, or WithUUIDClass for Redisson 4.2 and later"
	}
	return fmt.Errorf("an outermost %s is written without its class, so Java cannot read it back; %s", cmp.Or(t.Class, t.Go.String()), advice)
}

func (m *Mapper) checkRoot(s *schema.Schema) error {
	if s.Root.Kind != schema.Interface {
		return m.checkOutermost(s.Root)
	}
	var err error
	for _, t := range s.Registered {
		if !s.Root.IsAny() && t.Implements(s.Root) {
			err = errors.Join(err, m.checkOutermost(t))
		}
	}
	return err
}
