package databind

import (
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// plain decodes a payload by its shape, with any typing.
func (s Syntax) plain(payload []byte) (value any, class string, err error) {
	d, err := s.open(payload)
	if err != nil {
		return nil, "", err
	}
	if value, class = d.plain(d.root); d.root.Kind == Binary {
		class = schema.Bytes.Class()
	}
	return value, class, nil
}

// plain takes the class's name out of a value. Only an object keeps it.
func (d *document) plain(n Node) (value any, class string) {
	class, body, wrapped := d.unwrap(n)
	if !wrapped || !classLike.MatchString(class) {
		class, body, _ = d.cutClassProperty(n)
	}
	switch value = d.shapeless(body, d.plainValue); v := value.(type) {
	case map[string]any:
		if class != "" && !strings.HasPrefix(class, "java.") {
			v[plain.ClassKey] = class
		}
	case string: // as @JsonFormat(shape = STRING) writes a number
		if t := schema.Natural(class); t != nil && (t.Kind == schema.Decimal || t.Kind == schema.BigInteger) {
			value = plain.Number(v)
		}
	case int64:
		if t := schema.Natural(class); t != nil && t.Kind == schema.Date {
			value = plain.Time(t.Kind, time.UnixMilli(v).UTC())
		}
	}
	return value, class
}

func (d *document) plainValue(n Node) any {
	value, _ := d.plain(n)
	return value
}

// shapeless returns the plain value of a node, with what inner makes of those inside it.
func (d *document) shapeless(n Node, inner func(Node) any) any {
	switch n.Kind {
	case Bool:
		return n.Int != 0
	case Int:
		return n.Int
	case Float:
		return plain.Float(n.Float(), 32)
	case Double:
		return plain.Float(n.Float(), 64)
	case Number:
		return plain.Number(n.Text)
	case String:
		return n.Text
	case Binary:
		return plain.Bytes([]byte(n.Text))
	case Array:
		elements := make([]any, n.Int)
		for i, item := range d.all(n) {
			elements[i] = inner(item)
		}
		return elements
	case Object:
		properties, items := make(map[string]any, n.Int/2), d.items(n)
		for range n.properties() {
			name := items.name().Text
			properties[name] = inner(items.next())
		}
		return properties
	default:
		return nil
	}
}
