package jar

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
)

// objectCodec is a codec for Java objects, with its settings.
type objectCodec struct {
	typed.Format
	family compat.Format
}

func newObjectCodec(family compat.Format, codec *typed.Codec[any]) objectCodec {
	return objectCodec{codec.Format(), family}
}

// objectCodecs returns each codec by its name. An app whose classes hold the
// types of java.time must have given Jackson the module for them.
func objectCodecs() map[string]objectCodec {
	type codec = *typed.Codec[any]
	return map[string]objectCodec{
		"kryo":            newObjectCodec(compat.FormatKryo, codec(kryo.New[any]())),
		"kryo-references": newObjectCodec(compat.FormatKryo, codec(kryo.New[any](kryo.WithReferences()))),
		"jackson":         newObjectCodec(compat.FormatJackson, codec(jackson.New[any](jackson.WithJavaTimeModule()))),
		"jackson-uuid":    newObjectCodec(compat.FormatJackson, codec(jackson.New[any](jackson.WithJavaTimeModule(), jackson.WithUUIDClass()))),
		"jackson3":        newObjectCodec(compat.FormatJackson, codec(jackson.New[any](jackson.WithJackson3()))),
		"msgpack":         newObjectCodec(compat.FormatMsgPack, codec(msgpack.New[any]())),
		"msgpack-uuid":    newObjectCodec(compat.FormatMsgPack, codec(msgpack.New[any](msgpack.WithUUIDClass()))),
		"marshalling":     newObjectCodec(compat.FormatMarshalling, codec(marshalling.New[any]())),
		"serialization":   newObjectCodec(compat.FormatSerialization, codec(serialization.New[any]())),
	}
}

// compressors has the compressing codecs by their names.
var compressors = compressorsWith()

func compressorsWith(options ...compress.Option) map[string]compat.Codec[[]byte] {
	return map[string]compat.Codec[[]byte]{
		compat.FormatLZ4.String():      compress.LZ4(compat.Bytes(), options...),
		compat.FormatSnappy.String():   compress.Snappy(compat.Bytes(), options...),
		compat.FormatZstd.String():     compress.Zstd(compat.Bytes(), options...),
		compat.FormatLZ4Frame.String(): compress.LZ4Frame(compat.Bytes(), options...),
	}
}

// loaderOrEmpty takes nil for a classpath with no classes.
func (c *Classpath) loaderOrEmpty() *javaclass.Loader {
	if c.check() == nil {
		return c.loader
	}
	empty, _ := classpath.Open() // only an entry can fail
	return &javaclass.Loader{Path: empty}
}
