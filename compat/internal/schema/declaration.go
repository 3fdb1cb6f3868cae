package schema

import (
	"fmt"
	"regexp"
	"strings"
)

// Primitives has the kind of each of Java's primitive types.
var Primitives = map[string]Kind{
	"boolean": Boolean, "byte": Byte, "short": Short, "char": Char, "int": Int, "long": Long, "float": Float, "double": Double,
}

// openTypes are the JDK's supertypes of several classes that the codecs carry.
var openTypes = map[string]bool{
	objectClass: true, "java.io.Serializable": true, "java.lang.Comparable": true, "java.lang.Cloneable": true,
	"java.lang.Number": true, "java.lang.CharSequence": true, "java.lang.Enum": true, "java.lang.Record": true,
	"java.lang.Iterable": true, "java.util.Comparator": true, "java.time.temporal.Temporal": true, "java.time.temporal.TemporalAccessor": true,
}

// IsOpen reports whether a class is Object, or another of the JDK's that says
// as little about its objects.
func IsOpen(class string) bool { return openTypes[class] }

// jdkBySimpleName has the JDK's classes that a declaration can name with no package.
var jdkBySimpleName = func() map[string]string {
	classes := map[string]string{simpleName(sqlTimestamp): sqlTimestamp}
	for _, scalar := range scalars[Boolean:] {
		classes[simpleName(scalar.class)] = scalar.class
	}
	for class := range openTypes {
		classes[simpleName(class)] = class
	}
	for class := range Declarable {
		classes[simpleName(class)] = class
	}
	return classes
}()

// IsJDKName reports whether JavaFields takes a name with no package for a class of the JDK.
func IsJDKName(name string) bool { return jdkBySimpleName[name] != "" }

func simpleName(class string) string { return class[strings.LastIndexAny(class, ".$")+1:] }

// declaration is one entry of JavaFields, such as "List<Item> items".
type declaration struct {
	text string
	name string
	java *javaType
}

// javaType is a type as Java's source spells it.
type javaType struct {
	name  string // empty for an array
	args  []*javaType
	elem  *javaType // of an array
	bound string    // "extends" or "super", if this is a wildcard's bound

	inGeneric bool // a generic Go struct declares it
}

var javaObject = &javaType{name: "Object"}

// jdkClass returns the class of the JDK that the name stands for, or "".
func (j *javaType) jdkClass() string {
	if strings.HasPrefix(j.name, "java.") {
		return j.name
	}
	return jdkBySimpleName[j.name]
}

// names reports whether the name, which may lack its package, is that of a class.
func (j *javaType) names(class string) bool {
	dots := strings.NewReplacer("$", ".")
	return j.name != "" && strings.HasSuffix("."+dots.Replace(class), "."+dots.Replace(j.name))
}

// String leaves out packages, so all spellings of a type give the same text.
func (j *javaType) String() string {
	text := simpleName(j.name)
	if j.elem != nil {
		text = j.elem.String() + "[]"
	}
	if len(j.args) > 0 {
		args := make([]string, len(j.args))
		for i, arg := range j.args {
			args[i] = arg.String()
		}
		text += "<" + strings.Join(args, ", ") + ">"
	}
	if j.bound != "" {
		return "? " + j.bound + " " + text
	}
	return text
}

var (
	typeName = regexp.MustCompile(`^[\pL_$][\pL\pN_$.]*`)
	modifier = regexp.MustCompile(`^\s*(@|(public|protected|private|static|final|transient|volatile|val|var)\s)`)
)

func parseDeclaration(text string, generic bool) (declaration, error) {
	p := typeParser{text, generic}
	java := p.javaType(0)
	name := strings.TrimSpace(p.rest)
	if java == nil || name == "" || modifier.MatchString(text) || strings.ContainsAny(name, ";=,[<>") {
		return declaration{}, fmt.Errorf("%.200q is not a type and a name, like \"List<Item> items\", with no modifier or semicolon", text)
	}
	return declaration{text, name, java}, nil
}

type typeParser struct {
	rest    string
	generic bool
}

func (p *typeParser) skip(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

// javaType returns nil if no type is next.
func (p *typeParser) javaType(depth int) *javaType {
	p.skip("")
	j := &javaType{name: typeName.FindString(p.rest), inGeneric: p.generic}
	if j.name == "" || depth > MaxDepth {
		return nil
	}
	p.skip(j.name)
	for more := p.skip("<"); more; more = !p.skip(">") {
		if len(j.args) > 0 && !p.skip(",") {
			return nil
		}
		arg := p.argument(depth + 1)
		if arg == nil {
			return nil
		}
		j.args = append(j.args, arg)
	}
	for p.skip("[]") {
		j = &javaType{elem: j}
	}
	return j
}

func (p *typeParser) argument(depth int) *javaType {
	if !p.skip("?") {
		return p.javaType(depth)
	}
	for _, bound := range []string{"extends", "super"} {
		if p.skip(bound + " ") {
			j := p.javaType(depth)
			if j != nil {
				j.bound = bound
			}
			return j
		}
	}
	return &javaType{name: javaObject.name, bound: "extends"}
}
