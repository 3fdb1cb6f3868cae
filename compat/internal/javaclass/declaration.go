package javaclass

import (
	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Declarations returns the class's own fields as JavaFields lists them.
func (c *Class) Declarations() []string {
	declarations := make([]string, len(c.State))
	for i, f := range c.State {
		declarations[i] = f.Type.Spell(declaredName) + " " + f.Name
	}
	return declarations
}

// declaredName keeps the package of a class that would pass for the JDK's.
func declaredName(t *classfile.Type) string {
	name := classfile.Named(t.Name).String()
	if t.Kind == classfile.KindClass && !InJDK(t.Name) && schema.IsJDKName(name) {
		return t.Name
	}
	return name
}

// Fingerprint returns what Schema.Fingerprints has first for the class's Go type.
// It is empty for a collection, since Kryo writes none of its fields.
func (c *Class) Fingerprint() (string, error) {
	if c.IsEnum() {
		return schema.EnumFingerprints(c.Name, c.SchemaConstants())[0], nil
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

// SchemaConstants returns an enum's constants, which Jackson writes by their names.
func (c *Class) SchemaConstants() (constants []schema.Constant) {
	for _, constant := range c.Constants {
		constants = append(constants, schema.Constant{Name: constant.Name, Class: constant.Class, JSON: constant.Name})
	}
	return constants
}
