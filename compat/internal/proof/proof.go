// Package proof compares a payload that Java wrote with the one that Go writes for the
// same value. Equal bytes would be too much to ask: hash tables have no order, Java has
// many classes of list, and a struct may leave fields out. So it compares trees, and
// says of each difference how much it matters.
package proof

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A tree is made of nil, map[string]any, []any, Classed and scalars. A number whose
// spelling can vary is a json.Number.

// Classed is a value that the payload gives with its class.
type Classed struct {
	Class   string
	Wrapped bool // as ["class",value], rather than in a property
	Value   any
}

// Severity is how much a Difference matters.
type Severity int

// The severities, in rising order.
const (
	// Cosmetic is the same value in another spelling, such as null and no property.
	Cosmetic Severity = iota + 1
	// Dropped is a property that Go has no field for.
	Dropped
	// Respelled is a form that Java reads but would not write, such as a number for a
	// Date that it writes as text.
	Respelled
	// Breaking is a form that Java cannot read, or reads as another value.
	Breaking
)

// Difference is a place where Go does not write what Java did.
type Difference struct { //nolint:errname // most are no errors
	Severity Severity
	Path     string // such as "items[0].price"; empty for the whole payload
	Java, Go any    // the trees there
	Cause    error  // why Go can write nothing at all, if it cannot
}

func (d Difference) Error() string {
	if d.Cause != nil {
		return "Go cannot write it: " + d.Cause.Error()
	}
	text := fmt.Sprintf("Java writes %s, and Go would write %s", show(d.Java), show(d.Go))
	if d.Severity == Dropped {
		text = fmt.Sprintf("Java writes %s, and the class has no such field", show(d.Java))
	}
	if d.Path != "" {
		quoted := fmt.Sprintf("%.200q", d.Path)
		text = "at " + quoted[1:len(quoted)-1] + ": " + text
	}
	return text
}

// Worst returns the first of the most severe differences. It is zero if there are none.
func Worst(differences []Difference) (worst Difference) {
	for _, d := range differences {
		if d.Severity > worst.Severity {
			worst = d
		}
	}
	return worst
}

// Compare returns the differences between the trees of Java's payload and of Go's.
func Compare(java, golang any) []Difference { return compare("", java, golang) }

func compare(path string, java, golang any) []Difference {
	differ := func(severity Severity) []Difference { return []Difference{{severity, path, java, golang, nil}} }
	javaClassed, javaNames := java.(Classed)
	goClassed, goNames := golang.(Classed)
	switch {
	case java == nil && golang == nil:
		return nil
	case java == nil || golang == nil: // a Go type with no null, or a zero time
		return differ(Cosmetic)
	case javaNames && goNames && javaClassed.Wrapped == goClassed.Wrapped:
		// Decoding has checked that the class suits the Go type.
		return compare(path, javaClassed.Value, goClassed.Value)
	case javaNames && !goNames && !strings.HasPrefix(javaClassed.Class, "java.") && javaClassed.Value == scalar(golang):
		return differ(Respelled) // an enum that an any holds as a string
	case javaNames || goNames:
		return differ(Breaking)
	}
	switch java := java.(type) {
	case map[string]any:
		if golang, ok := golang.(map[string]any); ok {
			return compareObjects(path, java, golang)
		}
	case []any:
		if golang, ok := golang.([]any); ok {
			return compareLists(path, java, golang)
		}
	default:
	}
	if reflect.DeepEqual(java, golang) {
		return nil
	}
	return differ(judgeScalars(java, golang))
}

// scalar returns nil for a tree that == cannot compare.
func scalar(tree any) any {
	switch tree.(type) {
	case string, json.Number, bool, int64, float64:
		return tree
	}
	return nil
}

func compareObjects(path string, java, golang map[string]any) (differences []Difference) {
	prefix := path
	if path != "" {
		prefix += "."
	}
	for _, name := range slices.Sorted(maps.Keys(java)) {
		switch value, has := golang[name]; {
		case has:
			differences = append(differences, compare(prefix+name, java[name], value)...)
		case java[name] == nil:
			differences = append(differences, Difference{Severity: Cosmetic, Path: prefix + name})
		default:
			differences = append(differences, Difference{Severity: Dropped, Path: prefix + name, Java: java[name]})
		}
	}
	for name, value := range golang {
		if _, has := java[name]; !has { // null or zero, which is what Java reads for none
			differences = append(differences, Difference{Severity: Cosmetic, Path: prefix + name, Go: value})
		}
	}
	return differences
}

// compareLists takes two lists for sets if they differ only in their order.
func compareLists(path string, java, golang []any) []Difference {
	if len(java) != len(golang) {
		return []Difference{{Severity: Breaking, Path: path, Java: java, Go: golang}}
	}
	inOrder := func(java, golang []any) (differences []Difference) {
		for i := range java {
			differences = append(differences, compare(path+"["+strconv.Itoa(i)+"]", java[i], golang[i])...)
		}
		return differences
	}
	differences := inOrder(java, golang)
	if worst := Worst(differences).Severity; worst > Dropped {
		if asSets := inOrder(sorted(java), sorted(golang)); Worst(asSets).Severity < worst {
			return asSets
		}
	}
	return differences
}

// sorted orders the scalars in a list. Go keeps the order of other elements.
func sorted(list []any) []any {
	key := func(element any) string {
		if classed, ok := element.(Classed); ok {
			element = classed.Value
		}
		return fmt.Sprint(scalar(element))
	}
	return slices.SortedStableFunc(slices.Values(list), func(a, b any) int { return cmp.Compare(key(a), key(b)) })
}

func judgeScalars(java, golang any) Severity {
	javaText, javaIsText := java.(string)
	goText, goIsText := golang.(string)
	switch {
	case sameNumber(fmt.Sprint(scalar(java)), fmt.Sprint(scalar(golang))) && (!javaIsText || !goIsText):
		return Cosmetic // Jackson reads "42" and 42 alike
	case javaIsText && goIsText && strings.HasPrefix(javaText, goText+"["):
		return Cosmetic // a ZonedDateTime with its region
	case javaIsText && goIsText && sameInstant(javaText, goText):
		return Cosmetic
	case javaIsText && !goIsText:
		return Respelled // Jackson always reads a time or an enum as numbers
	}
	return Breaking
}

// sameInstant is for a mapper whose zone has more than one offset.
func sameInstant(java, golang string) bool {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		a, errA := time.Parse(layout, java)
		b, errB := time.Parse(layout, golang)
		if errA == nil && errB == nil && strings.Contains(java, ".") == strings.Contains(golang, ".") {
			return a.Equal(b)
		}
	}
	return false
}

// sameNumber compares two spellings. Jackson takes an integer for an Instant as
// milliseconds, and one with a fraction as seconds, so those two differ.
func sameNumber(java, golang string) bool {
	if golang == java+".000000000" {
		return false
	}
	a, errA := strconv.ParseFloat(java, 64)
	b, errB := strconv.ParseFloat(golang, 64)
	if isInteger := !strings.ContainsAny(java, ".eE"); isInteger && math.Abs(a) >= 1<<53 { // which a float64 rounds
		return errA == nil && java == golang
	}
	return errA == nil && errB == nil && a == b
}

// show returns the start of a tree as Jackson would write it.
func show(tree any) string {
	switch tree := tree.(type) {
	case nil:
		return "null"
	case Classed:
		if tree.Wrapped {
			return fmt.Sprintf("[%.100q,%s]", tree.Class, show(tree.Value))
		}
		return fmt.Sprintf(`{"@class":%.100q,…}`, tree.Class)
	case map[string]any:
		return "{…}"
	case []any:
		var parts []string
		for _, element := range tree[:min(len(tree), 7)] {
			if _, nested := element.([]any); nested {
				element = json.Number("[…]")
			}
			parts = append(parts, show(element))
		}
		if len(tree) > len(parts) {
			parts = append(parts, "…")
		}
		return "[" + strings.Join(parts, ",") + "]"
	case string:
		return fmt.Sprintf("%.60q", tree)
	default:
		return fmt.Sprintf("%.60s", fmt.Sprint(tree))
	}
}
