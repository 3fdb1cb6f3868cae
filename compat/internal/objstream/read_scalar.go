package objstream

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// className returns the class of a value that is not null, as Java would see it
// after reading.
func (r *reader) className(v value) string {
	switch {
	case v.form == nullForm:
		return "null"
	case v.form == primitiveForm:
		return primitives[v.code].kind.Class()
	case v.form == classForm:
		return schema.ClassName.Class()
	case v.form == objectForm && v.class.name == timeClass:
		in := r.block(v, v.class)
		if tag := in.byte(); int(tag) < len(timeClasses) {
			return timeClasses[tag]
		}
	}
	return v.class.name
}

// suits reports whether a value has the form that its class should have.
func suits(kind schema.Kind, v value) bool {
	switch kind {
	case schema.String:
		return v.class == stringClass && v.form != classForm
	case schema.Bytes, schema.Array:
		return v.form == arrayForm
	case schema.ClassName:
		return v.form == classForm
	case schema.Enum:
		return v.form == enumForm
	case schema.List, schema.Map:
		return true // contentsOf checks
	default:
		return v.form == objectForm || v.form == primitiveForm && kind <= schema.Double
	}
}

func errForm(class string) error {
	return fmt.Errorf("the payload's %.200q is not written as that class should be", class)
}

// scalar stores in dst a value whose kind comes before schema.Enum.
func (r *reader) scalar(kind schema.Kind, v value, dst reflect.Value) (err error) {
	switch {
	case kind <= schema.Double:
		if v.form == objectForm {
			v = r.lookUp(v, v.class, field{"value", primitiveCodes[kind]})
		}
		setPrimitive(kind, v.bits, dst)
	case kind == schema.String:
		var text string
		text, err = r.text(v)
		dst.SetString(text)
	case kind == schema.Bytes:
		dst.SetBytes([]byte(r.data[v.body:v.end]))
	case kind == schema.ClassName:
		err = v.class.checkName()
		dst.SetString(v.class.name)
	case kind == schema.UUID:
		var id uuid.UUID
		binary.BigEndian.PutUint64(id[:8], r.lookUp(v, v.class, field{"mostSigBits", 'J'}).bits)
		binary.BigEndian.PutUint64(id[8:], r.lookUp(v, v.class, field{"leastSigBits", 'J'}).bits)
		schema.Set(dst, id)
	case kind == schema.BigInteger:
		err = r.bigInteger(v, schema.Get[*big.Int](dst.Addr()))
	case kind == schema.Decimal:
		var number json.Number
		number, err = r.decimal(v)
		dst.SetString(string(number))
	default:
		err = r.time(kind, v, dst)
	}
	return cmp.Or(r.err, err)
}

// checkName checks the name of a class that is a value, and parts it from the
// payload. It does so once, since a few bytes can refer to a long name.
func (c *class) checkName() error {
	if c.checked {
		return nil
	}
	c.name, c.checked = strings.Clone(c.name), true
	return schema.CheckClassName(c.name)
}

func setPrimitive(kind schema.Kind, bits uint64, dst reflect.Value) {
	switch kind {
	case schema.Boolean:
		dst.SetBool(bits != 0)
	case schema.Char:
		dst.SetUint(bits)
	case schema.Float:
		dst.SetFloat(float64(math.Float32frombits(uint32(bits))))
	case schema.Double:
		dst.SetFloat(math.Float64frombits(bits))
	default:
		dst.SetInt(int64(bits)) // cuts it to the type's size, which restores the sign
	}
}

func (r *reader) bigInteger(v value, n *big.Int) error {
	if v.form != objectForm || v.class.name != bigIntegerClass {
		return errors.New("a BigDecimal has no digits")
	}
	magnitude := r.lookUp(v, v.class, field{"magnitude", objectCode})
	sign := int32(r.lookUp(v, v.class, field{"signum", 'I'}).bits)
	switch {
	case magnitude.form != arrayForm || magnitude.class.elementCode() != 'B':
		return errors.New("a BigInteger has no digits")
	case magnitude.n > javatext.MaxDigits:
		return javatext.ErrIntegerSize
	}
	if n.SetBytes([]byte(r.data[magnitude.body:magnitude.end])); sign < 0 {
		n.Neg(n)
	}
	if n.Sign() != int(sign) {
		return fmt.Errorf("the sign %d does not suit the digits of a BigInteger", sign)
	}
	return cmp.Or(r.charge(magnitude), javatext.CheckInteger(n))
}

func (r *reader) decimal(v value) (json.Number, error) {
	unscaled := r.lookUp(v, v.class, field{"intVal", objectCode})
	var n big.Int
	if err := cmp.Or(r.charge(unscaled), r.bigInteger(unscaled, &n)); err != nil {
		return "", err
	}
	scale := int(int32(r.lookUp(v, v.class, field{"scale", 'I'}).bits))
	if scale < -javatext.MaxDigits || scale > javatext.MaxDigits {
		return "", javatext.ErrDecimalSize
	}
	return json.Number(javatext.Decimal{Unscaled: &n, Scale: scale}.String()), nil
}
