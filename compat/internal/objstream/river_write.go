package objstream

// riverLength writes the right one of four tags and a length. 256 and 65,536
// wrap to zero.
func (w *writer) riverLength(tag byte, n int) {
	variant := 3
	switch {
	case n == 0:
		variant = 0
	case n <= 1<<8:
		variant = 1
	case n <= 1<<16:
		variant = 2
	}
	w.buf = appendUint(append(w.buf, tag+byte(variant)), uint64(n), riverLengthSizes[variant])
}

// riverReference refers to an entry of a table, by its distance from the end if
// that is shorter.
func (w *writer) riverReference(near, far byte, number, count int) {
	switch distance := number - count; {
	case distance >= -1<<8:
		w.buf = append(w.buf, near, byte(distance))
	case distance >= -1<<16:
		w.buf = appendUint(append(w.buf, near+1), uint64(distance), 2)
	default:
		w.buf = appendUint(append(w.buf, far), uint64(number), 4)
	}
}

func (w *writer) riverClass(c *class) {
	if id, ok := riverIDs[c.name]; ok {
		w.buf = append(w.buf, id)
	} else {
		w.riverDescription(c)
	}
}

func (w *writer) riverDescription(c *class) {
	key := keyOf(c)
	if number, ok := w.classes[key]; ok {
		w.riverReference(riverClassNear, riverClassFar, number, len(w.classes))
		return
	}
	w.buf = append(w.buf, riverClassTags[c.kind])
	switch c.kind {
	case arrayClass:
		w.riverClass(c.component)
	case plainClass, enumClass:
		w.utf(c.name)
	case externalizableClass:
		w.utf(c.name)
		w.uint(uint64(c.uid), 8)
	default:
		w.classes[key] = len(w.classes)
		w.riverSerializable(c)
		return
	}
	w.classes[key] = len(w.classes)
}

var riverClassTags = [...]byte{
	plainClass: riverPlain, serializableClass: riverSerializable, writeObjectClass: riverWriteObject,
	externalizableClass: riverExternal, enumClass: riverEnum, arrayClass: riverArrayClass,
}

var riverFieldTypes = func() (ids [256]byte) {
	for _, code := range primitiveCodes[1:] {
		ids[code] = riverIDs[primitives[code].name]
	}
	ids[objectCode] = riverObjectClass
	return ids
}()

func (w *writer) riverSerializable(c *class) {
	w.name(c.name)
	w.uint(uint64(c.uid), 8)
	w.int32(len(c.fields))
	for _, f := range c.fields {
		w.name(f.name)
		w.buf = append(w.buf, riverFieldTypes[f.code], 0) // not unshared
	}
	if c.super == nil {
		w.buf = append(w.buf, riverObjectClass)
	} else {
		w.riverDescription(c.super) // even if it has an id
	}
}
