package javaclass

import (
	"cmp"
	"encoding/json"
	"fmt"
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
	if _, known := namingStrategy(jackson(c.inherited, "EnumNaming")); !known {
		return nil, "its @EnumNaming is not one of Jackson's own"
	}
	seen, renamed := make(map[string]bool), false
	for ordinal, constant := range c.Constants {
		var value any = c.renamed(constant, constant.Name)
		if accessor != nil {
			value = c.valueOf(constant, accessor, 0)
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
			return nil, "its @JsonValue is not a string or an integer that is made from the literals of each constant"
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

// renamed applies @JsonProperty and @EnumNaming to a constant's text.
func (c *Class) renamed(constant classfile.Constant, text string) string {
	if annotation := jackson(c.inherited, "EnumNaming"); annotation != nil {
		naming, _ := namingStrategy(annotation)
		text = naming.ApplyToConstant(text)
	}
	return cmp.Or(jackson(constant.Annotations, "JsonProperty").Text("value"), text)
}

// ToStrings returns what a mapper that calls toString() writes for each constant of
// an enum, if that differs from JSONValues. The texts are nil if they are not known.
func (l *Loader) ToStrings(c *Class) (texts []string, differs bool) {
	const descriptor = "()Ljava/lang/String;"
	if c.jsonValue() != nil || strings.HasPrefix(jackson(c.inherited, "JsonFormat").Text("shape"), "NUMBER") ||
		c.inherited.Find("com.fasterxml.jackson.databind.annotation.EnumNaming") != nil { // only Jackson 3 renames what toString() gives
		return nil, false
	}
	for _, constant := range c.Constants {
		method := c.Method("toString", descriptor)
		if constant.Class != c.Name {
			body, err := l.Load(constant.Class)
			if err != nil {
				return nil, true
			}
			method = cmp.Or(body.Method("toString", descriptor), method)
		}
		text, known := constant.Name, true
		if method != nil {
			text, known = c.valueOf(constant, method, 0).(string)
		}
		if !known && jackson(constant.Annotations, "JsonProperty").Text("value") == "" {
			return nil, true
		}
		text = c.renamed(constant, text)
		texts, differs = append(texts, text), differs || text != c.renamed(constant, constant.Name)
	}
	return texts, differs
}

// valueOf returns the string or the int64 that a field or a method has for a
// constant, or nil if only running it would tell.
func (c *Class) valueOf(constant classfile.Constant, member *classfile.Member, depth int) any {
	const maxDepth = 2 // toString() may call a getter
	plain := []string{"byte", "short", "int", "long", "java.lang.Short", "java.lang.Integer", "java.lang.Long", "java.lang.String"}
	switch {
	case member == nil || depth > maxDepth:
		return nil
	case member.Type != nil && slices.Contains(plain, member.Erased.Name):
		return constant.Values[member.Name]
	case member.Returns != "":
		return c.valueOf(constant, c.Field(member.Returns), depth)
	case member.CodeSize == 0 && member.Type == nil: // an interface's
		return c.valueOf(constant, c.getter(member.Name), depth+1)
	case member.Text == nil:
		return nil
	}
	var text strings.Builder
	for _, part := range member.Text {
		var value any = part.Literal
		switch {
		case part.Method == "name":
			value = constant.Name
		case part.Method != "" && constant.Class != c.Name && member.Name == "toString": // the body may override it
			return nil
		case part.Method != "":
			value = c.valueOf(constant, c.getter(part.Method), depth+1)
		case part.Field != "":
			value = c.valueOf(constant, c.Field(part.Field), depth)
		}
		if value == nil || text.Len() > maxTextSize {
			return nil
		}
		piece := fmt.Sprint(value)
		if part.Convert != nil {
			piece = part.Convert(piece)
		}
		text.WriteString(piece)
	}
	return text.String()
}

const maxTextSize = 1000

// getter returns the enum's own method of that name that takes no arguments.
func (c *Class) getter(name string) *classfile.Member {
	for i, m := range c.Methods {
		if m.Name == name && m.Result() != nil && m.CodeSize > 0 && !m.Flags.Has(classfile.Synthetic) {
			return &c.Methods[i]
		}
	}
	return nil
}
