package structcheck

import (
	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
)

// site is where a Java type is declared, and what the codec knows there.
type site struct {
	where string // the Java field
	field string // the Go field

	args         map[string]argument // of the class that declares the field
	open         bool                // the codec takes the type for Object
	raw          bool                // it ignores the type's arguments
	unboxed      bool                // a primitive could stand here
	layout, zone string
}

// argument is what a type variable stands for.
type argument struct {
	java    *classfile.Type // has no variables
	unknown bool            // to the codec
}

// scopes returns the site of the fields of a class, and of each superclass's.
func (c *checker) scopes(class *javaclass.Class, java *classfile.Type, at site) map[*javaclass.Class]site {
	scopes := make(map[*javaclass.Class]site)
	erased := class.IsRecord() && c.view == javaclass.Kryo
	at = site{raw: at.raw || erased, args: at.args}
	for level := range class.Chain() {
		args := make(map[string]argument)
		for i, param := range level.Params {
			if len(java.Args) != len(level.Params) {
				args[param.Name] = argument{classfile.Object, true}
				continue
			}
			arg := java.Args[i]
			unknown := at.raw || arg.Kind == classfile.KindVariable && at.args[arg.Name].unknown
			args[param.Name] = argument{at.substitute(arg, 0), unknown}
		}
		scopes[level] = site{args: args, raw: erased}
		java, at = level.Super, site{args: args}
	}
	return scopes
}

// substitute replaces the variables in a type. What lies too deep becomes Object.
func (s site) substitute(java *classfile.Type, depth int) *classfile.Type {
	const maxDepth = 8
	if java.Kind == classfile.KindVariable {
		java, s.args = s.args[java.Name].java, nil
	}
	if java == nil || depth > maxDepth {
		return classfile.Object
	}
	return java.WithParts(func(part *classfile.Type) *classfile.Type { return s.substitute(part, depth+1) })
}

// qualified tells types apart that differ only in their packages.
func qualified(java *classfile.Type) string {
	return java.Spell(func(t *classfile.Type) string { return t.Name })
}
