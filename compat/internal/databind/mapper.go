package databind

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Typing is how a mapper writes class names.
type Typing int

// The typings. With any but Stock, Java is told the class of the outermost value.
const (
	Stock        Typing = iota // Redisson's own: as Property, but Jackson 2 also wraps each Long
	Property                   // {"@class":"com.shop.Order",…}
	WrapperArray               // ["com.shop.Order",{…}]
	Absent
)

const classProperty = "@class"

// Mapper holds the settings of an ObjectMapper that change its output, and what
// the user adds to the mapping of types.
type Mapper struct {
	MessagePack bool // has binary values, and Redisson lets nobody replace its mapper
	Typing      Typing
	Jackson3    bool
	UUIDClass   bool
	TypedUUID   bool // UUIDClass, even if Typing is Absent
	JavaTime    bool
	DateLayout  string // empty for the mapper's default
	Zone        *time.Location

	Strict  bool
	Classes []compat.Class
	Tag     string
	Err     error // of an option
}

// namesClass reports whether a value of type t is written with its class. In an
// open place, all are but the four that JSON tells apart by itself.
func (m *Mapper) namesClass(t *schema.Type, open bool) bool {
	switch {
	case t.Kind == schema.UUID && m.TypedUUID && !open:
		return true
	case m.Typing == Absent || t.Primitive:
		return false
	case open:
		return !isNatural(t)
	case t.Kind == schema.UUID:
		return m.UUIDClass || m.Jackson3 && m.Typing == Stock
	}
	base := t
	for base.Kind == schema.Array {
		base = base.Elem
	}
	return !t.Final || base.Kind == schema.Long && !base.Primitive && m.Typing == Stock && !m.Jackson3
}

func isNatural(t *schema.Type) bool {
	return t.Kind == schema.String || t.Kind == schema.Int || t.Kind == schema.Boolean || t.Kind == schema.Double
}

// writesNulls is true only of TypedJsonJackson3Codec, which alone leaves the
// mapper's own default in place.
func (m *Mapper) writesNulls() bool { return m.Jackson3 && m.Typing != Stock }

// jsonAdvice returns advice about an option that only package jackson has.
func (m *Mapper) jsonAdvice(advice string) string {
	if m.MessagePack {
		return ""
	}
	return advice
}

// check refuses what Java cannot read back as it was.
func (m *Mapper) check(t *schema.Type) error {
	switch {
	case (t.IsJavaTime() || t.Kind == schema.Duration) && !m.JavaTime && !m.Jackson3:
		return fmt.Errorf("the stock Java codec cannot write a %s%s", t.Class, m.jsonAdvice("; if its mapper has JavaTimeModule, use WithJavaTimeModule"))
	case t.Kind == schema.Interface && !t.IsAny() && m.Typing == Absent:
		return fmt.Errorf("with no class names in the payload, nothing says which %v it holds", t.Go)
	case t.Kind == schema.Map && t.Key.Open && t.Key.Kind != schema.String && m.Typing == Stock && t.Class != schema.EnumMap:
		return fmt.Errorf("the keys of %v come back as Strings in Java, unless a field declares their class", t.Go)
	case m.namesClass(t, t.Open):
		return schema.RequireClass(t)
	}
	return nil
}

// checkOutermost refuses what the stock codecs write without a class, and so
// cannot read back.
func (m *Mapper) checkOutermost(t *schema.Type) error {
	if m.Typing != Stock || isNatural(t) || m.namesClass(t, false) || m.MessagePack && t.Kind == schema.Bytes {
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
