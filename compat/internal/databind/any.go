package databind

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// classLike tells a wrapper's class from the first of two ordinary strings.
var classLike = regexp.MustCompile(`^(\[+[ZBCSIJFD]|(\[+L)?([\w$]+\.)+[A-Z][\w$]*;?)$`)

// polymorphic decodes into an interface. An empty one takes anything: a class
// that it has no type for is read by its shape.
func (d *decoder) polymorphic(t *schema.Type, n Node, v reflect.Value) error {
	class, body := d.classOf(t, n)
	if !t.IsAny() && class == "" {
		return d.typingError(t, n)
	}
	if !t.IsAny() || d.schema.Knows(class) {
		bound, err := d.schema.Bind(t, class)
		if err != nil {
			return err
		}
		return d.fill(t, bound, body, v)
	}
	if body.Kind == Null {
		return unexpected(t, body)
	}
	if err := d.fill(t, schema.Natural(classByShape(body)), body, v); err != nil {
		return err
	}
	// The map keeps the name of an object's class, but not that of a Map's.
	if properties, ok := reflect.TypeAssert[map[string]any](v); ok && class != "" && !strings.HasPrefix(class, "java.util.") && !strings.HasPrefix(class, "kotlin.collections.") {
		if !d.trial {
			class = remember(&origin{mapper: d.Mapper, doc: d.document, schema: d.schema, node: n, class: class})
		}
		properties[classProperty] = class
	}
	return nil
}

// classOf finds a class name in either style. It is empty if there is none.
func (d *decoder) classOf(t *schema.Type, n Node) (class string, body Node) {
	if d.Typing == objectmapper.Absent {
		return "", n
	}
	class, body, wrapped := d.unwrap(n)
	switch {
	case t.IsAny() && wrapped && !d.schema.Knows(class) && !classLike.MatchString(class):
		return "", n
	case t.IsAny() && wrapped, wrapped && (d.Typing.Wraps() || body.Kind != Object):
		return class, body
	case t.IsAny() || !d.Typing.Wraps():
		class, body, _ = d.cutClassProperty(n)
		return class, body
	}
	return "", n
}

// classByShape returns the class that Jackson picks for a value that names none.
func classByShape(n Node) string {
	switch n.Kind {
	case Bool:
		return schema.Boolean.Class()
	case String:
		return schema.String.Class()
	case Binary:
		return schema.Bytes.Class()
	case Array:
		return "java.util.ArrayList"
	case Object:
		return "java.util.HashMap"
	default:
		return classOfNumber(n)
	}
}

func classOfNumber(n Node) string {
	if n.Kind == Float || n.Kind == Double || strings.ContainsAny(n.Text, ".eE") {
		return schema.Double.Class()
	}
	i, err := n.Int, error(nil)
	if n.Kind != Int {
		i, err = strconv.ParseInt(n.Text, 10, 64)
	}
	switch {
	case err != nil:
		return schema.Decimal.Class()
	case i < math.MinInt32 || i > math.MaxInt32:
		return schema.Long.Class()
	default:
		return schema.Int.Class()
	}
}
