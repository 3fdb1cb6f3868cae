// Package marshalling is the counterpart of Redisson's MarshallingCodec, which
// writes JBoss Marshalling's River format and was the default from Redisson
// 3.13 to 3.18.
//
// It carries four classes:
//
//	string  String
//	int64   Long
//	int32   Integer
//	[]byte  byte[]
//
// A pointer to one of these can also be null, and an any can be each of them.
// Objects are not supported. To share them, have Java offer JSON text and read
// it with [compat.InString], or give the Java queue another codec.
package marshalling

import (
	"errors"
	"reflect"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/compat/internal/typed"
)

var errUnsupported = errors.New("only String, Long, Integer and byte[] are supported; " +
	"have Java offer JSON text and read it with compat.InString, or give the Java queue another codec, such as Kryo5Codec")

// Codec is a [compat.Codec] for MarshallingCodec. It is safe for concurrent use.
type Codec[T any] typed.Codec[T]

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported, each method says why.
func New[T any]() *Codec[T] {
	format := typed.Format{Name: "marshalling", Own: []sniff.Format{sniff.Marshalling}, Map: mapType, Encode: encode, Decode: decode}
	return (*Codec[T])(typed.New[T](format))
}

// Validate reports whether the codec can carry T, and if not, why. Opening a
// queue calls it.
func (c *Codec[T]) Validate() error { return (*typed.Codec[T])(c).Validate() }

// Encode returns the bytes that Java writes for the same value.
func (c *Codec[T]) Encode(value T) ([]byte, error) { return (*typed.Codec[T])(c).Encode(value) }

// Decode reads one whole payload. Java's null gives the zero value.
func (c *Codec[T]) Decode(payload []byte) (T, error) { return (*typed.Codec[T])(c).Decode(payload) }

func mapType(goType reflect.Type) (*schema.Schema, error) {
	if goType.Kind() == reflect.Struct || goType.Kind() == reflect.Pointer && goType.Elem().Kind() == reflect.Struct {
		return nil, errUnsupported // whatever else is wrong with its fields
	}
	return schema.New(goType, schema.Rules{Check: func(t *schema.Type) error {
		switch t.Kind {
		case schema.String, schema.Long, schema.Int, schema.Bytes, schema.Interface:
			return nil
		default:
			return errUnsupported
		}
	}})
}
