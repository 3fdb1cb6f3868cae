package main

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
)

// dump is the plain form of Dump.java. It goes by the Go names of the fields, and
// shares no code with the codecs.
func dump(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		if v.IsNil() {
			return "null"
		}
	}
	switch value := v.Interface().(type) {
	case *big.Int, uuid.UUID:
		return fmt.Sprint(value)
	case time.Time:
		if value.Year() < 1971 { // a LocalTime
			return fmt.Sprint(value.Sub(value.Truncate(24 * time.Hour)).Milliseconds())
		}
		return fmt.Sprint(value.UnixMilli())
	case time.Duration:
		return fmt.Sprint(int64(value))
	case byte:
		return fmt.Sprint(int8(value))
	}
	var name string
	var parts []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return dump(v.Elem())
	case reflect.String:
		if v.Len() == 0 && v.Type() != reflect.TypeFor[string]() {
			return "null"
		}
		return "'" + hex.EncodeToString([]byte(v.String())) + "'"
	case reflect.Float32, reflect.Float64:
		return fmt.Sprintf("%x", math.Float64bits(v.Float()))
	case reflect.Slice:
		for _, elem := range v.Seq2() {
			parts = append(parts, dump(elem))
		}
	case reflect.Map:
		for key, elem := range v.Seq2() {
			parts = append(parts, dump(key)+"="+dump(elem))
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			if tag := field.Tag.Get("java"); strings.Contains(tag, ",extends") || strings.Contains(tag, ",contents") {
				return dump(v.FieldByIndex(field.Index))
			}
		}
		name, parts = v.Interface().(compat.Class).JavaClass(), fields(v)
	default:
		return fmt.Sprint(v)
	}
	slices.Sort(parts)
	return name + "{" + strings.Join(parts, " ") + "}"
}

func fields(v reflect.Value) (parts []string) {
	for field, value := range v.Fields() {
		// Go's name differs where Java's starts with no letter that has a capital, or is a method's.
		name := strings.NewReplacer("x名", "名", "javaclass2", "javaclass").Replace(strings.ToLower(field.Name))
		if field.Anonymous {
			parts = append(parts, fields(value)...)
		} else if field.IsExported() && !strings.Contains(field.Tag.Get("java")+",", ",getter,") {
			parts = append(parts, name+"="+dump(value))
		}
	}
	return parts
}
