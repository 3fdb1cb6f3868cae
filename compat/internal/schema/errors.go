package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// MaxDepth is how deep objects and collections may lie inside one another.
const MaxDepth = 100

// ErrTooDeep reports nesting beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep, or holds itself", MaxDepth)

// RequireClass refuses a struct that names no Java class.
func RequireClass(t *Type) error {
	if t.Kind == Object && t.Class == "" {
		return fmt.Errorf("%v needs a method JavaClass() string that names its Java class", t.Go)
	}
	return nil
}

// pathError is an error with the way to the value that caused it.
type pathError struct {
	steps []string // innermost first
	err   error
}

func (e *pathError) Unwrap() error { return e.err }

func (e *pathError) Error() string {
	const shown = 12
	steps := slices.Clone(e.steps)
	slices.Reverse(steps)
	if len(steps) > shown {
		steps = append(steps[:shown], "…")
	}
	return "at " + strings.TrimPrefix(strings.Join(steps, ""), ".") + ": " + e.err.Error()
}

func within(step string, err error) error {
	if path, ok := err.(*pathError); ok { //nolint:errorlint // a wrapped path is already part of a message
		path.steps = append(path.steps, step)
		return path
	}
	return &pathError{steps: []string{step}, err: err}
}

// InField notes that err arose in the named field.
func InField(name string, err error) error { return within("."+name, err) }

// InElement notes that err arose in a collection's element.
func InElement(i int, err error) error { return within("["+strconv.Itoa(i)+"]", err) }

// InEntry notes that err arose under a map's key.
func InEntry(key reflect.Value, err error) error {
	return within(fmt.Sprintf("[%.40q]", fmt.Sprint(key)), err)
}
