package jar

import (
	"errors"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classtype"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/search"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/internal/expand"
)

const kryoByName = 1 // starts a payload whose class is not a String or a primitive's box

var errUnknownCodec = errors.New("the payload is binary data of no known codec")

// decoder implements compat.Decoder.
type decoder struct {
	codecs       map[string]typed.Format
	loader       *javaclass.Loader
	hasClasspath bool
	anyClass     *schema.Schema // of a Kryo payload
}

// NewDecoder returns a decoder for the payloads of every codec, compressed or not.
//
// Only Kryo objects need the classpath, which may be nil. Without their classes,
// Decode fails for them but gives their class and strings, and Search looks for
// the bytes that Kryo would write, and says where that is a guess. The classpath must stay open while the
// decoder is in use.
//
// It takes off up to two layers of compression, of 16 MiB each. A class that extends or
// wraps a map or a list, such as fastjson's JSONObject, appears as its contents, and a
// map's keys as text.
//
// A few short payloads are valid in two codecs. MessagePack's 65 is read as the text
// "A", its 0 as Kryo's null, and a Marshalling payload of five bytes may be read as
// Kryo's Float. Jackson's bare numbers are read as text.
//
// docs/payloads.md says how each Java type appears, and docs/selectors.md what a search finds.
func NewDecoder(classpath *Classpath) compat.Decoder {
	loader := classpath.loaderOrEmpty()
	return &decoder{
		codecs: objectCodecs(), loader: loader, hasClasspath: classpath.check() == nil,
		anyClass: &schema.Schema{Root: classtype.ForDecoding(loader)},
	}
}

func (d *decoder) Decode(payload []byte) (compat.Decoded, error) {
	p, err := expand.Default.Expand(payload)
	if err != nil {
		return compat.Decoded{Codec: p.Codec()}, err
	}
	return d.decodeExpanded(p)
}

func (d *decoder) decodeExpanded(p expand.Payload) (compat.Decoded, error) {
	result := compat.Decoded{Codec: p.Codec()}
	if p.IsText() {
		result.Text = new(string(p.Data))
	}
	value, class, err := d.decode(p)
	if result.Class = class; err != nil {
		if p.Format == compat.FormatKryo {
			_, rest := search.KryoClass(p.Data)
			result.Strings = search.KryoStrings(rest)
		}
		return result, err
	}
	if text, ok := value.(string); ok && (class == "" || class == schema.String.Class()) {
		if result.Text == nil {
			result.Text = &text
		}
		value = d.jsonInside(text)
	} else if object, ok := value.(map[string]any); ok && object[plain.ClassKey] == class {
		delete(object, plain.ClassKey)
	}
	result.Value = value
	return result, nil
}

func (d *decoder) decode(p expand.Payload) (value any, class string, err error) {
	switch p.Format {
	case compat.FormatUnknown:
		return nil, "", errUnknownCodec
	case compat.FormatText:
		if compat.IsNull(p.Data) {
			return nil, "", nil
		}
		return string(p.Data), "", nil
	case compat.FormatKryo:
		class, rest := search.KryoClass(p.Data)
		value, err = d.decodeKryo(p.Data, class, rest)
		return value, class, err
	case compat.FormatJSON:
		return d.codecs[compat.FormatJackson.String()].Plain(p.Data)
	default:
		return d.codecs[p.Format.String()].Plain(p.Data)
	}
}

// jsonInside returns the JSON object or array that text holds, or else text.
func (d *decoder) jsonInside(text string) any {
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if value, _, err := d.codecs[compat.FormatJackson.String()].Plain([]byte(text)); err == nil {
			return value
		}
	}
	return text
}

func (d *decoder) Search(text string) func(payload []byte) (bool, error) {
	term := search.New(text)
	return func(payload []byte) (bool, error) {
		p, err := expand.Default.Expand(payload)
		if err != nil {
			return false, err
		}
		inBytes := term.InBytes(p.Data)
		switch {
		case p.Format == compat.FormatUnknown || p.Format == compat.FormatText:
			return inBytes, nil
		case inBytes && (p.IsText() || term.Distinctive):
			return true, nil
		case p.Format == compat.FormatKryo && term.IsNumber() && p.Data[0] == kryoByName && !term.InKryo(p.Data):
			return false, nil // far cheaper than decoding, and the usual result
		}
		value, class, err := d.decode(p)
		switch {
		case err != nil && p.Format == compat.FormatKryo:
			return searchKryoBytes(term, p.Data, err)
		case err != nil:
			return inBytes, err
		case term.InValue(value), strings.Contains(class, text) && !javaclass.InJDK(class), inBytes && term.InByteArray(value):
			return true, nil
		}
		inner, isString := value.(string)
		return isString && term.InValue(d.jsonInside(inner)), nil
	}
}

// searchKryoBytes searches a payload that could not be decoded, for the given cause.
func searchKryoBytes(term *search.Term, payload []byte, cause error) (bool, error) {
	switch found := term.InKryo(payload); {
	case found && !term.Distinctive:
		return true, cause
	case !found && term.MayHide:
		return false, partlySearchedError{cause}
	default:
		return found, nil
	}
}

// partlySearchedError builds no text until it is asked, as a search may meet millions.
type partlySearchedError struct{ cause error }

func (e partlySearchedError) Error() string {
	return "its enums, times and UUIDs cannot be searched: " + e.cause.Error()
}

func (e partlySearchedError) Unwrap() error { return e.cause }
