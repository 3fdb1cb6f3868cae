package structgen

import (
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/javaclass"
)

func (p *printer) enumType(d *decl) {
	c := d.class
	if d.earlier { // its values are held in the current type
		p.printf("\n// %s is the Java enum %s, in an earlier version.\ntype %[1]s string\n\n", d.name, c.Name)
	} else {
		p.printf("\n// %s is the Java enum %s. The empty string is null.\ntype %[1]s string\n\n", d.name, c.Name)
	}
	if len(c.Constants) > 0 && !d.earlier {
		p.printf("// The constants of %s.\nconst (\n", d.name)
		for _, constant := range c.Constants {
			p.printf("%s %s = %q\n", p.names.claim(constantName(d.name, constant.Name)), d.name, constant.Name)
		}
		p.printf(")\n\n")
	}
	p.method(d, "JavaClass() string { return %q }", c.Name)
	p.markers(d)
	p.printf("\n")
	p.method(d, "JavaConstants() []string {\nreturn %s\n}", composite("[]string", quoted(listedConstants(c))))
	if values, _ := c.JSONValues(); values != nil {
		for i, value := range values {
			values[i] = literal(value)
		}
		p.printf("\n")
		p.method(d, "JavaJSONValues() []string {\nreturn %s\n}", composite("[]string", values))
	}
	p.toString(d)
	p.unsupported(d)
}

// listedConstants returns an enum's constants as JavaConstants has them.
func listedConstants(c *javaclass.Class) (constants []string) {
	body := 0
	for _, constant := range c.Constants {
		listed := constant.Name
		suffix, hasBody := strings.CutPrefix(constant.Class, c.Name+"$")
		switch number, err := strconv.Atoi(suffix); {
		case !hasBody:
		case err != nil: // Kotlin names the class after the constant
			listed += "{" + suffix + "}"
		case number == body+1:
			listed, body = listed+"{}", number
		default:
			listed, body = listed+"{"+suffix+"}", number
		}
		constants = append(constants, listed)
	}
	return constants
}
