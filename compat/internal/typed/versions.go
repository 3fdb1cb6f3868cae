package typed

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// version is a format for one version of the Java program's classes.
type version struct {
	Format
	schema *schema.Schema
}

// versions is the part of a codec for classes that have changed.
type versions struct {
	all      []version // the current one first
	write    int
	writeErr error // set if the types name no version to write
}

// newVersions returns nil unless a class has earlier versions.
func newVersions(goType reflect.Type, current version) (*versions, error) {
	if current.schema.Versions() == 1 {
		return nil, nil
	}
	vs := &versions{all: []version{current}}
	for n := 1; n < current.schema.Versions(); n++ {
		format := current.ForVersion(n)
		s, err := format.Map(goType)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", versionName(n), err)
		}
		vs.all = append(vs.all, version{format, s})
	}
	if vs.write, vs.writeErr = current.schema.VersionToWrite(); vs.writeErr != nil && !errors.Is(vs.writeErr, schema.ErrNoVersionToWrite) {
		return nil, vs.writeErr
	}
	return vs, nil
}

func versionName(n int) string {
	switch n {
	case 0:
		return "the current version"
	case 1:
		return "the previous version"
	default:
		return fmt.Sprintf("previous version %d", n)
	}
}

func (vs *versions) encode(value reflect.Value) ([]byte, error) {
	if vs.writeErr != nil {
		return nil, vs.writeErr
	}
	v := vs.all[vs.write]
	payload, err := v.Encode(v.schema, value)
	if err != nil {
		return nil, fmt.Errorf("as %s: %w", versionName(vs.write), err)
	}
	return payload, nil
}

// reading is what a payload holds if it is of a certain version.
type reading struct {
	version int
	value   reflect.Value
}

// decode tries every version, since a payload that fits one may have been written
// as another. It returns the version that it has stored in dst.
func (vs *versions) decode(payload []byte, dst reflect.Value) (int, error) {
	fits := make([]reading, 0, 2)
	for n, v := range vs.all {
		value, read := reflect.New(dst.Type()).Elem(), v.Decode
		if v.Try != nil {
			read = v.Try
		}
		switch err := read(v.schema, payload, value); {
		case errors.Is(err, schema.ErrConversion): // it may well be of this version, so no other can stand in
			return 0, fmt.Errorf("as %s: %w", versionName(n), err)
		case err == nil && !slices.ContainsFunc(fits, func(r reading) bool { return reflect.DeepEqual(r.value.Addr().Interface(), value.Addr().Interface()) }):
			fits = append(fits, reading{n, value})
		}
	}
	if len(fits) == 0 {
		return 0, vs.explain(payload, dst)
	}
	chosen, err := vs.choose(fits)
	if err == nil {
		dst.Set(chosen.value)
	}
	return chosen.version, err
}

// choose picks among readings that are not deeply equal.
func (vs *versions) choose(fits []reading) (chosen reading, _ error) {
	if len(fits) == 1 {
		return fits[0], nil
	}
	plausible := 0
	for _, r := range fits {
		if isPlausible(r.value) {
			chosen, plausible = r, plausible+1
		}
	}
	switch {
	case plausible == 1:
		return chosen, nil
	case !slices.ContainsFunc(fits[1:], func(r reading) bool { return !vs.sameBytes(fits[0].value, r.value) }):
		return fits[0], nil
	default:
		return reading{}, errAmbiguous(fits, plausible)
	}
}

func errAmbiguous(fits []reading, plausible int) error {
	advice := "give the struct a method JavaPlausible() bool that only real values pass, or make it stricter"
	if plausible == 0 {
		advice = "JavaPlausible rejects both"
	}
	return fmt.Errorf("the payload fits %s and %s, with different values; %s", versionName(fits[0].version), versionName(fits[1].version), advice)
}

// sameBytes finds the values equal that differ only in that a NaN is not equal to itself.
func (vs *versions) sameBytes(a, b reflect.Value) bool {
	current := vs.all[0]
	x, errA := current.Encode(current.schema, a)
	y, errB := current.Encode(current.schema, b)
	return errA == nil && errB == nil && bytes.Equal(x, y)
}

// explain says why a payload fits no version.
func (vs *versions) explain(payload []byte, scratch reflect.Value) error {
	var errs [2]error
	for n := range errs {
		scratch.SetZero()
		errs[n] = vs.all[n].Decode(vs.all[n].schema, payload, scratch)
	}
	if errs[0].Error() == errs[1].Error() {
		return errs[0]
	}
	return fmt.Errorf("the payload fits no version; as the current one: %w; as the previous one: %w", errs[0], errs[1])
}

// isPlausible asks a value, and all that it holds.
func isPlausible(v reflect.Value) bool {
	if kind := v.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		return v.IsNil() || isPlausible(v.Elem())
	}
	if v.Type().PkgPath() != "" && v.CanInterface() {
		if !v.CanAddr() { // the method may have a pointer receiver
			addressable := reflect.New(v.Type()).Elem()
			addressable.Set(v)
			v = addressable
		}
		if asked, ok := reflect.TypeAssert[compat.Plausible](v.Addr()); ok && !asked.JavaPlausible() {
			return false
		}
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); (field.CanInterface() || v.Type().Field(i).Anonymous) && !isPlausible(field) {
				return false
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			if !isPlausible(v.Index(i)) {
				return false
			}
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			if !isPlausible(entry.Key()) || !isPlausible(entry.Value()) {
				return false
			}
		}
	default:
	}
	return true
}

// layouts returns the fields Layouts and Expected of a format's description.
func (vs *versions) layouts() (read, expected map[string][]string) {
	read, expected = make(map[string][]string), make(map[string][]string)
	add := func(to map[string][]string, class string, fingerprints []string) {
		for _, fingerprint := range fingerprints {
			if !slices.Contains(to[class], fingerprint) {
				to[class] = append(to[class], fingerprint)
			}
		}
	}
	for _, v := range slices.Concat(vs.all[vs.write:vs.write+1], vs.all) {
		for class, fingerprints := range v.schema.Fingerprints() {
			add(read, class, fingerprints)
			add(expected, class, fingerprints[:1])
		}
	}
	if vs.writeErr == nil {
		return read, nil
	}
	return read, expected
}

// CanonicalFunc returns nil unless a class has earlier versions. The function gives
// the payload that the current version has for the same value.
func (c *Codec[T]) CanonicalFunc() func(payload []byte) ([]byte, error) {
	if c.Validate() != nil || c.versions == nil {
		return nil
	}
	return func(payload []byte) ([]byte, error) {
		value, err := c.Decode(payload)
		if err != nil {
			return nil, err
		}
		return c.format.Encode(c.schema, reflect.ValueOf(&value).Elem())
	}
}
