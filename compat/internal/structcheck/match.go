package structcheck

import (
	"cmp"
	"fmt"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// match checks a Go type against the Java type that is declared in its place.
func (c *checker) match(t *schema.Type, java *classfile.Type, at site) {
	if c.steps++; c.steps > maxSteps {
		return
	}
	switch java.Kind {
	case classfile.KindVariable:
		arg := at.args[java.Name]
		at.open = at.open || arg.java == nil || arg.unknown
		at.raw, at.args = at.raw || c.view == javaclass.Kryo, nil
		c.match(t, cmp.Or(arg.java, classfile.Object), at)
		return
	case classfile.KindExtends, classfile.KindSuper:
		if java.Kind == classfile.KindExtends || t.Kind != schema.Interface {
			at.raw = at.raw || c.view == javaclass.Kryo
			c.match(t, java.Elem, at)
		}
		return
	default:
	}
	// The schema has worked out where the codec knows a tagged variable.
	at.open = at.open || t.TypeVar && t.Open
	at.raw = at.raw || at.open || t.TypeVar && c.view == javaclass.Kryo
	if advice, ok := c.compare(t, java, at); !ok {
		c.report(at.where, "Java has %s, but %s has %s%s", javaclass.Printable(java.String()), at.field, describe(t), advice)
	}
}

// compare reports whether the types agree, apart from what lies inside them.
func (c *checker) compare(t *schema.Type, java *classfile.Type, at site) (advice string, ok bool) {
	scalar := javaclass.Scalar(java.Name)
	switch {
	case java.Kind == classfile.KindPrimitive:
		scalar = javaclass.Scalar(schema.Primitives[java.Name].Class())
		return "; use " + scalar.Go.String(), t.Kind == scalar.Kind && t.Primitive
	case c.needsInterface(t, java, at):
		return "; its @JsonTypeInfo needs a Go interface with a method, and WithClasses", false
	case t.Kind == schema.Interface:
		return "; use a concrete type", at.open || c.view == javaclass.Serial || !c.loader.IsFinal(java)
	case java.Kind == classfile.KindArray:
		return c.array(t, java, at)
	case scalar != nil:
		return c.scalar(t, scalar, at)
	case schema.IsOpen(java.Name):
		c.undeclared(t, at)
		at.open = true
		return c.openness(t, at)
	case javaclass.CollectionOf(java.Name).Kind != 0:
		return c.collection(t, java, at)
	}
	class, err := c.loader.Load(java.Name)
	switch {
	case err != nil:
		c.report(at.where, "%v", err)
	case t.Class == java.Name && class.IsAbstract():
		return "; no object has that abstract class, so use an interface and WithClasses", false
	case t.Class == java.Name, t.Kind == schema.Object && t.Class == "":
		c.class(t, java, at)
		return c.openness(t, at)
	case !c.isSubclass(t.Class, java.Name):
		return "", false
	default:
		c.undeclared(t, at)
		at.open = true
		return c.openness(t, at)
	}
	return "", true
}

// openness matters where it decides whether the codec writes the class.
func (c *checker) openness(t *schema.Type, at site) (advice string, ok bool) {
	if at.open {
		advice = "; the codec writes its class here, so it needs the tag option object or typevar, or wildcard on what holds it"
	} else {
		advice = "; it must not have the tag option object"
	}
	return advice, !t.Primitive && (t.Open == at.open || !t.Final || c.view == javaclass.Serial)
}

func (c *checker) scalar(t, want *schema.Type, at site) (advice string, ok bool) {
	switch {
	case t.Class != want.Class && (t.Kind != schema.Date || want.Class != schema.Date.Class()):
		if want.IsTime() && want.Class != schema.Date.Class() {
			return "; use time.Time with the tag option " + schema.TimeOption(want.Class), false
		}
		pointer := want.Kind <= schema.Double && at.unboxed || want.Kind == schema.BigInteger
		return "; use " + choose(pointer, "*", "") + want.Go.String(), false
	case t.Primitive:
		return "; use *" + want.Go.String(), !at.unboxed && !at.open
	case t.IsTime() && c.view == javaclass.Jackson && (t.Layout != at.layout || zoneName(t) != at.zone):
		return fmt.Sprintf("; @JsonFormat gives the layout %q and the zone %q, but the tag has %q and %q", at.layout, at.zone, t.Layout, zoneName(t)), false
	}
	return c.openness(t, at)
}

func zoneName(t *schema.Type) string {
	if t.Zone == nil {
		return ""
	}
	return t.Zone.String()
}

func (c *checker) array(t *schema.Type, java *classfile.Type, at site) (advice string, ok bool) {
	switch {
	case java.ClassName() == schema.Bytes.Class():
		if t.Kind != schema.Bytes {
			return "; use []byte", false
		}
	case t.Kind != schema.Array:
		return "; use a slice with the tag option array", false
	default:
		inside := at
		inside.open, inside.raw, inside.unboxed = false, at.raw || c.view == javaclass.Kryo, true
		c.match(t.Elem, java.Elem, inside)
		component := java.Elem
		for component.Kind == classfile.KindArray {
			component = component.Elem
		}
		if component.Kind != classfile.KindVariable && t.Elem.Kind == schema.Interface && t.Class != java.ClassName() {
			return "; it needs the tag option elem.declared=" + javaclass.Printable(java.Elem.ClassName()), false
		}
	}
	return c.openness(t, at)
}

func (c *checker) collection(t *schema.Type, java *classfile.Type, at site) (advice string, ok bool) {
	want := javaclass.CollectionOf(java.Name)
	if t.Struct != nil && t.Struct.Extends != nil || t.Base != "" && !javaclass.InJDK(t.Class) {
		c.undeclared(t, at)
		return "", c.isSubclass(t.Class, java.Name) || schema.Collections[t.Base].Is(java.Name) ||
			t.Struct != nil && schema.Collections[t.Struct.Extends.Type.Class].Is(java.Name)
	}
	if t.Kind != want.Kind {
		return "; use " + choose(want.Kind == schema.Map, "a map", "a slice without the tag option array"), false
	}
	c.contents(t, java, at)
	if !schema.Collections[t.Class].Is(java.Name) {
		return choose(want.Option == "", "; drop the tag option that picks its class", "; it needs the tag option "+want.Option), false
	}
	return "", true
}

func (c *checker) contents(t *schema.Type, java *classfile.Type, at site) {
	key, elem := javaclass.Contents(java)
	at.open, at.raw, at.unboxed = at.raw, false, false
	c.match(t.Elem, elem, at)
	if key != nil {
		at.layout, at.zone = "", ""
		c.match(t.Key, key, at)
	}
}

func (c *checker) isSubclass(name, super string) bool {
	class, err := c.loader.Load(name)
	return err == nil && class.Is(super)
}

// describe returns a Go type with the Java type that it stands for.
func describe(t *schema.Type) string {
	goType := choose(t.Pointer, "*", "") + t.Go.String()
	java, err := classfile.ForName(t.Class)
	if t.Class == "" || err != nil {
		return goType
	}
	if t.Primitive {
		return goType + ", which stands for " + t.Kind.Primitive()
	}
	return goType + ", which stands for " + choose(javaclass.InJDK(t.Class) || t.Class[0] == '[', java.String(), t.Class)
}
