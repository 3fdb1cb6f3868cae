package schema

import (
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat"
)

// adapter converts between a user's Go type and the one that it travels as.
type adapter struct {
	goType  reflect.Type // without the pointer, if there is one
	pointer bool
	// Both get an addressable goType.
	marshal   func(user reflect.Value) (reflect.Value, error)
	unmarshal func(user, travelled reflect.Value) error
}

func (a *adapter) declared() reflect.Type {
	if a.pointer {
		return reflect.PointerTo(a.goType)
	}
	return a.goType
}

// findAdapter returns nil unless t.Go is a compat.Marshaler, and then changes t
// to the type that it travels as.
func findAdapter(t *Type) (*adapter, error) {
	marshal, unmarshal, found := marshalerMethods(t.Go)
	if !found {
		return nil, nil
	}
	errorType := reflect.TypeFor[error]()
	out, in := marshal.Type, unmarshal.Type
	if out == nil || in == nil || out.NumIn() != 1 || out.NumOut() != 2 || out.Out(1) != errorType ||
		in.NumIn() != 2 || in.In(1) != out.Out(0) || in.NumOut() != 1 || in.Out(0) != errorType {
		return nil, fmt.Errorf("%v needs both MarshalJava() (J, error) and UnmarshalJava(J) error, with the same J", t.Go)
	}
	if _, isClass := reflect.TypeAssert[compat.Class](reflect.New(t.Go)); isClass {
		return nil, fmt.Errorf("%v has both MarshalJava and JavaClass; only the type that it travels as names a class", t.Go)
	}
	if _, onValue := t.Go.MethodByName("UnmarshalJava"); onValue {
		return nil, fmt.Errorf("UnmarshalJava of %v needs a pointer receiver", t.Go)
	}
	a := &adapter{goType: t.Go, pointer: t.Pointer}
	a.marshal = func(user reflect.Value) (reflect.Value, error) {
		results := marshal.Func.Call([]reflect.Value{user.Addr()})
		return results[0], methodError(a.goType, marshal, results[1])
	}
	a.unmarshal = func(user, travelled reflect.Value) error {
		return methodError(a.goType, unmarshal, unmarshal.Func.Call([]reflect.Value{user.Addr(), travelled})[0])
	}
	if t.Go, t.Pointer = out.Out(0), false; t.Go.Kind() == reflect.Pointer {
		t.Go, t.Pointer = t.Go.Elem(), true
	}
	if _, _, again := marshalerMethods(t.Go); again || t.Go.Kind() == reflect.Interface {
		return nil, fmt.Errorf("%v cannot travel as %v, which is an interface or has MarshalJava itself", a.goType, t.Go)
	}
	return a, nil
}

func marshalerMethods(goType reflect.Type) (marshal, unmarshal reflect.Method, either bool) {
	marshal, hasMarshal := reflect.PointerTo(goType).MethodByName("MarshalJava")
	unmarshal, hasUnmarshal := reflect.PointerTo(goType).MethodByName("UnmarshalJava")
	return marshal, unmarshal, hasMarshal || hasUnmarshal
}

func methodError(goType reflect.Type, method reflect.Method, result reflect.Value) error {
	if result.IsNil() {
		return nil
	}
	return fmt.Errorf("%s of %v: %w", method.Name, goType, Get[error](result))
}

// fieldAdapter has the struct t travel as the slice or map in one of its fields.
func fieldAdapter(t *Type, index []int) *adapter {
	return &adapter{
		goType:  t.Go,
		pointer: t.Pointer,
		marshal: func(user reflect.Value) (reflect.Value, error) {
			return EmptyIfNil(user.FieldByIndex(index)), nil // the object is there, so it is not null
		},
		unmarshal: func(user, travelled reflect.Value) error {
			user.FieldByIndex(index).Set(travelled)
			return nil
		},
	}
}

// then returns the adapter that applies next to what a makes of a value. A nil a
// changes nothing.
func (a *adapter) then(next *adapter) *adapter {
	if a == nil {
		return next
	}
	return &adapter{
		goType:  a.goType,
		pointer: a.pointer,
		marshal: func(user reflect.Value) (reflect.Value, error) {
			between, err := a.marshal(user)
			if err != nil || !between.IsValid() {
				return between, err
			}
			return next.resolve(between)
		},
		unmarshal: func(user, travelled reflect.Value) error {
			between := reflect.New(next.declared()).Elem()
			if err := next.fill(new(Scratch), between, travelled); err != nil {
				return err
			}
			return a.unmarshal(user, between)
		},
	}
}

// EmptyIfNil returns a slice or a map that is not nil.
func EmptyIfNil(v reflect.Value) reflect.Value {
	switch {
	case !v.IsNil():
		return v
	case v.Kind() == reflect.Map:
		return reflect.MakeMap(v.Type())
	default:
		return emptySlice(v.Type())
	}
}

// resolve returns what v travels as, which is not valid if v is a nil pointer.
func (a *adapter) resolve(v reflect.Value) (reflect.Value, error) {
	switch {
	case a.pointer && v.IsNil():
		return reflect.Value{}, nil
	case a.pointer:
		return a.marshal(v.Elem())
	case v.CanAddr():
		return a.marshal(v)
	}
	addressable := reflect.New(a.goType).Elem()
	addressable.Set(v)
	return a.marshal(addressable)
}

// fill stores in v the user's value for one that travelled.
func (a *adapter) fill(s *Scratch, v, travelled reflect.Value) error {
	if a.pointer {
		user := reflect.New(a.goType)
		v.Set(user)
		return a.unmarshal(user.Elem(), travelled)
	}
	user := s.borrow(a.goType)
	defer s.giveBack(user)
	err := a.unmarshal(user, travelled)
	v.Set(user)
	return err
}
