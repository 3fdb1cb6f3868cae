package javaclass

import (
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Declarations returns the class's own fields as JavaFields lists them.
func (c *Class) Declarations() []string {
	declarations := make([]string, len(c.State))
	for i, f := range c.State {
		declarations[i] = spell(f.Type) + " " + f.Name
	}
	return declarations
}

// spell is Type.String, with the package of a class that would pass for the JDK's.
func spell(t *classfile.Type) string {
	switch {
	case t.Kind == classfile.KindArray:
		return spell(t.Elem) + "[]"
	case t.Kind == classfile.KindSuper:
		return "? super " + spell(t.Elem)
	case t.Kind == classfile.KindExtends && !t.Elem.Is(classfile.Object.Name):
		return "? extends " + spell(t.Elem)
	case t.Kind != classfile.KindClass:
		return t.String()
	}
	name := classfile.Named(t.Name).String()
	if !InJDK(t.Name) && schema.IsJDKName(name) {
		name = t.Name
	}
	if len(t.Args) == 0 {
		return name
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = spell(arg)
	}
	return name + "<" + strings.Join(args, ", ") + ">"
}

// Fingerprint returns what Schema.Fingerprints has first for the class's Go type.
// It is empty for a collection, since Kryo writes none of its fields.
func (c *Class) Fingerprint() (string, error) {
	if c.IsEnum() {
		constants := make([]schema.Constant, len(c.Constants))
		for i, constant := range c.Constants {
			constants[i] = schema.Constant{Name: constant.Name, Class: constant.Class}
		}
		return schema.EnumFingerprints(c.Name, constants)[0], nil
	}
	if c.CollectionKind() != 0 {
		return "", nil
	}
	var declarations []string
	for level := range c.Chain() {
		declarations = append(declarations, level.Declarations()...)
	}
	return schema.Fingerprint(c.IsFinal(), declarations)
}
