package format

import (
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
)

// Fingerprint identifies a codec by its format and the shape of its Go type. Two
// structs for one class have the same format, but the proof of one says nothing of the other.
func (d Description) Fingerprint(goType reflect.Type) string {
	hash := fnv.New64a()
	fmt.Fprint(hash, d.Marshal())
	writeShape(hash, goType, map[reflect.Type]bool{})
	return fmt.Sprintf("%016x", hash.Sum64())
}

func writeShape(w io.Writer, t reflect.Type, seen map[reflect.Type]bool) {
	fmt.Fprint(w, t.Kind(), ";")
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				fmt.Fprint(w, field.Name, field.Tag)
				writeShape(w, field.Type, seen)
			}
		}
	case reflect.Map:
		writeShape(w, t.Key(), seen)
		writeShape(w, t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		writeShape(w, t.Elem(), seen)
	default:
	}
}
