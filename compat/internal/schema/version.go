package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat"
)

// A schema describes one version of the Java program: 0 is the current one, and 1
// the one before it. In an earlier version, a changed class's Go type travels as the
// type that JavaVersions lists for it. So every version decodes into the same types.

// ChangedClassAdvice ends the error for a payload of another version of a class.
const ChangedClassAdvice = `give "rdelay gen" the jar that Java runs now as --classpath, and the one before as --previous`

// history is what JavaVersions says about a Go type.
type history struct {
	types []reflect.Type // by version
	write reflect.Type
}

// at returns the type for a version. A class is as it first was in all before that.
func (h history) at(version int) reflect.Type { return h.types[min(version, len(h.types)-1)] }

func valueType(class compat.Class) reflect.Type {
	goType := reflect.TypeOf(class)
	if goType != nil && goType.Kind() == reflect.Pointer {
		return goType.Elem()
	}
	return goType
}

// historyOf has no types unless the class has earlier versions.
func historyOf(goType reflect.Type) (h history, err error) {
	versioned, ok := reflect.TypeAssert[compat.VersionedClass](reflect.New(goType))
	if !ok {
		return h, nil
	}
	class, err := classOf(goType)
	if err != nil {
		return h, err
	}
	versions := versioned.JavaVersions()
	if len(versions.Previous) == 0 {
		return h, nil
	}
	h = history{[]reflect.Type{goType}, valueType(versions.Write)}
	for _, previous := range versions.Previous {
		old := valueType(previous)
		if old == nil {
			return h, fmt.Errorf("JavaVersions of %v lists nil; give a zero value of each type", goType)
		}
		switch oldClass, _ := classOf(old); {
		case oldClass != class:
			return h, fmt.Errorf("JavaVersions of %v lists %v, which is not a %s; a subclass of a changed class needs that method too", goType, old, class)
		case old.Kind() != goType.Kind() || old.Kind() != reflect.Struct && old.Kind() != reflect.String:
			return h, fmt.Errorf("JavaVersions of %v lists %v; the versions must all be structs, or all be enums held as strings", goType, old)
		}
		h.types = append(h.types, old)
	}
	if h.write != nil && !slices.Contains(h.types, h.write) {
		return h, fmt.Errorf("JavaVersions of %v has Write: %v, which is neither that type nor one of Previous", goType, h.write)
	}
	return h, nil
}

// useVersion makes a struct travel as the schema's version of it. It returns the
// type that describes the class, which for an enum is not t.Go.
func (b *builder) useVersion(t *Type) (described reflect.Type, err error) {
	if b.rules.Properties { // Jackson names the fields, and reads any version as it is
		return t.Go, nil
	}
	h, err := historyOf(t.Go)
	if err != nil || h.types == nil {
		return t.Go, err
	}
	b.histories[t.Go], t.Versioned = h, true
	old := h.at(b.rules.Version)
	if old == t.Go || old.Kind() == reflect.String {
		return old, nil
	}
	a, err := b.versionAdapter(t, old, old == h.write)
	if err != nil {
		return nil, err
	}
	t.adapter, t.Go, t.Pointer = t.adapter.then(a), old, false
	return old, nil
}

// Versions returns how many versions the classes have, which is 1 if none has changed.
func (s *Schema) Versions() int {
	count := 1
	for _, h := range s.histories {
		count = max(count, len(h.types))
	}
	return count
}

// ErrNoVersionToWrite says that a changed class has no Write.
var ErrNoVersionToWrite = errors.New("a class has several versions, and Java's consumers read only the one that they run: " +
	"name it with \"rdelay gen --write\", or as Write in JavaVersions")

// VersionToWrite returns the version that each changed class names as Write.
func (s *Schema) VersionToWrite() (int, error) {
	var named []string
	for _, h := range s.histories {
		if h.write == nil {
			return 0, ErrNoVersionToWrite
		}
		named = append(named, h.write.String())
	}
	for version := range s.Versions() {
		agreed := true
		for _, h := range s.histories {
			agreed = agreed && h.at(version) == h.write
		}
		if agreed {
			return version, nil
		}
	}
	slices.Sort(named)
	return 0, fmt.Errorf("the types that JavaVersions gives as Write are not all of one release: %s", named)
}

// checkUnlisted refuses a changed class that first shows up in a value. The codec
// would write its current version, whatever Write says, and not read the others.
func (s *Schema) checkUnlisted(b *builder) error {
	for goType := range b.histories {
		if _, listed := s.histories[goType]; !listed {
			return fmt.Errorf("%v has JavaVersions, so WithClasses must list it, or the class that holds it", goType)
		}
	}
	return nil
}
