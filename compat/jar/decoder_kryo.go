package jar

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// referenceMark is what useReferences puts before each object.
const referenceMark = "\x01"

// needsClasspathError has the payload's class.
type needsClasspathError string

func (class needsClasspathError) Error() string {
	return "this Kryo payload of " + javaclass.Printable(string(class)) + " can be decoded only with a classpath"
}

// decodeKryo takes the results of search.KryoClass too. Nothing in a payload says
// whether Java had useReferences, so it tries both ways.
func (d *decoder) decodeKryo(payload []byte, class string, rest []byte) (any, error) {
	if !d.hasClasspath && class != "" && class[0] != '[' && !javaclass.InJDK(class) {
		return nil, needsClasspathError(class) // the usual case, so it is kept cheap
	}
	value, err := d.readKryo("kryo", payload)
	marked := bytes.HasPrefix(rest, []byte(referenceMark))
	if err == nil && (!marked || !hasReferenceMark(value)) {
		return value, nil
	}
	other, otherErr := d.readKryo("kryo-references", payload)
	if err != nil && marked && errors.Is(otherErr, classpath.ErrMissing) {
		err = otherErr
	}
	switch missing := errors.Is(err, classpath.ErrMissing); {
	case otherErr == nil:
		return other, nil
	case err == nil:
		return value, nil
	case errors.Is(otherErr, schema.ErrCycle) || errors.Is(otherErr, schema.ErrCopies):
		return nil, otherErr
	case missing && !d.hasClasspath:
		return nil, needsClasspathError(class)
	case missing || javaclass.InJDK(class):
		return nil, err
	default:
		return nil, fmt.Errorf("%w; check that the classpath has the version of %s that wrote the payload", err, javaclass.Printable(class))
	}
}

func (d *decoder) readKryo(codec string, payload []byte) (value any, err error) {
	err = d.codecs[codec].Decode(d.anyClass, payload, reflect.ValueOf(&value).Elem())
	return value, err
}

// hasReferenceMark reports whether a string in a value has swallowed that mark.
func hasReferenceMark(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(value, referenceMark)
	case []any:
		return slices.ContainsFunc(value, hasReferenceMark)
	case map[string]any:
		for key, inner := range value {
			if strings.Contains(key, referenceMark) || hasReferenceMark(inner) {
				return true
			}
		}
	}
	return false
}
