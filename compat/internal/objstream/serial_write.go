package objstream

import (
	"crypto/sha1"
	"encoding/binary"
)

func (w *writer) serialClass(c *class) {
	if c == nil {
		w.null()
		return
	}
	if handle, ok := w.classes[keyOf(c)]; ok {
		w.reference(handle)
		return
	}
	w.classes[keyOf(c)] = w.newHandle()
	w.buf = append(w.buf, serialClassDesc)
	start := len(w.buf)
	w.utf(c.name)
	uid := uint64(c.uid)
	if c.kind == arrayClass {
		uid = arrayUID(w.buf[start:], c.component.name != segmentClass)
	}
	w.uint(uid, 8)
	w.buf = append(w.buf, serialFlags[c.kind])
	w.uint(uint64(len(c.fields)), 2)
	for i, f := range c.fields {
		if f.code != objectCode {
			w.buf = append(w.buf, f.code)
			w.utf(f.name)
			continue
		}
		w.buf = append(w.buf, c.signatures[i][0])
		w.utf(f.name)
		w.name(c.signatures[i])
	}
	w.endCustom() // of the annotations
	w.serialClass(c.super)
}

// arrayUID computes the serialVersionUID of an array class from its name, as
// writeUTF spells it, and its modifiers. Java does not check it.
func arrayUID(name []byte, public bool) uint64 {
	const isPublic, isFinal, isAbstract = 0x001, 0x010, 0x400
	modifiers := uint64(isFinal | isAbstract)
	if public {
		modifiers |= isPublic
	}
	sum := sha1.Sum(appendUint(append(make([]byte, 0, 64), name...), modifiers, 4))
	return binary.LittleEndian.Uint64(sum[:])
}
