package javaclass

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
)

// JSONValues returns the JSON text of each constant of an enum, or nil if
// Jackson writes their names. The obstacle says why the texts are not known.
func (c *Class) JSONValues() (values []string, obstacle string) {
	accessor, shape := c.jsonValue(), jackson(c.inherited, "JsonFormat").Text("shape")
	if shape == "OBJECT" {
		return nil, "@JsonFormat has its constants written as objects"
	}
	source := c.valueField(accessor)
	seen, renamed := make(map[string]bool), false
	for ordinal, constant := range c.Constants {
		var value any = cmp.Or(jackson(constant.Annotations, "JsonProperty").Text("value"), constant.Name)
		if accessor != nil {
			value = constant.Values[source]
		} else if strings.HasPrefix(shape, "NUMBER") {
			value = int64(ordinal)
		}
		var text string
		switch value := value.(type) {
		case int64:
			text = strconv.FormatInt(value, 10)
		case string:
			quoted, _ := json.Marshal(value) // a string cannot fail
			text = string(quoted)
		default:
			return nil, "its @JsonValue is not a string or an integer that each constant is given as a literal"
		}
		if seen[text] {
			return nil, "Jackson writes two of its constants as " + Printable(text)
		}
		seen[text], renamed = true, renamed || value != constant.Name
		values = append(values, text)
	}
	if !renamed {
		return nil, ""
	}
	return values, ""
}

// valueField returns the field behind @JsonValue if it is a string or an integer.
func (c *Class) valueField(accessor *classfile.Member) string {
	if accessor == nil {
		return ""
	}
	name := accessor.Name
	if accessor.Type == nil { // a method, perhaps an interface's
		name = ""
		for _, m := range c.Methods {
			if m.Name == accessor.Name {
				name = cmp.Or(m.Returns, name)
			}
		}
	}
	plain := []string{"byte", "short", "int", "long", "java.lang.Short", "java.lang.Integer", "java.lang.Long", "java.lang.String"}
	if f := c.Field(name); f != nil && slices.Contains(plain, f.Erased.Name) {
		return name
	}
	return ""
}
