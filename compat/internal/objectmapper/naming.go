package objectmapper

import (
	"strings"
	"unicode"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// Naming is one of Jackson's PropertyNamingStrategies.
type Naming int

// The strategies, each with its name for orderId.
const (
	CamelCase      Naming = iota // orderId
	SnakeCase                    // order_id
	UpperSnakeCase               // ORDER_ID
	UpperCamelCase               // OrderId
	LowerCase                    // orderid
	KebabCase                    // order-id
	LowerDotCase                 // order.id
)

// Namings lists the strategies.
var Namings = [...]Naming{CamelCase, SnakeCase, UpperSnakeCase, UpperCamelCase, LowerCase, KebabCase, LowerDotCase}

// String returns the name of the constant.
func (n Naming) String() string {
	return [...]string{"CamelCase", "SnakeCase", "UpperSnakeCase", "UpperCamelCase", "LowerCase", "KebabCase", "LowerDotCase"}[n]
}

// Apply returns the strategy's name for a field.
func (n Naming) Apply(name string) string {
	switch n {
	case SnakeCase:
		return snakeCase(name)
	case UpperSnakeCase:
		return strings.ToUpper(snakeCase(name))
	case UpperCamelCase:
		return javatext.Capitalize(name)
	case LowerCase:
		return strings.ToLower(name)
	case KebabCase:
		return separated(name, '-')
	case LowerDotCase:
		return separated(name, '.')
	default:
		return name
	}
}

// ApplyToConstant is Apply for @EnumNaming, which first joins the words of
// IN_TRANSIT into inTransit.
func (n Naming) ApplyToConstant(name string) string {
	var camel strings.Builder
	for i, word := range strings.Split(strings.ToLower(name), "_") {
		if i > 0 {
			word = javatext.Capitalize(word)
		}
		camel.WriteString(word)
	}
	if !strings.Contains(name, "_") || camel.Len() > 0 {
		name = camel.String()
	}
	return n.Apply(name)
}

// snakeCase takes a run of capitals, and the letters after it, for one word:
// myURLPath is my_urlpath.
func snakeCase(name string) string {
	var out []rune
	afterCapital := false
	for _, r := range strings.TrimPrefix(name, "_") {
		if unicode.IsUpper(r) && !afterCapital && len(out) > 0 && out[len(out)-1] != '_' {
			out = append(out, '_')
		}
		out, afterCapital = append(out, unicode.ToLower(r)), unicode.IsUpper(r)
	}
	if len(out) == 0 {
		return name
	}
	return string(out)
}

// separated starts a word at the last capital of a run too: myURLPath is my-url-path.
func separated(name string, separator rune) string {
	in := []rune(name)
	capital := func(i int) bool { return unicode.ToLower(in[i]) != in[i] }
	var out []rune
	for i, r := range in {
		if i > 0 && capital(i) && (!capital(i-1) || i+1 < len(in) && !capital(i+1)) {
			out = append(out, separator)
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}
