package databind

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/internal/format"
)

// The words for the settings in a queue's record, by the values of package objectmapper.
var (
	typingWords = []string{"redisson", "property", "wrapper-array", format.NoTyping, "everything-property", "everything-wrapper-array"}
	namingWords = []string{"camelCase", "snake_case", "UPPER_SNAKE_CASE", "UpperCamelCase", "lowercase", "kebab-case", "lower.dot.case"}
	enumWords   = []string{"", "name", "toString", "ordinal"}
	numberWords = []string{"Long", "long", "BigDecimal", "BigInteger"}
)

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// describe states only the settings that change the payloads of a schema. Two services
// on one queue may well differ in the others.
func (m *Mapper) describe(s *schema.Schema, d *format.Description) {
	set := func(setting, value string) {
		if value != "" {
			*d = d.With(setting, value)
		}
	}
	for t := range s.Types() {
		if (!t.Kind.IsJSON() || m.Typing == objectmapper.Absent) && !m.MessagePack {
			set(format.Version, either(m.Jackson3, "3", "2"))
			set(format.Typing, typingWords[m.Typing])
		}
		switch {
		case t.Kind == schema.UUID && !t.Open:
			set(format.UUID, either(m.namesClass(t, false), "class", "bare"))
		case m.MessagePack: // nobody can change its mapper
		case t.Kind == schema.Object:
			m.describeObjects(t.Struct, set)
		case t.Kind == schema.Enum:
			set("enums", cmp.Or(enumWords[m.Enums], either(m.Jackson3, "toString", "name")))
		case t.IsTime():
			m.describeTime(t, set)
		}
	}
	var numbers []string
	for i, word := range numberWords {
		if m.Strings&(1<<i) != 0 {
			numbers = append(numbers, word)
		}
	}
	set(format.Strings, strings.Join(numbers, ","))
}

func (m *Mapper) describeObjects(s *schema.Struct, set func(setting, value string)) {
	// A struct may have the names of a strategy in its tags, and then it says nothing.
	isCamel := func(f schema.Field) bool {
		return !f.Traits.Fixed && strings.IndexFunc(f.Name, unicode.IsUpper) > 0 && !strings.Contains(f.Name, "_")
	}
	if m.Naming != objectmapper.CamelCase || slices.ContainsFunc(s.Fields, isCamel) {
		set("naming", namingWords[m.Naming])
	}
	set("mapper", either(m.PlainMapper, "plain", ""))
	set("parameters", either(m.NoParameterNames, "unnamed", ""))
	set(format.Nulls, either(m.WritesNulls(), "written", "omitted"))
}

func (m *Mapper) describeTime(t *schema.Type, set func(setting, value string)) {
	set("Date", m.DateLayout)
	set("Date.zone", m.DateZone)
	set("zone", m.Zone)
	set("timestamps", either(m.Timestamps, "on", ""))
	set("precision", either(m.Millis, "ms", ""))
	if t.IsJavaTime() {
		class := objectmapper.TimeClass(t.Kind - schema.Instant)
		set(class.String(), m.Layouts[class])
	}
}

// SettingsOf returns a mapper's settings from a description, with the defaults for
// those that it leaves out.
func SettingsOf(d format.Description) objectmapper.Settings {
	stated := d.Settings
	index := func(words []string, setting string) int { return max(slices.Index(words, stated[setting]), 0) }
	_, codec := d.Split()
	s := objectmapper.Settings{
		MessagePack: codec == format.MsgPack, JavaTime: codec != format.MsgPack,
		Jackson3: stated[format.Version] == "3", PlainMapper: stated["mapper"] == "plain",
		Typing: objectmapper.Typing(index(typingWords, format.Typing)),
		Naming: objectmapper.Naming(index(namingWords, "naming")), Enums: objectmapper.EnumForm(index(enumWords, "enums")),
		NoParameterNames: stated["parameters"] != "", OmitNulls: stated[format.Nulls] == "omitted",
		Timestamps: stated["timestamps"] != "", Millis: stated["precision"] != "",
		DateLayout: stated["Date"], DateZone: stated["Date.zone"], Zone: stated["zone"],
	}
	if stated[format.UUID] == "class" {
		s.UUIDClass, s.TypedUUID = s.Typing != objectmapper.Absent, s.Typing == objectmapper.Absent
	}
	for i, word := range numberWords {
		if slices.Contains(strings.Split(stated[format.Strings], ","), word) {
			s.Strings |= 1 << i
		}
	}
	for class := range s.Layouts {
		s.Layouts[class] = stated[objectmapper.TimeClass(class).String()]
	}
	return s
}
