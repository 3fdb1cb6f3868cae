package objstream

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Embedded is Java serialization inside another format, as Kryo uses it for some
// classes: one stream for each payload, whose values lie among the other bytes.
// It is safe for concurrent use, unlike its writers and readers.
type Embedded struct{ codec codec }

// NewEmbedded returns an Embedded for the types of a schema.
func NewEmbedded(s *schema.Schema) *Embedded {
	e := &Embedded{codec{syntax: Serialization, schema: s}}
	e.codec.named = sync.OnceValue(e.codec.namedTypes)
	return e
}

// EmbeddedWriter writes the stream of one payload.
type EmbeddedWriter struct {
	encoder encoder
	started bool
}

// Writer starts a stream.
func (e *Embedded) Writer() *EmbeddedWriter {
	return &EmbeddedWriter{encoder: encoder{writer: newWriter(), codec: &e.codec}}
}

// Append appends a value, after the stream's header if it is the first. It takes
// t and v as Resolve returns them, and how many objects lie around them.
func (w *EmbeddedWriter) Append(dst []byte, t *schema.Type, v reflect.Value, depth int) ([]byte, error) {
	if !w.started {
		dst, w.started = append(dst, serialMagic...), true
	}
	w.encoder.buf, w.encoder.depth = dst, depth
	err := w.encoder.resolved(t, v)
	return w.encoder.buf, err
}

// EmbeddedReader reads the stream of one payload.
type EmbeddedReader struct {
	decoder decoder
	started bool
}

// Reader starts on the stream within a whole payload.
func (e *Embedded) Reader(payload []byte) *EmbeddedReader {
	r := new(reader)
	r.begin(Serialization, payload)
	return &EmbeddedReader{decoder: decoder{reader: r, codec: &e.codec}}
}

// Read decodes the value that starts rest, a tail of the payload, and returns
// what follows it. It takes t as Bind returns it, v as Fill gives it, and how
// many objects lie around them.
func (r *EmbeddedReader) Read(rest []byte, t *schema.Type, v reflect.Value, depth int) ([]byte, error) {
	d := &r.decoder
	start := len(d.data) - len(rest)
	if d.pos, d.outerDepth = start, depth; !r.started {
		d.serialStart()
		r.started = true
	}
	src := d.scan()
	if d.charge(src) != nil {
		return nil, d.err
	}
	if src.form == nullForm {
		return nil, fmt.Errorf("the payload has null where it names a %s", t.Class)
	}
	_, err := d.bind(t, src)
	if err == nil {
		err = d.body(t, src, v)
	}
	return rest[src.next-start:], cmp.Or(d.err, err)
}
