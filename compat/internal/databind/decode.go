package databind

import (
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

type decoder struct {
	*Mapper
	schema *schema.Schema
	depth  int
}

func (d *decoder) value(t *schema.Type, open bool, n Node, v reflect.Value) error {
	switch {
	case n.Kind == Null:
		v.SetZero() // an earlier property of the same name may have set it
		return nil
	case t.Kind == schema.Interface:
		return d.polymorphic(t, n, v)
	}
	n, err := d.stripClass(t, open, n)
	if err != nil {
		return err
	}
	return d.fill(t, t, n, v)
}

func (d *decoder) fill(t, bound *schema.Type, n Node, v reflect.Value) error {
	return schema.Fill(t, bound, v, func(v reflect.Value) error { return d.body(bound, n, v) })
}

// unwrap takes apart ["class",body].
func unwrap(n Node) (class string, body Node, ok bool) {
	if n.Kind != Array || len(n.Items) != 2 || n.Items[0].Kind != String {
		return "", n, false
	}
	return n.Items[0].Text, n.Items[1], true
}

// cutClassProperty takes apart {"@class":"class",…}.
func cutClassProperty(n Node) (class string, body Node, ok bool) {
	for i := 0; n.Kind == Object && i < len(n.Items); i += 2 {
		if n.Items[i].Text != classProperty || n.Items[i+1].Kind != String {
			continue
		}
		rest := n.Items[i+2:]
		if i > 0 {
			rest = slices.Concat(n.Items[:i], rest)
		}
		return n.Items[i+1].Text, Node{Kind: Object, Items: rest}, true
	}
	return "", n, false
}

// stripClass checks the class that n names against t, and returns the rest. A
// scalar may come with its class or without, since releases differ on that. For
// the others a surprise means that Java could not read what Encode writes.
func (d *decoder) stripClass(t *schema.Type, open bool, n Node) (Node, error) {
	isObject := t.Kind == schema.Object || t.Kind == schema.Map
	isScalar := t.Kind < schema.List
	class, body, named := unwrap(n)
	switch {
	case isScalar:
	case !d.namesClass(t, open):
		if isObject && named {
			return n, d.typingError(t, n)
		}
		return n, nil
	case isObject && d.Typing != WrapperArray:
		class, body, named = cutClassProperty(n)
	case !isObject:
		named = named && body.Kind == Array
	}
	switch {
	case named && (t.Kind == schema.List || t.Kind == schema.Map) && !d.schema.Knows(class) && !strings.HasPrefix(class, "["):
		return body, nil // every collection class is written alike
	case named:
		_, err := d.schema.Bind(t, class)
		return body, err
	case isScalar:
		return n, nil
	default:
		return n, d.typingError(t, n)
	}
}

// typingError says which setting would suit a node whose class is not where the
// mapper puts it.
func (d *decoder) typingError(t *schema.Type, n Node) error {
	_, body, wrapped := unwrap(n)
	_, _, hasProperty := cutClassProperty(n)
	isObject := t.Kind != schema.List && t.Kind != schema.Array
	orTyped := d.jsonAdvice(", and TypedJsonJacksonCodec needs WithTyping(ClassAbsent)")
	switch {
	case isObject && wrapped && body.Kind == Object && d.Typing != WrapperArray:
		return errors.New("the class is in a wrapper array" + d.jsonAdvice(", which needs WithTyping(ClassAsWrapperArray)"))
	case isObject && wrapped && body.Kind == Object:
		return fmt.Errorf("the payload names a class, so %v is not final", t.Go)
	case isObject && hasProperty:
		return errors.New("the class is in a property, which does not suit WithTyping(ClassAsWrapperArray)")
	case isObject && n.Kind == Object:
		return fmt.Errorf("the payload names no class for %v: a final class needs the method JavaFinal or JavaRecord%s", t.Go, orTyped)
	case !isObject && n.Kind == Array:
		return fmt.Errorf("the payload names no class for %v: an array needs the tag option \"array\"%s", t.Go, orTyped)
	default:
		return unexpected(t, n)
	}
}

func unexpected(t *schema.Type, n Node) error {
	return fmt.Errorf("found %s where %v is expected", kindNames[n.Kind], t.Go)
}

// body reads a value that is not null, without its class.
func (d *decoder) body(t *schema.Type, n Node, v reflect.Value) error {
	switch kind := t.Kind; {
	case kind == schema.Boolean && n.Kind == Bool:
		v.SetBool(n.Int != 0)
		return nil
	case kind == schema.Long && n.Kind == String: // as ToStringSerializer writes ids
		return setInteger(n, v)
	case (kind == schema.Byte || kind == schema.Short || kind == schema.Int || kind == schema.Long) && n.isNumber():
		return setInteger(n, v)
	case (kind == schema.Float || kind == schema.Double) && (n.isNumber() || isNonFinite(n)):
		return setFloat(n, v)
	case kind == schema.Decimal && (n.isNumber() || n.Kind == String):
		number, err := javatext.ParseDecimal(n.text())
		if err == nil {
			v.SetString(number.String())
		}
		return err
	case kind == schema.Bytes && n.Kind == Binary:
		v.SetBytes([]byte(n.Text))
		return nil
	case t.IsTime():
		at, err := d.parseTime(t, n)
		schema.Set(v, at)
		return err
	case n.Kind == String:
		return setText(t, n, v)
	case n.Kind == Object && (kind == schema.Object || kind == schema.Map),
		n.Kind == Array && (kind == schema.List || kind == schema.Array):
		return d.nested(t, n, v)
	}
	return unexpected(t, n)
}

func parseInteger(n Node) (int64, error) {
	if n.Kind == Int {
		return n.Int, nil
	}
	i, err := strconv.ParseInt(n.text(), 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%.40q does not fit in int64", n.text())
	} else if err != nil {
		return 0, fmt.Errorf("%.40q is not an integer", n.text())
	}
	return i, nil
}

func setInteger(n Node, v reflect.Value) error {
	i, err := parseInteger(n)
	if err != nil {
		return err
	}
	return schema.SetInt(v, i)
}

func isNonFinite(n Node) bool {
	return n.Kind == String && (n.Text == "NaN" || n.Text == "Infinity" || n.Text == "-Infinity")
}

func setFloat(n Node, v reflect.Value) (err error) {
	f := n.Float()
	if n.Kind != Float && n.Kind != Double {
		f, err = strconv.ParseFloat(n.text(), v.Type().Bits())
	}
	if err != nil || v.OverflowFloat(f) {
		return fmt.Errorf("%.40q does not fit in %v", n.text(), v.Type())
	}
	v.SetFloat(f)
	return nil
}

func setText(t *schema.Type, n Node, v reflect.Value) error {
	switch t.Kind {
	case schema.String:
		v.SetString(n.Text)
	case schema.Char:
		r, size := utf8.DecodeRuneInString(n.Text)
		if size == 0 || size < len(n.Text) || r > 0xffff {
			return fmt.Errorf("%.40q is not one char", n.Text)
		}
		v.SetUint(uint64(r))
	case schema.Bytes:
		data, err := base64.StdEncoding.DecodeString(n.Text)
		if err != nil {
			return err
		}
		v.SetBytes(data)
	case schema.UUID:
		id, err := uuid.Parse(n.Text)
		if err != nil {
			return fmt.Errorf("%.40q is not a UUID", n.Text)
		}
		schema.Set(v, id)
	case schema.Enum:
		ordinal, err := t.OrdinalOf(n.Text)
		if err != nil {
			return err
		}
		return t.SetOrdinal(v, ordinal)
	default:
		return unexpected(t, n)
	}
	return nil
}

func (d *decoder) nested(t *schema.Type, n Node, v reflect.Value) error {
	if d.depth++; d.depth > schema.MaxDepth {
		return schema.ErrTooDeep
	}
	defer func() { d.depth-- }()
	switch t.Kind {
	case schema.Object:
		return d.object(t, n, v)
	case schema.Map:
		return t.FillEntries(v, len(n.Items)/2, func(i int, key, value reflect.Value) error {
			if err := setKey(t.Key, n.Items[2*i], key); err != nil {
				return fmt.Errorf("a key: %w", err)
			}
			if err := d.value(t.Elem, t.Elem.Open, n.Items[2*i+1], value); err != nil {
				return schema.InEntry(key, err)
			}
			return nil
		})
	default:
		return t.FillElements(v, len(n.Items), func(i int, elem reflect.Value) error {
			return d.value(t.Elem, t.Elem.Open, n.Items[i], elem)
		})
	}
}

func setKey(t *schema.Type, n Node, v reflect.Value) error {
	if t.Kind <= schema.Long {
		return setInteger(n, v)
	}
	return setText(t, n, v)
}

func (d *decoder) object(t *schema.Type, n Node, v reflect.Value) error {
	for i := 0; i < len(n.Items); i += 2 {
		name := n.Items[i].Text
		if f := t.Struct.ByName[name]; f != nil {
			if err := d.value(f.Type, f.Type.Open, n.Items[i+1], v.FieldByIndex(f.Index)); err != nil {
				return schema.InField(name, err)
			}
		} else if d.Strict {
			return fmt.Errorf("%v has no field for the property %.80q", t.Go, name)
		}
	}
	return nil
}
