package objstream

// The grammar is in chapter 6 of the Java Object Serialization Specification.
const (
	serialMagic = "\xac\xed\x00\x05"

	serialNull       = 0x70
	serialReference  = 0x71
	serialClassDesc  = 0x72
	serialObject     = 0x73
	serialString     = 0x74
	serialArray      = 0x75
	serialClass      = 0x76
	serialBlock      = 0x77
	serialEnd        = 0x78
	serialLongBlock  = 0x7a
	serialLongString = 0x7c
	serialProxyDesc  = 0x7d
	serialEnum       = 0x7e

	serialFirstHandle = 0x7e0000
)

// serialFlags has the flags of a description for each kind of class.
var serialFlags = [...]byte{
	plainClass: 0, serializableClass: 0x02, writeObjectClass: 0x03, externalizableClass: 0x0c, enumClass: 0x12, arrayClass: 0x02,
}

func (r *reader) serialStart() {
	if start := r.data[:min(len(r.data), len(serialMagic))]; start != serialMagic[:len(start)] {
		r.failf("the payload starts with %#x, not with Java serialization's %#x", start, serialMagic)
	}
	r.take(len(serialMagic))
}

// serialBlockSize returns the size of the length that follows a block's tag.
func serialBlockSize(tag byte) (size int, last bool) {
	switch tag {
	case serialBlock:
		return 1, false
	case serialLongBlock:
		return 4, false
	default:
		return 0, tag == serialEnd
	}
}

func (r *reader) serialHeader() value {
	start := r.pos
	switch tag := r.byte(); tag {
	case serialNull:
		return value{}
	case serialReference:
		return r.serialHandle()
	case serialString:
		return value{form: stringForm, class: stringClass, n: r.length(r.uint(2), 1)}
	case serialLongString:
		return value{form: stringForm, class: stringClass, n: r.length(r.uint(8), 1)}
	case serialObject:
		return value{form: objectForm, class: r.serialClassOf(start, serializableClass, externalizableClass)}
	case serialEnum:
		return value{form: enumForm, class: r.serialClassOf(start, enumClass, enumClass)}
	case serialArray:
		c := r.serialClassOf(start, arrayClass, arrayClass)
		return value{form: arrayForm, class: c, n: r.length(r.uint(4), 1)}
	case serialClass:
		c := r.serialClassOf(start, plainClass, arrayClass)
		if r.scanning {
			r.handles.at(r.handles.add(start)).end = uint32(r.pos)
		}
		return value{form: classForm, class: c}
	default:
		r.failf("byte %d is %#02x, which starts no value", start, tag)
		return value{}
	}
}

func (r *reader) serialHandle() value {
	return r.reference(int64(r.uint(4))-serialFirstHandle, r.handles.len)
}

// serialClassOf reads the class of the value at start, whose kind must be in a range.
func (r *reader) serialClassOf(start int, first, last classKind) *class {
	c := r.serialClass(0)
	if c == nil || c.kind < first || c.kind > last {
		r.failf("the value at byte %d has a class that does not suit it", start)
		return objectClass
	}
	return c
}

// serialClass reads a description or a reference to one. It gives nil for null.
func (r *reader) serialClass(height int) *class {
	start := r.pos
	switch tag := r.byte(); {
	case tag == serialNull || r.err != nil:
		return nil
	case tag == serialReference:
		handle := r.serialHandle()
		if r.err != nil {
			return nil
		}
		next := r.pos
		c := r.describedAt(int(r.handles.at(handle.n).start))
		r.pos = next
		return c
	case !r.scanning || tag != serialClassDesc && tag != serialProxyDesc:
		return r.describedAt(start)
	case height > maxNesting:
		r.failf("a class has more than %d superclasses", maxNesting)
		return nil
	default:
		c := r.newClass(class{})
		r.handles.add(start)
		index := len(r.descriptions)
		r.descriptions = append(r.descriptions, description{start: start, class: c})
		if tag == serialClassDesc {
			r.serialDescription(c)
		} else {
			r.serialProxy(c)
		}
		if r.byte() != serialEnd {
			r.failf("the description of %.200q has annotations, which SerializationCodec does not write", c.name)
		}
		r.inherit(c, r.serialClass(height+1))
		r.descriptions[index].end = r.pos
		return c
	}
}

func (r *reader) serialDescription(c *class) {
	c.name, c.uid = r.serialName(), int64(r.uint(8))
	switch flags := r.byte(); {
	case r.err != nil:
	case flags == serialFlags[arrayClass] && c.name[0] == '[':
		c.kind = arrayClass
	default:
		for serialFlags[c.kind] != flags && c.kind < enumClass {
			c.kind++
		}
		if serialFlags[c.kind] != flags {
			r.failf("the description of %.200q has the unknown flags %#02x", c.name, flags)
		}
	}
	c.fields = make([]field, r.length(4*r.uint(2), 1)/4)
	for i := 0; i < len(c.fields) && r.err == nil; i++ {
		f := &c.fields[i]
		switch f.code, f.name = r.byte(), r.serialName(); {
		case f.code == objectCode || f.code == '[':
			f.code = objectCode
			r.name() // the declared type, which the value's own class makes needless
		case primitives[f.code].size == 0:
			r.failf("the field %.200q has the unknown type %#02x", f.name, f.code)
		}
	}
}

func (r *reader) serialProxy(c *class) {
	c.name, c.kind = proxyName, serializableClass
	for n := r.length(r.uint(4), 1); n > 0 && r.err == nil; n-- {
		r.serialName()
	}
}

func (r *reader) serialName() string { return r.checkName(r.take(int(r.uint(2)))) }
