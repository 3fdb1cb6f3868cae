package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// matcher compares Go types with the Java types that are declared for them.
type matcher struct{ visited map[matchedUse]bool }

// matchedUse is a struct with the type arguments that a declaration gives it.
type matchedUse struct {
	inside *Struct
	use    *javaType
}

// scope says what the unknown names in a declaration can be.
type scope struct {
	// args are what the variables of the field's class stand for. JavaFields does
	// not say which is which. They are nil if unknown.
	args  []*javaType
	inArg bool // the declaration is one of those
}

// fields checks a struct, as it is in a field declared as use, or anywhere if that is nil.
func (m matcher) fields(t *Type, use *javaType) (err error) {
	s := t.Struct
	if m.visited[matchedUse{s, use}] {
		return nil
	}
	m.visited[matchedUse{s, use}] = true
	defer func() { m.visited[matchedUse{s, use}] = err == nil }()
	for i, f := range s.Declared {
		var at scope
		if use != nil && len(f.Index) == 1 { // a superclass has variables of its own
			if at.args = use.args; len(use.args) == 0 {
				at.args = []*javaType{javaObject}
			}
		}
		d := s.declarations[i]
		var located *fieldError
		switch err := m.match(f.Type, d.java, at); {
		case err == nil:
		case errors.As(err, &located) || at.args != nil && m.match(f.Type, d.java, scope{}) == nil:
			return err // the fault is further in, or in the type arguments
		default:
			return &fieldError{fmt.Errorf("JavaFields of %v has %q, but the field %s differs: %w", t.Go, d.text, s.goName(f), err)}
		}
	}
	return nil
}

// fieldError is a difference that names its field.
type fieldError struct{ error }

func (m matcher) match(t *Type, java *javaType, at scope) error {
	class, kind := java.jdkClass(), Primitives[java.name]
	natural, collection := Natural(class), Declarable[class]
	isOwn := t.Kind != Interface && java.names(t.Class)
	advice := ""
	switch {
	case kind != 0:
		if t.Kind == kind && t.Primitive {
			return nil
		}
		advice = "use " + scalars[kind].goType.String()
	case class == "" && !isOwn && java.elem == nil && (at.inArg && java.mayBeVariable() || !at.inArg && t.TypeVar && len(java.args) == 0):
		return m.variable(t, at)
	case t.Kind == Interface:
		if java.bound == "super" || natural == nil || !natural.Final {
			return nil
		}
		advice = "use " + natural.Go.String()
	case !isOwn && IsOpen(class):
		if !t.Primitive && (t.Open || !t.Final && (t.Elem == nil || t.TypeVar)) {
			return nil
		}
		advice = "add the tag option object"
	case java.elem != nil && java.elem.name == "byte":
		if t.Kind == Bytes {
			return m.openness(t, java, at)
		}
		advice = "use []byte"
	case java.elem != nil:
		if t.Kind == Array {
			return cmp.Or(m.match(t.Elem, java.elem, at), m.openness(t, java, at))
		}
		advice = "use a slice with the tag option array"
	case collection.Kind != 0 && (!isOwn || t.Class == class):
		return m.collection(t, java, collection, at)
	case isOwn && t.Primitive:
		advice = "use *" + t.Go.String()
	case isOwn && t.Kind == Object:
		return cmp.Or(m.openness(t, java, at), m.fields(t, java))
	case isOwn, t.Kind == Date && class == Date.Class():
		return m.openness(t, java, at)
	case natural != nil && natural.IsTime() && TimeOption(class) != "":
		advice = "use time.Time with the tag option " + TimeOption(class)
	case natural != nil && (natural.Kind <= Double || natural.Kind == BigInteger):
		advice = "use *" + natural.Go.String()
	case natural != nil:
		advice = "use " + natural.Go.String()
	case t.Kind >= Enum && t.Kind != Array && t.extends(java):
		if t.Open || !t.Final {
			return nil
		}
		advice = "add the tag option object"
	default:
		advice = "use the type for that class; a type variable needs the tag option typevar, and a supertype the option declared=CLASS"
	}
	return t.differs(java, advice)
}

// mayBeVariable is needed because JavaFields does not declare the variables. A Go
// struct with no type parameters can have them too, and there Java's custom decides.
func (j *javaType) mayBeVariable() bool { return j.inGeneric || j.name == strings.ToUpper(j.name) }

// variable accepts a type that suits any of the arguments.
func (m matcher) variable(t *Type, at scope) (err error) {
	for _, arg := range at.args {
		if err = m.match(t, arg, scope{inArg: true}); err == nil {
			return nil
		}
	}
	return err
}

// openness checks the tag options that decide whether Kryo writes a value's class.
func (m matcher) openness(t *Type, java *javaType, at scope) error {
	switch matters := t.Final || t.Elem != nil; {
	case at.inArg || !matters:
	case t.asObject && !t.TypeVar:
		return t.differs(java, "drop the tag option object")
	case t.TypeVar && java.bound == "":
		return t.differs(java, "drop the tag option typevar or wildcard")
	case !t.TypeVar && !t.Open && java.bound != "" && len(java.args) > 0:
		return t.differs(java, "add the tag option wildcard")
	}
	return nil
}

func (m matcher) collection(t *Type, java *javaType, want Collection, at scope) error {
	_, ofJDK := Collections[t.Class]
	class := t.Class
	if !ofJDK {
		class = t.Base
	}
	switch {
	case t.Kind != want.Kind && want.Kind == Map:
		return t.differs(java, "use a map")
	case t.Kind != want.Kind:
		return t.differs(java, "use a slice without the tag option array")
	case !Collections[class].Is(java.jdkClass()) && want.Option == "":
		return t.differs(java, "drop the tag option that picks its class")
	case !Collections[class].Is(java.jdkClass()):
		return t.differs(java, "use the tag option "+want.Option)
	case !ofJDK:
		return nil
	}
	contents := []*Type{t.Elem}
	if t.Kind == Map {
		contents = []*Type{t.Key, t.Elem}
	}
	for i, inner := range contents {
		arg := javaObject
		if len(java.args) == len(contents) {
			arg = java.args[i]
		}
		if err := m.match(inner, arg, at); err != nil {
			return err
		}
	}
	return m.openness(t, java, at)
}

// extends reports whether t says that the declared class is a supertype of its own.
func (t *Type) extends(java *javaType) bool {
	isDeclared := func(l Level) bool { return java.names(l.Class) }
	return t.asObject || java.names(t.Declared) || t.Struct != nil && slices.ContainsFunc(t.Struct.Chain, isDeclared)
}

func (t *Type) differs(java *javaType, advice string) error {
	meaning := simpleName(t.Class)
	if t.Primitive {
		meaning = t.Kind.Primitive()
	}
	if t.Kind == Interface || t.Kind == Array || t.Kind == Bytes {
		return fmt.Errorf("Go has %v where Java has %v; %s", t.declared(), java, advice) //nolint:staticcheck // a proper name
	}
	return fmt.Errorf("%v stands for %s, not %v; %s", t.declared(), meaning, java, advice)
}
