package javaclass

import (
	"strings"
	"unicode"

	"github.com/rdelay/rdelay/compat/internal/classfile"
)

// namingStrategy returns what @JsonNaming does to a name, if that is known.
func namingStrategy(annotations classfile.Annotations) (rename func(string) string, known bool) {
	class := jackson(annotations, "JsonNaming").Text("value")
	outer, strategy, _ := strings.Cut(class, "$")
	if class != "" && !strings.Contains(outer, ".jackson.databind.PropertyNamingStrateg") {
		return strings.Clone, false
	}
	switch strategy {
	case "", "LowerCamelCaseStrategy":
		return strings.Clone, true
	case "SnakeCaseStrategy":
		return snakeCase, true
	case "UpperSnakeCaseStrategy":
		return func(name string) string { return strings.ToUpper(snakeCase(name)) }, true
	case "UpperCamelCaseStrategy":
		return upperFirst, true
	case "LowerCaseStrategy":
		return strings.ToLower, true
	case "KebabCaseStrategy":
		return func(name string) string { return separated(name, '-') }, true
	case "LowerDotCaseStrategy":
		return func(name string) string { return separated(name, '.') }, true
	}
	return strings.Clone, false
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

func upperFirst(name string) string {
	for _, first := range name {
		return string(unicode.ToUpper(first)) + strings.TrimPrefix(name, string(first))
	}
	return name
}

// lowerLeading lowers all the capitals at the start, as Jackson 2 does: URLPath is urlpath.
func lowerLeading(name string) string {
	rest := strings.TrimLeftFunc(name, unicode.IsUpper)
	return strings.ToLower(strings.TrimSuffix(name, rest)) + rest
}
