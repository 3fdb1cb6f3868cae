package classfile

import "strings"

// Kind is the sort of a Type.
type Kind uint8

// The kinds, with the fields that they use.
const (
	KindClass     Kind = iota // Name and Args
	KindPrimitive             // Name, such as "int"
	KindArray                 // Elem
	KindVariable              // Name
	KindExtends               // Elem: "? extends Elem", and "?" with Object
	KindSuper                 // Elem: "? super Elem"
)

// Type is a Java type as a declaration gives it.
type Type struct {
	Kind Kind
	Name string
	Args []*Type
	Elem *Type
}

// Object is java.lang.Object.
var Object = Named("java.lang.Object")

// Named returns the type of a class with no type arguments.
func Named(class string) *Type { return &Type{Name: class} }

// ForName returns the type for a name as Class.getName gives it, an array's included.
func ForName(name string) (*Type, error) {
	if !strings.HasPrefix(name, "[") {
		return Named(name), nil
	}
	var in input
	t := in.fieldType(strings.ReplaceAll(name, ".", "/"))
	return t, in.err
}

// Result returns the erased type that a method returns, or nil if it has
// parameters or no result.
func (m *Member) Result() *Type {
	descriptor, ok := strings.CutPrefix(m.Descriptor, "()")
	var in input
	if t := in.fieldType(descriptor); ok && in.err == nil {
		return t
	}
	return nil
}

// Is reports whether t is the given class, with any type arguments.
func (t *Type) Is(class string) bool { return t.Kind == KindClass && t.Name == class }

// ClassName returns what Class.getName gives for a class or an array of one.
func (t *Type) ClassName() string {
	switch {
	case t.Kind != KindArray:
		return t.Name
	case t.Elem.Kind == KindArray:
		return "[" + t.Elem.ClassName()
	}
	for code, name := range primitives {
		if t.Elem.Kind == KindPrimitive && t.Elem.Name == name {
			return "[" + string(code)
		}
	}
	return "[L" + t.Elem.Name + ";"
}

// String returns the type as Java's source has it, without packages.
func (t *Type) String() string {
	return t.Spell(func(t *Type) string {
		return strings.ReplaceAll(t.Name[strings.LastIndexByte(t.Name, '.')+1:], "$", ".")
	})
}

// Spell is String with other names for the classes, primitives and variables.
func (t *Type) Spell(name func(*Type) string) string {
	switch {
	case t.Kind == KindArray:
		return t.Elem.Spell(name) + "[]"
	case t.Kind == KindSuper:
		return "? super " + t.Elem.Spell(name)
	case t.Kind == KindExtends && t.Elem.Is(Object.Name):
		return "?"
	case t.Kind == KindExtends:
		return "? extends " + t.Elem.Spell(name)
	case len(t.Args) == 0:
		return name(t)
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = arg.Spell(name)
	}
	return name(t) + "<" + strings.Join(args, ", ") + ">"
}

// WithParts returns a copy in which change has replaced the element and each argument.
func (t *Type) WithParts(change func(*Type) *Type) *Type {
	changed := &Type{Kind: t.Kind, Name: t.Name}
	if t.Elem != nil {
		changed.Elem = change(t.Elem)
	}
	for _, arg := range t.Args {
		changed.Args = append(changed.Args, change(arg))
	}
	return changed
}

// erasesTo guards against an obfuscator that renames classes and leaves their
// signatures as they were.
func (t *Type) erasesTo(erased *Type) bool {
	switch t.Kind {
	case KindVariable:
		return erased.Kind != KindPrimitive
	case KindArray:
		return erased.Kind == KindArray && t.Elem.erasesTo(erased.Elem)
	default:
		return t.Kind == erased.Kind && t.Name == erased.Name
	}
}
