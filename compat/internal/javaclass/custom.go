package javaclass

import (
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

const (
	externalizable = "java.io.Externalizable"
	kryoPackage    = "com.esotericsoftware.kryo."
)

// KryoObstacle returns why Kryo does not write the class's own part as a plain
// list of fields, or "".
func (c *Class) KryoObstacle() string {
	if c.Is(kryoPackage + "KryoSerializable") {
		return "it writes itself, as a KryoSerializable"
	}
	if c.Annotations.Find(kryoPackage+"DefaultSerializer") != nil {
		return "it has a serializer of its own, by @DefaultSerializer"
	}
	for _, f := range c.State {
		for _, a := range f.Annotations {
			if strings.HasPrefix(a.Class, kryoPackage) {
				return "the field " + Printable(f.Name) + " has Kryo's @" + Printable(classfile.Named(a.Class).String())
			}
		}
	}
	return ""
}

// SerialObstacle is KryoObstacle for Marshalling and Java serialization.
func (c *Class) SerialObstacle() string {
	if !c.IsSerializable() || c.IsEnum() {
		return ""
	}
	_, hasUID := c.SerialVersionUID()
	switch method := c.writeObject(); {
	case !hasUID:
		return "its serialVersionUID is worked out at run time"
	case c.Method("writeReplace", "()Ljava/lang/Object;") != nil:
		return "its writeReplace method has another object written"
	case c.IsRecord(): // the rest does not apply
		return ""
	case c.Is(externalizable):
		return "it writes itself, as an Externalizable"
	case method != nil && method.Calls != "defaultWriteObject" && c.Name != schema.HutoolMapWrapper:
		return "its writeObject method writes data of its own"
	case c.Field("serialPersistentFields") != nil:
		return "it picks its fields with serialPersistentFields"
	}
	for _, f := range c.Fields {
		if f.Flags.Has(classfile.Synthetic) && !f.Flags.Has(classfile.Static|classfile.Transient) {
			return "it is an inner class, whose objects refer to the one around them"
		}
	}
	return ""
}

// WritesObject reports whether Java serialization calls a method of the class to write it.
func (c *Class) WritesObject() bool {
	return c.IsSerializable() && !c.IsRecord() && c.writeObject() != nil
}

func (c *Class) writeObject() *classfile.Member {
	m := c.Method("writeObject", "(Ljava/io/ObjectOutputStream;)V")
	if m == nil || !m.Flags.Has(classfile.Private) || m.Flags.Has(classfile.Static) {
		return nil
	}
	return m
}
