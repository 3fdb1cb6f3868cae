package jar

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/infer"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/proof"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/internal/expand"
	"github.com/rdelay/rdelay/internal/format"
)

// queueEncoder implements format.Encoder. It is not safe for concurrent use.
type queueEncoder struct {
	*encoder

	sample   majority
	recorded format.Description
	known    format.Description // from both
	// other is the record's format, if the items have another. Either may be a stray.
	other  *queueEncoder
	proven map[[2]string][]variant // by codec and class
}

// variant is a codec that is proven on the queue. Several are, if they differ only on
// values that no sampled item has.
type variant struct {
	name string
	typed.Format
}

// ForQueue implements format.Prover.
func (e *encoder) ForQueue(recorded format.Description, sample [][]byte) format.Encoder {
	return e.forQueue(recorded, majorityOf(sample))
}

func (e *encoder) forQueue(recorded format.Description, sample majority) *queueEncoder {
	q := &queueEncoder{encoder: e, sample: sample, recorded: recorded, known: recorded, proven: map[[2]string][]variant{}}
	shown := sample.Description
	if recorded.Known() && shown.Settings[format.Content] != format.JSON {
		shown.Settings = nil // the record knows better whether digits are numbers
	}
	if isCollection(shown.Class) {
		shown.Class = ""
	}
	if shown.Conflict(recorded) != nil {
		q.other, q.recorded = e.forQueue(recorded, majority{}), format.Description{}
	}
	if shown.Known() {
		q.known = shown.Merge(q.recorded)
	}
	if q.recorded.Known() && (q.recorded.Class == "" || shown.Class == "" && len(sample.classes) == 0) {
		q.known.Class = q.recorded.Class
	}
	return q
}

func (q *queueEncoder) Proposal() (codec, class string) {
	if !q.known.Known() || q.other != nil {
		return "", ""
	}
	compression, codec := q.known.Split()
	if class = q.usualClass(); codec != format.Text {
		if variants, err := q.variants("", class); err == nil {
			codec = variants[0].name
		}
	}
	if class == format.StringClass {
		class = ""
	}
	return compression + codec, class
}

func (q *queueEncoder) usualClass() string {
	if len(q.sample.classes) > 0 {
		return cmp.Or(q.known.Class, q.sample.classes[0])
	}
	return q.known.Class
}

func (q *queueEncoder) Encode(codec, class, text string) ([]byte, error) {
	switch {
	case !q.known.Known() && codec == "":
		return nil, format.ErrUnknown
	case !q.known.Known():
		return q.encoder.Encode(codec, class, text)
	case q.other != nil && codec == "":
		return nil, fmt.Errorf("%w: its items are %v, but its record says %v", format.ErrUnknown, q.known, q.other.known)
	}
	payload, err := q.encode(codec, class, text)
	if q.other != nil && errors.Is(err, format.ErrContradicts) {
		if payload, otherErr := q.other.Encode(codec, class, text); otherErr == nil {
			return payload, nil
		}
	}
	return payload, err
}

func (q *queueEncoder) encode(codec, class, text string) ([]byte, error) {
	compression, family := q.known.Split()
	namedCompression, name := format.Description{Codec: codec}.Split()
	// Jackson without class names writes text, so its name suits such a queue too.
	namesQueues := codec == "" || namedCompression == compression &&
		(strings.HasPrefix(name, family) || family == format.Text && strings.HasPrefix(name, format.Jackson))
	switch {
	case name == textCodec || codec != "" && !slices.Contains(q.Codecs(), codec):
		return q.encodeChecked(codec, class, text)
	case !namesQueues:
		return nil, contradiction("the queue's format is %v, not %s", q.known, codec)
	case class == "" && q.isText() && (q.known.Class == "" || !q.hasClasspath):
		return q.encodeChecked(compression+textCodec, "", text)
	case class == "" && codec == "" && q.isPayload(text):
		return q.encodeChecked(textCodec, "", text)
	}
	payload, err := q.encodeObject(name, class, text)
	if err != nil {
		return nil, err
	}
	return compressAs(compression, payload)
}

// encodeChecked takes no setting from the queue, and checks the result.
func (q *queueEncoder) encodeChecked(codec, class, text string) ([]byte, error) {
	payload, err := q.encoder.Encode(codec, class, text)
	if err != nil {
		return nil, err
	}
	return payload, q.check(payload)
}

// isText reports whether the payloads are text or JSON, with no class names.
func (q *queueEncoder) isText() bool {
	_, family := q.known.Split()
	return family == format.Text || q.known.Settings[format.Typing] == format.NoTyping
}

// isPayload reports whether text is already of the queue's codec, as a sorted set's members may be.
func (q *queueEncoder) isPayload(text string) bool {
	m := majorityOf([][]byte{[]byte(text)})
	return m.Codec == q.known.Codec && (m.family() != compat.FormatJackson || !q.hasClasspath || m.Class == format.StringClass)
}

// classOf returns the class for a text that came with none.
func (q *queueEncoder) classOf(text string) string {
	var object map[string]any
	_ = json.Unmarshal([]byte(text), &object) // it may well be no JSON
	named, _ := object[plain.ClassKey].(string)
	switch {
	case q.known.Class == format.StringClass:
		return format.StringClass
	case named == "" && len(q.sample.classes) == 1 && q.known.Class == "":
		return q.sample.classes[0]
	case named == "" && object == nil && slices.Contains(q.sample.classes, format.StringClass):
		return format.StringClass
	}
	return cmp.Or(named, q.known.Class)
}

func compressAs(compression string, payload []byte) (_ []byte, err error) {
	for _, name := range slices.Backward(strings.Split(compression, "+")) {
		if compressor := expand.Default[name]; compressor != nil && err == nil {
			payload, err = compressor.Encode(payload)
		}
	}
	return payload, err
}

func (q *queueEncoder) encodeObject(name, class, text string) ([]byte, error) {
	isImplied := class == ""
	if class = cmp.Or(class, q.classOf(text)); class == "" && isJSONContainer([]byte(text)) {
		return nil, contradiction("the queue's format is %v, which has no one class; name this object's", q.known)
	}
	class = cmp.Or(class, format.StringClass)
	asString := isImplied && class == format.StringClass
	if asString {
		if err := cmp.Or(q.checkClass(class), q.checkContent([]byte(text))); err != nil {
			return nil, err
		}
	}
	variants, err := q.variants(name, class)
	if err != nil {
		return nil, err
	}
	var first []byte
	for i, v := range variants {
		payload, err := q.encodeValue(v.Format, class, text, asString)
		switch {
		case i == 0 && err != nil:
			return nil, err
		case i == 0:
			first = payload
		case err != nil || readsAlike(v.Format, first, payload):
		case v.name == variants[0].name:
			return nil, fmt.Errorf("%w in full: its items do not show the time zone of this value; open the queue once from Go, with the codec that \"rdelay gen --queue\" writes", format.ErrUnknown)
		default:
			return nil, fmt.Errorf("%w in full: its items fit both %s and %s, which write this value differently", format.ErrUnknown, variants[0].name, v.name)
		}
	}
	return first, nil
}

// readsAlike reports whether a consumer that expects the other payload also reads the first.
func readsAlike(f typed.Format, first, other []byte) bool {
	if bytes.Equal(first, other) || f.Tree == nil {
		return bytes.Equal(first, other)
	}
	written, _ := f.Tree(first) // both have just been written
	expected, _ := f.Tree(other)
	return proof.Worst(proof.Compare(expected, written)).Severity < proof.Breaking
}

// variants returns the proven codecs of a name, or of any, for objects of a class.
func (q *queueEncoder) variants(name, class string) ([]variant, error) {
	if variants := q.proven[[2]string{name, class}]; variants != nil {
		return variants, nil
	}
	if err := cmp.Or(q.checkClass(class), q.checkLayouts()); err != nil {
		return nil, err
	}
	candidates, err := q.candidates(name, class)
	if err != nil {
		return nil, err
	}
	var variants []variant
	for _, c := range candidates {
		if name == "" || name == c.Name() {
			variants = append(variants, variant{c.Name(), c.Format()})
		}
	}
	if variants == nil {
		return nil, contradiction("the queue's codec is %s, not %s", candidates[0].Name(), name)
	}
	q.proven[[2]string{name, class}] = variants
	return variants, nil
}

func (q *queueEncoder) candidates(name, class string) ([]infer.Candidate, error) {
	family := cmp.Or(q.sample.family(), infer.Described(q.known).Family, compat.FormatJackson)
	if _, err := q.mappers[family].Root(cmp.Or(class, format.StringClass)); err != nil {
		return nil, q.explainMissing(class, err)
	}
	if len(q.sample.payloads) == 0 {
		return infer.AllDescribed(q.known), nil
	}
	request := infer.Request{Loader: q.loader, Family: family, Payloads: q.sample.payloads, Classes: []string{class}, ForWriting: true}
	if infer.Described(q.recorded).Family == family {
		request.Expected = infer.AllDescribed(q.recorded)
	}
	found, err := infer.Find(request)
	switch {
	case isMissing(err) && name != "" && javaclass.InJDK(class): // the other items' classes are no concern of this one
		return infer.AllDescribed(q.known), nil
	case err != nil:
		return nil, contradiction("%w", err)
	}
	return append([]infer.Candidate{found.Candidate}, found.Alternatives...), nil
}
