package objstream

import (
	"cmp"
	"math"
	"sync"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// form is what a value looks like in the stream.
type form uint8

const (
	nullForm      form = iota
	primitiveForm      // a field or an array's element, or a box in River
	classForm          // an instance of java.lang.Class
	emptyForm          // River's empty string, Collections.emptyList and their kin
	referenceForm
	customForm // the custom data of one class of an object

	// These have a handle.
	stringForm
	enumForm
	arrayForm
	objectForm
	sequenceForm // one of River's short forms: a class, then n values
)

// value is the header of a value, from which its body can be read.
type value struct {
	class *class
	bits  uint64 // of a primitive
	n     int    // the length of an array or a sequence, or a reference's handle

	at        int // where it was read
	start     int // of the header; differs from at after a reference
	body, end int // where the rest of the value lies
	next      int // where the stream goes on; differs from end after a reference

	form     form
	code     byte // of a primitive
	repeated bool // reached through a reference
}

// reader gives access to the values of one payload by their positions.
type reader struct {
	input
	format Format

	handles      handleTable
	classes      []*class      // in the order in which River numbers them
	descriptions []description // in the order of their starts

	scanning bool // the first pass, which fills the tables above
	nesting  int

	outerDepth int   // of the other format's objects around an embedded stream
	open       []int // the starts of the objects being built
	copying    int   // how many of them were reached through a reference
	budget     int64 // bytes left for copies
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// read checks a payload's syntax, and has build make something of its value.
func read(format Format, payload []byte, build func(*reader, value) error) error {
	r := readers.Get().(*reader)
	defer r.release()
	if r.begin(format, payload); format == River {
		r.riverStart()
	} else {
		r.serialStart()
	}
	v := r.scan()
	if v.next < len(payload) {
		r.failf("%d bytes follow the value", len(payload)-v.next)
	}
	if r.err != nil {
		return r.err
	}
	err := build(r, v)
	return cmp.Or(err, r.err)
}

func (r *reader) begin(format Format, payload []byte) {
	if len(payload) > math.MaxInt32 {
		r.failf("%d bytes are more than Java can hold", len(payload))
		return
	}
	r.data, r.format, r.budget = string(payload), format, schema.CopyBudget(len(payload))
}

// scan makes the first pass over the next value, and returns it for the second.
func (r *reader) scan() value {
	start := r.pos
	r.scanning = true
	r.value(start)
	r.scanning = false
	return r.value(start)
}

func (r *reader) release() {
	if len(r.handles.chunks) > 8 {
		return // too large to keep
	}
	clear(r.classes)
	clear(r.descriptions)
	*r = reader{handles: handleTable{chunks: r.handles.chunks}, classes: r.classes[:0], descriptions: r.descriptions[:0], open: r.open[:0]}
	readers.Put(r)
}

// value reads the value at pos. After the first pass it follows references. If
// it fails, it gives null.
func (r *reader) value(pos int) value {
	v := r.header(pos)
	switch {
	case r.err != nil:
	case v.form == referenceForm && !r.scanning:
		target, next := r.handles.at(v.n), v.next
		v = r.header(int(target.start))
		v.at, v.end, v.next, v.repeated = pos, int(target.end), next, true
	case v.form < stringForm:
	case r.scanning:
		target := r.handles.at(r.handles.add(pos))
		v.end = r.scanBody(v)
		v.next, target.end = v.end, uint32(v.end)
	default:
		v.end = int(r.handles.at(r.handles.countBefore(v.body) - 1).end)
		v.next = v.end
	}
	if r.err != nil {
		return value{}
	}
	return v
}

func (r *reader) header(pos int) (v value) {
	if r.pos = pos; r.format == River {
		v = r.riverHeader()
	} else {
		v = r.serialHeader()
	}
	v.at, v.start, v.body, v.end, v.next = pos, pos, r.pos, r.pos, r.pos
	return v
}

// primitive reads a primitive that has no tag.
func (r *reader) primitive(code byte, pos int) value {
	r.pos = pos
	bits := r.uint(primitives[code].size)
	return value{form: primitiveForm, code: code, bits: bits, body: pos, end: r.pos, next: r.pos}
}

func (r *reader) reference(handle int64, count int) value {
	if handle < 0 || handle >= int64(count) {
		r.failf("the payload refers to object number %d, but has had only %d", handle, count)
	}
	return value{form: referenceForm, n: int(handle)}
}

// scanBody checks what follows a header, and returns its end.
func (r *reader) scanBody(v value) int {
	if r.nesting++; r.nesting > maxNesting {
		r.fail(schema.ErrTooDeep)
	}
	defer func() { r.nesting-- }()

	switch {
	case v.form == objectForm:
		return r.eachMember(v.class, v.body, nil)
	case v.form == stringForm && r.format == Serialization:
		r.take(v.n)
	case v.form == stringForm, v.form == enumForm && r.format == River:
		r.takeChars(v.n)
	case v.form == enumForm:
		r.name()
	case v.form == arrayForm && v.class.elementCode() == 'Z' && r.format == River:
		r.take((v.n + 7) / 8)
	case v.form == arrayForm && v.class.elementCode() != objectCode:
		r.take(r.length(uint64(v.n)*uint64(primitives[v.class.elementCode()].size), 1))
	default:
		pos := v.body
		for i := 0; i < v.n && r.err == nil; i++ {
			pos = r.value(pos).next
		}
		return pos
	}
	return r.pos
}

// name reads a string object that names something, in the first pass.
func (r *reader) name() string {
	start := r.pos
	v := r.header(start)
	next := v.next
	switch {
	case r.err != nil:
		return ""
	case v.form == referenceForm:
		target := r.handles.at(v.n)
		if r.isString(int(target.start)) {
			v = r.header(int(target.start))
			v.end = int(target.end)
		}
	case v.form == stringForm && r.scanning: // as in value, which would read the header again
		v.end = r.scanBody(v)
		next, r.handles.at(r.handles.add(start)).end = v.end, uint32(v.end)
	case v.form == stringForm:
		v = r.value(start)
		next = v.next
	}
	if v.form != stringForm {
		r.failf("byte %d should start a name", start)
		return ""
	}
	r.pos = next
	return r.checkName(r.data[v.body:v.end])
}

func (r *reader) isString(pos int) bool {
	tag := r.data[pos]
	if r.format == River {
		return tag > riverString && tag < riverString+4
	}
	return tag == serialString || tag == serialLongString
}

// text returns a string, or the name of an enum's constant.
func (r *reader) text(v value) (string, error) { return javatext.DecodeChars(r.rawText(v)) }

func (r *reader) rawText(v value) string {
	if v.form == enumForm && r.format == Serialization {
		v = r.value(v.body)
	}
	return r.data[v.body:v.end]
}
