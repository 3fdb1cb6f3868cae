package corpus

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
)

// Describe spells the value in the words from which Values.java builds it. It
// shares no code with the codecs, and gives neither field names nor the classes
// of collections and times.
func (c Case) Describe() string {
	return strings.Join(describe(nil, reflect.ValueOf(&c.Value).Elem(), c.Shape.tag), " ")
}

func describe(words []string, v reflect.Value, tag string) []string {
	pointer := false
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		if v.IsNil() {
			return append(words, "null")
		}
		v, pointer = v.Elem(), v.Kind() == reflect.Pointer
	}
	if word := describeScalar(v, pointer, tag); word != "" {
		return append(words, word)
	}
	if marshal := v.MethodByName("MarshalJava"); marshal.IsValid() {
		return describe(words, marshal.Call(nil)[0], tag)
	}
	if hasOption(tag, "unmodifiable") && !v.IsNil() {
		words = append(words, "view")
	}
	switch tag = elemTag(tag); {
	case v.Kind() == reflect.Struct:
		class := reflect.New(v.Type()).Interface().(compat.Class).JavaClass()
		return describeFields(append(words, "object:"+class), v)
	case v.IsNil():
		return append(words, "null")
	case v.Kind() == reflect.Slice:
		words = append(words, fmt.Sprint("list:", v.Len()))
		for _, elem := range v.Seq2() {
			words = describe(words, elem, tag)
		}
		return words
	}
	isSet := v.Type().Elem() == reflect.TypeFor[struct{}]()
	words = append(words, fmt.Sprint(map[bool]string{true: "list:", false: "map:"}[isSet], v.Len()))
	for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		if words = describe(words, key, ""); !isSet {
			words = describe(words, v.MapIndex(key), tag)
		}
	}
	return words
}

func describeFields(words []string, v reflect.Value) []string {
	for f, value := range v.Fields() {
		switch tag := f.Tag.Get("java"); {
		case f.Name == "_" || f.Type == reflect.TypeFor[*hutoolConfig](): // Java's constructor makes its own
		case f.Anonymous:
			words = describeFields(words, value)
		case tag != "-" && tag != ",getter":
			words = describe(words, value, tag)
		}
	}
	return words
}

// describeScalar returns "" for a struct or a collection.
func describeScalar(v reflect.Value, pointer bool, tag string) string {
	switch value := v.Interface().(type) {
	case time.Time:
		if value.IsZero() && !pointer {
			return "null"
		}
		// A field declared as Object cannot tell Java that it holds a LocalDate.
		return fmt.Sprintf("time:%d:%d:%t:%s", value.Unix(), value.Nanosecond(), tag == ",object,localdate",
			cmp.Or(value.Location().String(), strings.ReplaceAll(value.Format("Z07:00:00"), ":", ".")))
	case time.Duration:
		return fmt.Sprintf("duration:%d", value)
	case big.Int:
		return "integer:" + value.String()
	case compat.ClassName:
		return nullIf(value == "", "class:"+string(value))
	case compat.Enum:
		return nullIf(v.Kind() == reflect.String && v.Len() == 0, fmt.Sprintf("enum:%s:%v", value.JavaClass(), value))
	case json.Number:
		return nullIf(value == "", "decimal:"+string(value))
	case []byte:
		return nullIf(value == nil, fmt.Sprintf("bytes:%x", value))
	case uuid.UUID:
		return "uuid:" + value.String()
	case string:
		return fmt.Sprintf("string:%x", value)
	case float32, float64:
		return fmt.Sprintf("%T:%s", value, strings.Replace(strconv.FormatFloat(v.Float(), 'x', -1, 64), "Inf", "Infinity", 1))
	case bool, int8, int16, uint16, int32, int64:
		return fmt.Sprintf("%T:%[1]v", value)
	}
	return ""
}

func nullIf(null bool, word string) string {
	if null {
		return "null"
	}
	return word
}

func hasOption(tag, option string) bool { return slices.Contains(strings.Split(tag, ","), option) }

// elemTag returns the options that a tag has for the elements.
func elemTag(tag string) (options string) {
	for option := range strings.SplitSeq(tag, ",") {
		if option, ok := strings.CutPrefix(option, "elem."); ok {
			options += "," + option
		}
	}
	return options
}
