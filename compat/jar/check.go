package jar

import (
	"fmt"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/structcheck"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
)

// Check compares a codec's Go types with the Java classes that they name: T, the
// classes given to WithClasses, and all that their fields reach. The error has
// one line for each difference. Call it from a test, which then also fails when
// a new jar changes a class:
//
//	if err := jar.Check(classpath, kryo.New[Order]()); err != nil {
//		t.Error(err)
//	}
//
// It takes the codec because each sees a class in its own way: Jackson follows
// annotations and the mapper's settings, and only Marshalling and Java serialization have a
// serialVersionUID. The codec comes from package kryo, jackson, msgpack,
// marshalling or serialization. For a compressing codec, pass the one inside.
//
// A field that the struct lacks is a difference, unless it is among the omitted,
// which are named like "com.shop.Order.locale". Kryo allows none.
func Check[T any](classpath *Classpath, codec compat.Codec[T], omitted ...string) error {
	if err := classpath.check(); err != nil {
		return err
	}
	var inner *typed.Codec[T]
	switch codec := codec.(type) {
	case *kryo.Codec[T]:
		inner = (*typed.Codec[T])(codec)
	case *jackson.Codec[T]:
		inner = (*typed.Codec[T])(codec)
	case *msgpack.Codec[T]:
		inner = (*typed.Codec[T])(codec)
	case *marshalling.Codec[T]:
		inner = (*typed.Codec[T])(codec)
	case *serialization.Codec[T]:
		inner = (*typed.Codec[T])(codec)
	default:
		return fmt.Errorf("jar: Check takes a codec of package kryo, jackson, msgpack, marshalling or serialization, not %T", codec)
	}
	mapped, err := inner.Schema()
	if err != nil {
		return err
	}
	if err := structcheck.Check(classpath.loader, mapped, inner.Format().Family, omitted); err != nil {
		return fmt.Errorf("jar: the Go types differ from Java's classes:\n%w", err)
	}
	return nil
}
