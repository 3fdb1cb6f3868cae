package classfile

import (
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// The flags that count towards a computed serialVersionUID.
const (
	uidClassFlags  = Public | Final | Interface | Abstract
	uidFieldFlags  = 0x00df
	uidMethodFlags = 0x0d3f
)

// SerialVersionUID returns what ObjectStreamClass.getSerialVersionUID does for a
// Serializable class. It is not known if the class works it out at run time.
func (c *Class) SerialVersionUID() (uid int64, known bool) {
	f := c.Field("serialVersionUID")
	switch {
	case c.IsEnum():
		return 0, true
	case f != nil && f.Flags.Has(Static) && f.Flags.Has(Final) && slices.Contains([]string{"J", "I", "S", "B", "C"}, f.Descriptor):
		uid, known = f.Value.(int64)
		return uid, known
	case c.IsRecord():
		return 0, true
	}
	return c.computeUID(), true
}

// computeUID follows section 4.6 of the Java Object Serialization Specification.
func (c *Class) computeUID() int64 {
	var data []byte
	text := func(s string) {
		encoded := javatext.AppendChars(nil, s, javatext.TwoByteNUL)
		data = append(binary.BigEndian.AppendUint16(data, uint16(len(encoded))), encoded...)
	}
	member := func(name string, flags Flags, descriptor string) {
		text(name)
		data = binary.BigEndian.AppendUint32(data, uint32(flags))
		text(descriptor)
	}

	text(c.Name)
	data = binary.BigEndian.AppendUint32(data, uint32(c.Flags&uidClassFlags))
	for _, t := range slices.SortedFunc(slices.Values(c.Interfaces), func(a, b *Type) int { return javatext.Compare(a.Name, b.Name) }) {
		text(t.Name)
	}
	for _, f := range slices.SortedStableFunc(slices.Values(c.Fields), func(a, b Member) int { return javatext.Compare(a.Name, b.Name) }) {
		if !f.Flags.Has(Private) || !f.Flags.Has(Static|Transient) {
			member(f.Name, f.Flags&uidFieldFlags, f.Descriptor)
		}
	}
	if c.Method("<clinit>", "()V") != nil {
		member("<clinit>", Static, "()V")
	}
	methods := slices.SortedFunc(slices.Values(c.Methods), func(a, b Member) int {
		return cmp.Or(javatext.Compare(a.Name, b.Name), javatext.Compare(a.Descriptor, b.Descriptor))
	})
	for _, constructors := range []bool{true, false} {
		for _, m := range methods {
			if (m.Name == "<init>") == constructors && m.Name != "<clinit>" && !m.Flags.Has(Private) {
				member(m.Name, m.Flags&uidMethodFlags, strings.ReplaceAll(m.Descriptor, "/", "."))
			}
		}
	}
	sum := sha1.Sum(data)
	return int64(binary.LittleEndian.Uint64(sum[:]))
}
