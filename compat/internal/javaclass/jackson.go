package javaclass

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
)

// jackson finds one of the annotations of Jackson 2 or 3 by its simple name.
func jackson(annotations classfile.Annotations, name string) *classfile.Annotation {
	return cmp.Or(
		annotations.Find("com.fasterxml.jackson.annotation."+name),
		annotations.Find("com.fasterxml.jackson.databind.annotation."+name),
		annotations.Find("tools.jackson.databind.annotation."+name),
	)
}

// enabled is for the annotations that a false value turns off.
func enabled(annotations classfile.Annotations, name string) bool {
	a := jackson(annotations, name)
	return a != nil && a.Bool("value", true) && a.Bool("enabled", true)
}

// JacksonObstacle is KryoObstacle for Jackson, in JSON and MessagePack. A
// property may have an obstacle of its own.
func (c *Class) JacksonObstacle() string {
	annotations := c.inherited
	shape := jackson(annotations, "JsonFormat").Text("shape")
	_, unnamed := c.TypeName()
	switch _, named := namingStrategy(jackson(annotations, "JsonNaming")); {
	case unnamed != "":
		return unnamed
	case jackson(annotations, "JsonIdentityInfo") != nil:
		return "@JsonIdentityInfo gives its objects ids"
	case serializer(annotations) != "":
		return "it has a serializer of its own, by @JsonSerialize"
	case c.IsEnum():
		_, obstacle := c.JSONValues()
		return obstacle
	case !named:
		return "its @JsonNaming is not one of Jackson's own"
	case shape == "ARRAY" || shape == "OBJECT" && c.CollectionKind() != 0:
		return "@JsonFormat gives it another shape"
	case c.jsonValue() != nil:
		return "@JsonValue has another value written in its place"
	case !slices.Contains([]string{"", "DEFAULT", "ANY"}, jackson(annotations, "JsonAutoDetect").Text("fieldVisibility")):
		return "@JsonAutoDetect hides its fields"
	case jackson(annotations, "JsonInclude").Text("value") == "NON_DEFAULT" && c.hasInitialValues():
		return "@JsonInclude(NON_DEFAULT) leaves out initial values that only Java knows"
	}
	return ""
}

// hasInitialValues reports whether a new object may have a field that is not zero.
func (c *Class) hasInitialValues() bool {
	const onlyCallsSuper = 5 // bytes
	for level := range c.Chain() {
		if constructor := level.Method("<init>", "()V"); constructor != nil && constructor.CodeSize > onlyCallsSuper {
			return true
		}
	}
	return false
}

// serializer returns the class that @JsonSerialize has do the writing, or "".
func serializer(annotations classfile.Annotations) string {
	a := jackson(annotations, "JsonSerialize")
	return cmp.Or(a.Text("using"), a.Text("contentUsing"), a.Text("keyUsing"), a.Text("converter"), a.Text("contentConverter"))
}

// jsonValue returns the field or the method with @JsonValue, or nil.
func (c *Class) jsonValue() *classfile.Member {
	for _, ancestor := range c.ancestors {
		for _, m := range slices.Concat(ancestor.Fields, ancestor.Methods) {
			if enabled(m.Annotations, "JsonValue") {
				return &m
			}
		}
	}
	return nil
}

// textNumbers are the types that Go reads from a string too, since ids and money are often written so.
var textNumbers = []string{"long", "java.lang.Long", "java.math.BigDecimal", "java.math.BigInteger"}

// isWrittenAsString reports whether an annotation turns a number or a time into a string.
func isWrittenAsString(annotations classfile.Annotations, t *classfile.Type) bool {
	format := jackson(annotations, "JsonFormat")
	if scalar := Scalar(t.Name); scalar != nil && scalar.IsTime() {
		return format.Text("shape") == "STRING" && format.Text("pattern") == ""
	}
	return slices.Contains(textNumbers, t.Name) && (format.Text("shape") == "STRING" || strings.HasSuffix(serializer(annotations), ".std.ToStringSerializer"))
}

// propertyObstacle returns why a property is not written as its type says, or "".
func propertyObstacle(annotations classfile.Annotations, t *classfile.Type) string {
	for _, name := range []string{"JsonUnwrapped", "JsonAnyGetter", "JsonRawValue", "JsonTypeInfo", "JsonIdentityInfo"} {
		if enabled(annotations, name) {
			return "has @" + name
		}
	}
	readsText := slices.Contains(textNumbers, t.Name) || t.Name == "java.lang.String"
	isNumber := t.Kind == classfile.KindPrimitive || strings.HasPrefix(t.Name, "java.lang.")
	using, shape := serializer(annotations), jackson(annotations, "JsonFormat").Text("shape")
	switch {
	case strings.HasSuffix(using, ".std.ToStringSerializer") && readsText:
	case strings.Contains(using, ".datatype.jsr310.ser."), strings.Contains(using, ".databind.ext.javatime.ser."):
	case using != "":
		return "has a serializer of its own, by @JsonSerialize"
	}
	switch {
	case shape == "STRING" && isNumber && !readsText, shape == "ARRAY" && !InJDK(t.Name),
		strings.HasPrefix(shape, "NUMBER") && (isBoolean(t) || !InJDK(t.Name) && !isNumber):
		return "has another shape, by @JsonFormat"
	case changesUnit(jackson(annotations, "JsonFormat"), innermost(t)):
		return "counts time in another unit, by @JsonFormat"
	}
	return ""
}

// changesUnit reports whether a type of java.time is written as a number of
// something other than seconds, which nothing in the payload would show.
func changesUnit(format *classfile.Annotation, t *classfile.Type) bool {
	switch t.Name {
	case "java.time.LocalDate":
		return format.Text("shape") == "NUMBER_INT"
	case "java.time.Duration", "java.time.Instant", "java.time.OffsetDateTime", "java.time.ZonedDateTime", "java.time.LocalDateTime", "java.time.LocalTime":
		return format.Text("shape") == "NUMBER_INT" || format.Text("pattern") != "" && t.Name == "java.time.Duration" ||
			slices.ContainsFunc(format.Texts("without"), func(feature string) bool { return strings.HasSuffix(feature, "_AS_NANOSECONDS") })
	}
	return false
}
