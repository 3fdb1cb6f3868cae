package jar

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/classtype"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/internal/expand"
	"github.com/rdelay/rdelay/internal/format"
)

// textCodec stores any bytes as they are.
const textCodec = format.Text

// encoder implements compat.Encoder.
type encoder struct {
	codecs       map[string]typed.Format
	mappers      map[compat.Format]*classtype.Mapper
	loader       *javaclass.Loader
	hasClasspath bool
}

// NewEncoder returns an encoder that writes an object of any class on the
// classpath, from JSON with Java's field names:
//
//	payload, err := jar.NewEncoder(classpath).Encode("lz4+kryo", "com.shop.Order", `{"id": 42}`)
//
// The JSON has the form of a decoder's values. A field that it leaves out is null
// or zero, and one that the class lacks is an error. Strings and the JDK's classes
// need no classpath, so that may be nil. It must stay open while the encoder is in use.
//
// A Date may also be given in Unix milliseconds. Where a field is declared as Object, a
// JSON value becomes a String, Boolean, Integer, Long, BigInteger, Double, ArrayList or
// HashMap. For another class, write {"@class":"java.lang.Long","@value":1}.
//
// docs/payloads.md lists the codecs' names.
func NewEncoder(classpath *Classpath) compat.Encoder {
	e := &encoder{
		codecs: objectCodecs(), mappers: make(map[compat.Format]*classtype.Mapper),
		loader: classpath.loaderOrEmpty(), hasClasspath: classpath.check() == nil,
	}
	for _, codec := range e.codecs {
		e.mappers[codec.Family] = classtype.ForEncoding(e.loader, codec.Family)
	}
	return e
}

func (e *encoder) Codecs() []string {
	names := e.plainCodecs()
	all := slices.Clone(names)
	for _, compressor := range slices.Sorted(maps.Keys(expand.Default)) {
		for _, name := range names {
			all = append(all, compressor+"+"+name)
		}
	}
	return all
}

func (e *encoder) plainCodecs() []string {
	return append(slices.Sorted(maps.Keys(e.codecs)), textCodec)
}

func (e *encoder) Encode(codec, class, text string) ([]byte, error) {
	outer, inner, compressed := strings.Cut(codec, "+")
	if !compressed || expand.Default[outer] == nil {
		return e.encode(codec, class, text)
	}
	payload, err := e.encode(inner, class, text)
	if err != nil {
		return nil, err
	}
	return compressAs(outer, payload)
}

func (e *encoder) encode(name, class, text string) ([]byte, error) {
	codec, known := e.codecs[name]
	switch {
	case name == textCodec && class == "":
		return []byte(text), nil
	case name == textCodec:
		return nil, errors.New("the codec text stores no objects, so it takes no class")
	case !known:
		return nil, fmt.Errorf("there is no codec %.40q; the codecs are %s, each also after lz4+, snappy+ or zstd+", name, strings.Join(e.plainCodecs(), ", "))
	}
	return e.encodeValue(codec, class, text, class == "")
}

// encodeValue stores text as a String, or as the JSON of an object of the class.
func (e *encoder) encodeValue(codec typed.Format, class, text string, asString bool) ([]byte, error) {
	switch {
	case !utf8.ValidString(text):
		return nil, javatext.ErrNotUTF8
	case asString:
		return codec.Encode(&schema.Schema{Root: schema.Natural(schema.String.Class())}, reflect.ValueOf(text))
	}
	root, err := e.mappers[codec.Family].Root(class)
	if err != nil {
		return nil, e.explainMissing(class, err)
	}
	value, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	return codec.Encode(&schema.Schema{Root: root}, reflect.ValueOf(&value).Elem())
}

func isMissing(err error) bool { return errors.Is(err, classpath.ErrMissing) }

func (e *encoder) explainMissing(class string, err error) error {
	switch {
	case !isMissing(err) || e.loader.Path.Has(class):
		return err
	case !e.hasClasspath:
		return fmt.Errorf("an object of %s %w", javaclass.Printable(class), format.ErrNeedsClass)
	}
	if similar := e.loader.Path.Similar(class); similar != "" {
		return fmt.Errorf("%w; there is %s", err, javaclass.Printable(similar))
	}
	return err
}

// parseJSON keeps the digits of numbers.
func parseJSON(text string) (value any, err error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("at byte %d: %w", syntax.Offset, err)
		}
		return nil, fmt.Errorf("the value is not JSON: %w", err)
	}
	parser := json.NewDecoder(strings.NewReader(text))
	parser.UseNumber()
	err = parser.Decode(&value)
	return value, err
}
