package objstream

func (r *reader) riverStart() {
	if version := r.byte(); version != riverVersion {
		r.failf("the payload starts with %#02x, not with River's version %d", version, riverVersion)
	}
}

// riverBlockSize returns the size of the length that follows a block's tag.
func riverBlockSize(tag byte) (size int, last bool) {
	if tag >= riverBlock && tag < riverEnd {
		return 1 << (tag - riverBlock), false
	}
	return 0, tag == riverEnd
}

func (r *reader) riverHeader() value {
	start := r.pos
	switch tag := r.byte(); {
	case tag == riverNull:
		return value{}
	case tag == riverString:
		return value{form: emptyForm, class: stringClass}
	case tag > riverString && tag < riverArray:
		return value{form: stringForm, class: stringClass, n: r.length(r.riverLength(tag-riverString), 1)}
	case tag == riverObject || tag == riverObjectOnce:
		return r.riverObject(start)
	case tag >= riverBox && tag < riverTrue:
		return r.primitive(riverBoxCodes[tag-riverBox], r.pos)
	case tag == riverTrue || tag == riverFalse:
		return value{form: primitiveForm, code: 'Z', bits: uint64(riverFalse - tag)}
	case tag == riverReferenceFar:
		return r.reference(int64(r.uint(4)), r.handles.len)
	case tag == riverReferenceNear || tag == riverReferenceNear+1:
		count := r.handles.len
		if !r.scanning {
			count = r.handles.countBefore(start)
		}
		return r.reference(r.riverNear(tag-riverReferenceNear, count), count)
	case tag >= riverArray && tag < riverArray+8:
		return r.riverArray(r.riverLength(tag - riverArray))
	case tag >= riverCollection && tag < riverCollection+8:
		return r.riverCollection(start, r.riverLength(tag-riverCollection))
	default:
		return r.riverBuiltin(start, tag)
	}
}

// riverLength reads a length, given which of its tags came. 256 and 65,536 wrap
// to zero.
func (r *reader) riverLength(variant byte) uint64 {
	size := riverLengthSizes[variant%4]
	n := r.uint(size)
	if n == 0 && size > 0 {
		return 1 << (8 * size)
	}
	return n
}

// riverNear reads a number that counts back from the end of a table.
func (r *reader) riverNear(variant byte, count int) int64 {
	size := int(variant) + 1
	return int64(count) + int64(r.uint(size)) - 1<<(8*size)
}

func (r *reader) riverBuiltin(start int, id byte) value {
	switch b := riverBuiltins[id]; {
	case b.class == nil:
		r.failf("byte %d is %#02x, which starts no value", start, id)
		return value{}
	case b.shape == constant:
		return value{form: emptyForm, class: b.class}
	case b.shape == oneValue || b.shape == view:
		return value{form: sequenceForm, class: b.class, n: 1}
	case b.shape == twoValues:
		return value{form: sequenceForm, class: b.class, n: 2}
	default:
		return value{form: classForm, class: b.class}
	}
}

func (r *reader) riverObject(start int) value {
	switch c := r.riverOuterClass(); {
	case c == riverBuiltins[riverClassClass].class:
		return value{form: classForm, class: r.riverOuterClass()}
	case c.kind == enumClass:
		return value{form: enumForm, class: c, n: r.length(r.uint(4), 1)}
	case c.kind == plainClass || c.kind == arrayClass:
		r.failf("the value at byte %d has a class that does not suit it", start)
		return value{}
	default:
		return value{form: objectForm, class: c}
	}
}

func (r *reader) riverArray(n uint64) value {
	perByte := 1
	component := r.riverOuterClass()
	if component.name == "boolean" {
		perByte = 8
	}
	return value{form: arrayForm, class: r.arrayOf(component), n: r.length(n, perByte)}
}

func (r *reader) arrayOf(component *class) *class {
	if component.array == nil {
		component.array = &class{name: r.checkName(arrayName(component.name)), kind: arrayClass, height: 1}
	}
	return component.array
}

func (r *reader) riverCollection(start int, n uint64) value {
	b := riverBuiltins[r.byte()]
	if b.shape < elements {
		r.failf("the collection at byte %d has an unknown class", start)
		return value{}
	}
	if b.shape == nCopies {
		return value{form: sequenceForm, class: b.class, n: 1, bits: n}
	}
	if (b.shape == enumSetOf || b.shape == enumMapOf) && r.riverOuterClass().kind != enumClass {
		r.failf("the %s at byte %d is not of an enum", b.class.name, start)
	}
	if b.shape == entries || b.shape == enumMapOf {
		n *= 2
	}
	return value{form: sequenceForm, class: b.class, n: r.length(n, 1)}
}

// riverOuterClass reads a class that is not part of another's description.
func (r *reader) riverOuterClass() *class {
	start, count := r.pos, len(r.classes)
	c := r.riverClass(0)
	if len(r.classes) > count {
		r.descriptions = append(r.descriptions, description{start, r.pos, c, len(r.classes)})
	}
	return c
}

// riverClass reads a description, a reference to one, or an id. It is never nil.
func (r *reader) riverClass(height int) *class {
	start := r.pos
	switch tag := r.byte(); {
	case r.err != nil:
		return objectClass
	case riverBuiltins[tag].class != nil:
		return riverBuiltins[tag].class
	case tag == riverClassFar:
		return r.numberedClass(int64(r.uint(4)))
	case tag == riverClassNear || tag == riverClassNear+1:
		count := len(r.classes)
		if i := descriptionsBefore(r.descriptions, start); !r.scanning && i > 0 {
			count = r.descriptions[i-1].count
		}
		return r.numberedClass(r.riverNear(tag-riverClassNear, count))
	case !r.scanning:
		return r.describedAt(start)
	case height > maxNesting:
		r.failf("a class has more than %d superclasses or dimensions", maxNesting)
		return objectClass
	default:
		return r.riverDescription(tag, height)
	}
}

func (r *reader) numberedClass(number int64) *class {
	if number < 0 || number >= int64(len(r.classes)) {
		r.failf("the payload refers to class number %d, but has described only %d", number, len(r.classes))
		return objectClass
	}
	return r.classes[number]
}

func (r *reader) riverDescription(tag byte, height int) *class {
	switch tag {
	case riverSerializable:
		return r.riverSerializable(serializableClass, height)
	case riverWriteObject:
		return r.riverSerializable(writeObjectClass, height)
	case riverPlain:
		return r.newClass(class{name: r.riverName(), height: 1})
	case riverEnum:
		return r.newClass(class{name: r.riverName(), kind: enumClass, height: 1})
	case riverExternal:
		return r.newClass(class{name: r.riverName(), uid: int64(r.uint(8)), kind: externalizableClass, height: 1})
	case riverArrayClass:
		array := r.arrayOf(r.riverClass(height + 1))
		return r.newClass(class{name: array.name, kind: arrayClass, height: 1})
	case riverProxy:
		for n := r.length(r.uint(4), 1); n > 0 && r.err == nil; n-- {
			r.riverName()
		}
		return r.newClass(class{name: proxyName, kind: serializableClass, fields: []field{{"h", objectCode}}, height: 1})
	default:
		r.failf("byte %d is %#02x, which starts no class that MarshallingCodec writes by default", r.pos-1, tag)
		return objectClass
	}
}

func (r *reader) riverSerializable(kind classKind, height int) *class {
	c := r.newClass(class{name: r.name(), uid: int64(r.uint(8)), kind: kind})
	c.fields = make([]field, r.length(4*r.uint(4), 1)/4)
	for i := 0; i < len(c.fields) && r.err == nil; i++ {
		name, declared := r.name(), riverBuiltins[r.byte()].class
		if r.byte(); declared == nil { // the byte says whether the field is unshared
			r.failf("the field %.200q has an unknown type", name)
			break
		}
		c.fields[i] = field{name, primitiveCode(declared.name)}
	}
	super := r.riverClass(height + 1)
	if super == objectClass {
		super = nil
	}
	r.inherit(c, super)
	return c
}

func (r *reader) riverName() string { return r.checkName(r.takeChars(r.length(r.uint(4), 1))) }
