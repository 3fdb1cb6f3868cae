package objstream

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Embedded is Java serialization inside another format, as Kryo uses it for some
// classes. A payload has one stream for each such class, whose values lie among
// the other bytes. It is safe for concurrent use, unlike its writers and readers.
type Embedded struct{ codec codec }

// Magic starts each stream.
const Magic = serialMagic

// NewEmbedded returns an Embedded for the types of a schema.
func NewEmbedded(s *schema.Schema) *Embedded {
	e := &Embedded{codec{syntax: Serialization, schema: s}}
	e.codec.named = sync.OnceValue(e.codec.namedTypes)
	return e
}

// EmbeddedWriter writes the streams of one payload.
type EmbeddedWriter struct {
	codec   *codec
	streams map[string]*writer // by class
}

// Writer starts on a payload.
func (e *Embedded) Writer() *EmbeddedWriter {
	return &EmbeddedWriter{&e.codec, make(map[string]*writer)}
}

// Append appends a value, after its stream's header if it is the first. It takes
// t and v as Resolve returns them, and how many objects lie around them.
func (w *EmbeddedWriter) Append(dst []byte, t *schema.Type, v reflect.Value, depth int) ([]byte, error) {
	if w.streams[t.Class] == nil {
		dst, w.streams[t.Class] = append(dst, serialMagic...), newWriter()
	}
	e := encoder{writer: w.streams[t.Class], codec: w.codec, depth: depth}
	e.buf = dst
	err := e.resolved(t, v)
	return e.buf, err
}

// EmbeddedReader reads the streams of one payload.
type EmbeddedReader struct {
	Budget int64 // bytes left for copies, which the caller sets

	codec   *codec
	data    string
	streams map[string]*embeddedStream // by class
}

type embeddedStream struct {
	decoder
	header  int // where the stream starts
	scanned int // how far the first pass has come
}

// Reader starts on a whole payload.
func (e *Embedded) Reader(payload []byte) *EmbeddedReader {
	return &EmbeddedReader{codec: &e.codec, data: string(payload), streams: make(map[string]*embeddedStream)}
}

// Read decodes the value of the named class at pos, where the caller has found
// Magic unless the reader Has the class, and returns its end. It
// takes t as Bind returns it, v as Fill gives it, and how many objects lie around
// them. A value that was read before is read again as a copy.
func (r *EmbeddedReader) Read(pos int, class string, t *schema.Type, v reflect.Value, depth int) (end int, err error) {
	s := r.stream(class, pos)
	if pos == s.header {
		pos += len(serialMagic)
	}
	s.pos, s.outerDepth, s.budget = pos, depth, r.Budget
	defer func() { r.Budget = s.budget }()

	var src value
	if pos < s.scanned {
		src = s.reader.value(pos)
		src.repeated = true
	} else {
		src = s.scan()
		s.scanned = src.next
	}
	if s.charge(src) != nil {
		return 0, s.err
	}
	if src.form == nullForm {
		return 0, fmt.Errorf("the payload has null where it names a %s", class)
	}
	return src.next, cmp.Or(s.body(t, src, v), s.err)
}

// Has reports whether a stream for the class has started. The reader may be nil.
func (r *EmbeddedReader) Has(class string) bool { return r != nil && r.streams[class] != nil }

func (r *EmbeddedReader) stream(class string, pos int) *embeddedStream {
	if !r.Has(class) {
		d := decoder{reader: &reader{input: input{data: r.data}, format: Serialization}, codec: r.codec}
		r.streams[class] = &embeddedStream{decoder: d, header: pos}
	}
	return r.streams[class]
}
