package infer

import (
	"strconv"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
	kryosearch "github.com/rdelay/rdelay/compat/internal/search"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/format"
)

// Candidate is a codec for objects, with its settings.
type Candidate struct {
	Family                 compat.Format
	References, UUIDFields bool                  // of Kryo
	Mapper                 objectmapper.Settings // of Jackson and MessagePack
}

// Families has the formats of the codecs for objects, by the names in a description.
var Families = map[string]compat.Format{
	format.Jackson: compat.FormatJackson, format.MsgPack: compat.FormatMsgPack, format.Kryo: compat.FormatKryo,
	format.Marshalling: compat.FormatMarshalling, format.Serialization: compat.FormatSerialization,
}

// Described returns the codec of a description, with defaults for what that leaves out.
func Described(d format.Description) Candidate {
	_, codec := d.Split()
	c := Candidate{Family: Families[codec]}
	if c.Family == compat.FormatJackson || c.Family == compat.FormatMsgPack {
		c.Mapper = databind.SettingsOf(d)
	}
	c.References, _ = strconv.ParseBool(d.Settings[format.References])
	c.UUIDFields = d.Settings[format.UUID] == format.UUIDFields
	return c
}

// AllDescribed returns Described, and then the codecs of another Name that agree with d too.
func AllDescribed(d format.Description) []Candidate {
	all := []Candidate{Described(d)}
	for _, other := range [][2]string{{format.References, "true"}, {format.UUID, "class"}, {format.Version, "3"}} {
		if c := Described(d.With(other[0], other[1])); d.Settings[other[0]] == "" && c.Name() != all[0].Name() {
			all = append(all, c)
		}
	}
	return all
}

// Name is the closest of those that a compat.Encoder takes.
func (c Candidate) Name() string {
	switch name := c.Family.String(); {
	case c.References && c.Family == compat.FormatKryo:
		return name + "-references"
	case c.Mapper.Jackson3 && c.Family == compat.FormatJackson:
		return name + "3"
	case c.Mapper.UUIDClass || c.Mapper.TypedUUID:
		return name + "-uuid"
	default:
		return name
	}
}

// Format returns a new instance of the codec.
func (c Candidate) Format() typed.Format { return c.format(databind.Option{}) }

func (c Candidate) format(extra databind.Option) typed.Format {
	type codec = *typed.Codec[any]
	switch settings := databind.WithSettings(c.Mapper); c.Family {
	case compat.FormatJackson:
		return codec(jackson.New[any](jackson.Option(settings), jackson.Option(extra))).Format()
	case compat.FormatMsgPack:
		return codec(msgpack.New[any](msgpack.Option(settings), msgpack.Option(extra))).Format()
	case compat.FormatMarshalling:
		return codec(marshalling.New[any]()).Format()
	case compat.FormatSerialization:
		return codec(serialization.New[any]()).Format()
	default:
		var options []kryo.Option
		if c.References {
			options = append(options, kryo.WithReferences())
		}
		if c.UUIDFields {
			options = append(options, kryo.WithUUIDFields())
		}
		return codec(kryo.New[any](options...)).Format()
	}
}

// Options returns the codec's options, as Go source.
func (c Candidate) Options() []string {
	options := c.Mapper.Source()
	if c.References {
		options = append(options, "kryo.WithReferences()")
	}
	if c.UUIDFields {
		options = append(options, "kryo.WithUUIDFields()")
	}
	return options
}

// shapeless has a reader for each family whose payloads describe themselves.
var shapeless = func() map[compat.Format]typed.Format {
	formats := map[compat.Format]typed.Format{}
	for _, family := range Families {
		formats[family] = Candidate{Family: family}.Format()
	}
	return formats
}()

// ClassOf returns the class that a payload names or implies, or "".
func ClassOf(family compat.Format, payload []byte) string {
	if family == compat.FormatKryo {
		class, _ := kryosearch.KryoClass(payload)
		return class
	}
	value, class, _ := shapeless[family].Plain(payload)
	if class != "" {
		return class
	}
	switch value.(type) { // Jackson names none of these
	case string:
		return schema.String.Class()
	case bool:
		return schema.Boolean.Class()
	case int64:
		return schema.Int.Class()
	case float64:
		return schema.Double.Class()
	}
	return ""
}
