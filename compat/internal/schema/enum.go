package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat"
)

func enumType(t *Type, enum compat.Enum) (err error) {
	if zero := reflect.Zero(t.Go); zero.Kind() != reflect.String && !zero.CanInt() && !zero.CanUint() {
		return fmt.Errorf("the enum %v must be a string or an integer", t.Go)
	}
	if t.Class, err = classOf(t.Go); err != nil {
		return err
	}
	t.Kind, t.Final, t.ordinals = Enum, true, make(map[string]int)
	body := 0 // the number of the last constant's class that has one
	for ordinal, text := range enum.JavaConstants() {
		name, label, hasBody := strings.Cut(text, "{")
		if _, twice := t.ordinals[name]; twice || name == "" {
			return fmt.Errorf("the constant %q of %v is empty or listed twice", name, t.Go)
		}
		constant := Constant{Name: name, Class: t.Class, JSON: name}
		if hasBody {
			suffix, closed := strings.CutSuffix(label, "}")
			if number, err := strconv.Atoi(suffix); err == nil {
				body = number
			} else if suffix == "" {
				body++
				suffix = strconv.Itoa(body)
			}
			if constant.Class += "$" + suffix; !closed || !className.MatchString(constant.Class) || suffix == "0" {
				return fmt.Errorf("the constant %q of %v is not like \"HIGH{}\", \"HIGH{3}\" or \"HIGH{HIGH}\"", text, t.Go)
			}
			t.Final = false
		}
		t.ordinals[name] = ordinal
		t.Constants = append(t.Constants, constant)
	}
	if len(t.Constants) == 0 && t.Go.Kind() != reflect.String {
		return fmt.Errorf("the enum %v lists no constants", t.Go)
	}
	if enum, ok := enum.(compat.StringerEnum); ok {
		if err := t.SetToString(enum.JavaToString()); err != nil {
			return err
		}
	}
	if enum, ok := enum.(compat.JSONEnum); ok {
		return t.setJSONValues(enum.JavaJSONValues())
	}
	return nil
}

func (t *Type) setJSONValues(values []string) error {
	if len(values) != len(t.Constants) {
		return fmt.Errorf("%v has %d JavaConstants, but %d JavaJSONValues", t.Go, len(t.Constants), len(values))
	}
	t.jsonOrdinals = make(map[string]int)
	for ordinal, text := range values {
		c := &t.Constants[ordinal]
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			c.JSON, c.Numeric = strconv.FormatInt(n, 10), true
		} else if !strings.HasPrefix(text, `"`) || json.Unmarshal([]byte(text), &c.JSON) != nil {
			return fmt.Errorf("the JSON value %q of %v is neither a string in quotes nor an integer", text, t.Go)
		}
		if _, twice := t.jsonOrdinals[c.JSON]; twice {
			return fmt.Errorf("the JSON value %s of %v is listed twice", text, t.Go)
		}
		t.jsonOrdinals[c.JSON] = ordinal
	}
	return nil
}

// HasJSONValues reports whether an enum is a compat.JSONEnum.
func (t *Type) HasJSONValues() bool { return t.jsonOrdinals != nil }

// OrdinalOfJSON returns the position of the constant that Jackson writes as
// text, which is a string's contents or a number's digits.
func (t *Type) OrdinalOfJSON(text string) (int, error) {
	if t.jsonOrdinals == nil {
		return t.OrdinalOf(text)
	}
	ordinal, ok := t.jsonOrdinals[text]
	if !ok {
		return 0, fmt.Errorf("%.80q is not among the JavaJSONValues, or the JavaToString, of %v", text, t.Go)
	}
	return ordinal, nil
}

// Ordinal returns the position of an enum's value among its constants.
func (t *Type) Ordinal(v reflect.Value) (int, error) {
	switch count := len(t.Constants); {
	case v.Kind() == reflect.String:
		return t.OrdinalOf(v.String())
	case v.CanInt() && v.Int() >= 0 && v.Int() < int64(count):
		return int(v.Int()), nil
	case v.CanUint() && v.Uint() < uint64(count):
		return int(v.Uint()), nil
	default:
		return 0, fmt.Errorf("%d is not an ordinal of %s, which has %d constants", v.Interface(), t.Class, count)
	}
}

// OrdinalOf returns the position of the constant with the given name.
func (t *Type) OrdinalOf(name string) (int, error) {
	ordinal, ok := t.ordinals[name]
	if !ok {
		return 0, fmt.Errorf("%.80q is not among the JavaConstants of %v", name, t.Go)
	}
	return ordinal, nil
}

// SetOrdinal stores one of an enum's constants in v.
func (t *Type) SetOrdinal(v reflect.Value, ordinal int) error {
	if ordinal < 0 || ordinal >= len(t.Constants) {
		return fmt.Errorf("the ordinal %d is beyond the %d JavaConstants of %v", ordinal, len(t.Constants), t.Go)
	}
	if v.Kind() == reflect.String {
		v.SetString(t.Constants[ordinal].Name)
		return nil
	}
	return SetInt(v, int64(ordinal))
}
