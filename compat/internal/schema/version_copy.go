package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// ErrConversion is wrapped by the error for a value that one version of a class
// can hold, and another cannot.
var ErrConversion = errors.New("converting between versions")

// versionField is a field of one version of a struct, or of a struct that it embeds.
type versionField struct {
	reflect.StructField
	javaName string
	local    []string // the tag options for times that have no zone
}

// versionFields lists a subclass's fields before its superclass's, which can have
// the same names.
func (b *builder) versionFields(goType reflect.Type, index []int) (fields []versionField) {
	var inherited []versionField
	for f := range goType.Fields() {
		name, tag, skip := b.name(f)
		f.Index = slices.Concat(index, f.Index)
		switch _, isScalar := scalarKind(f.Type); {
		case skip:
		case f.Anonymous && name == "" && !isScalar && f.Type.Kind() == reflect.Struct:
			inherited = append(inherited, b.versionFields(f.Type, f.Index)...)
		case f.IsExported():
			local := slices.DeleteFunc(tag, func(option string) bool { return !strings.HasPrefix(simpleName(option), "local") })
			fields = append(fields, versionField{f, cmp.Or(name, JavaName(f.Name)), local})
		}
	}
	return append(fields, inherited...)
}

// pairFields returns the fields that can be copied between two versions. If that may
// leave out a value that the other version has a place for, it says why.
func (b *builder) pairFields(current, old reflect.Type) (pairs [][2]versionField, doubt string) {
	var removed, doubts []string
	added := b.versionFields(current, nil)
	for _, was := range b.versionFields(old, nil) {
		i := slices.IndexFunc(added, func(f versionField) bool { return f.javaName == was.javaName })
		if i < 0 {
			removed = append(removed, was.javaName)
			continue
		}
		if now := added[i]; copies(was.Type, now.Type) && slices.Equal(was.local, now.local) {
			pairs = append(pairs, [2]versionField{now, was})
		} else {
			doubts = append(doubts, "the field "+was.javaName+" has changed its type")
		}
		added = slices.Delete(added, i, i+1)
	}
	if len(removed) > 0 && len(added) > 0 {
		names := make([]string, len(added))
		for i, f := range added {
			names[i] = f.javaName
		}
		doubts = append(doubts, fmt.Sprintf("%s may have been renamed to %s", strings.Join(removed, " or "), strings.Join(names, " or ")))
	}
	return pairs, strings.Join(doubts, ", and ")
}

// copies reports whether copyField works between two types.
func copies(a, b reflect.Type) bool {
	isInteger := func(t reflect.Type) bool { return t.PkgPath() == "" && reflect.Zero(t).CanInt() }
	if a.Kind() == reflect.Pointer {
		a = a.Elem()
	}
	if b.Kind() == reflect.Pointer {
		b = b.Elem()
	}
	return a == b || isInteger(a) && isInteger(b)
}

func copyField(dst, src reflect.Value) error {
	switch {
	case dst.Type() == src.Type():
		dst.Set(src)
	case src.Kind() == reflect.Pointer && src.IsNil() && dst.Kind() != reflect.Pointer:
		return fmt.Errorf("%v cannot hold null", dst.Type())
	case src.Kind() == reflect.Pointer && src.IsNil():
	case src.Kind() == reflect.Pointer:
		return copyField(dst, src.Elem())
	case dst.Kind() == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return copyField(dst.Elem(), src)
	default:
		return SetInt(dst, src.Int())
	}
	return nil
}

// hook calls UpgradeJava or DowngradeJava on addressable structs.
type hook func(old, current reflect.Value) error

// findHook returns nil if old lacks the method. One that is promoted from a
// superclass gets that part of the current struct.
func findHook(old, current reflect.Type, name string) (hook, error) {
	method, ok := reflect.PointerTo(old).MethodByName(name)
	if !ok {
		return nil, nil
	}
	if _, onValue := old.MethodByName(name); onValue && name == "DowngradeJava" {
		return nil, fmt.Errorf("DowngradeJava of %v needs a pointer receiver", old)
	}
	if signature := method.Type; signature.NumIn() == 2 && signature.NumOut() == 1 && signature.Out(0) == reflect.TypeFor[error]() {
		for _, part := range append(reflect.VisibleFields(current), reflect.StructField{Type: current, Anonymous: true}) {
			if part.Anonymous && part.IsExported() && reflect.PointerTo(part.Type) == signature.In(1) {
				return func(oldValue, currentValue reflect.Value) error {
					args := []reflect.Value{oldValue.Addr(), currentValue.FieldByIndex(part.Index).Addr()}
					return methodError(old, method, method.Func.Call(args)[0])
				}, nil
			}
		}
	}
	return nil, fmt.Errorf("%s of %v must take a *%v and return an error", name, old, current)
}

// versionAdapter has the struct t travel as an earlier version of itself.
func (b *builder) versionAdapter(t *Type, old reflect.Type, written bool) (*adapter, error) {
	current := t.Go
	pairs, doubt := b.pairFields(current, old)
	upgrade, upErr := findHook(old, current, "UpgradeJava")
	downgrade, downErr := findHook(old, current, "DowngradeJava")
	switch {
	case upErr != nil || downErr != nil:
		return nil, cmp.Or(upErr, downErr)
	case doubt != "" && upgrade == nil:
		return nil, fmt.Errorf("since %v, %s; say what becomes of the old values in a method: func (old %s) UpgradeJava(current *%s) error", old, doubt, old.Name(), current.Name())
	case doubt != "" && written && downgrade == nil:
		return nil, fmt.Errorf("since %v, %s; to write that version, fill it in a method: func (old *%s) DowngradeJava(current *%s) error", old, doubt, old.Name(), current.Name())
	}
	// Of each pair, the field at the index "to" is set.
	convert := func(structs [2]reflect.Value, to int, complete hook) error {
		for _, pair := range pairs {
			if err := copyField(structs[to].FieldByIndex(pair[to].Index), structs[1-to].FieldByIndex(pair[1-to].Index)); err != nil {
				return fmt.Errorf("%w, in the field %s: %w", ErrConversion, pair[to].javaName, err)
			}
		}
		if complete != nil {
			if err := complete(structs[1], structs[0]); err != nil {
				return fmt.Errorf("%w: %w", ErrConversion, err)
			}
		}
		return nil
	}
	return &adapter{
		goType:  current,
		pointer: t.Pointer,
		marshal: func(user reflect.Value) (reflect.Value, error) {
			travels := reflect.New(old).Elem()
			return travels, convert([2]reflect.Value{user, travels}, 1, downgrade)
		},
		unmarshal: func(user, travelled reflect.Value) error {
			return convert([2]reflect.Value{user, travelled}, 0, upgrade)
		},
	}, nil
}
