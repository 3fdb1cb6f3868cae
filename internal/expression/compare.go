package expression

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// classKey has an object's Java class, which a literal need not repeat.
const classKey = "@class"

// operators work on the values of payloads, literals and Expr's functions.
type operators struct {
	zone *time.Location // of a time that names none
}

// equal fails if the values, or any two at the same place inside them, are of unlike
// types. Anything can be compared with nil.
func (o operators) equal(a, b any) (bool, error) {
	switch a := a.(type) {
	case nil:
		return b == nil, nil
	case bool:
		if b, ok := b.(bool); ok {
			return a == b, nil
		}
	case map[string]any:
		if b, ok := b.(map[string]any); ok {
			return o.equalObjects(a, b)
		}
	}
	if b == nil {
		return false, nil
	}
	if left, ok := asList(a); ok {
		if right, ok := asList(b); ok {
			return o.equalLists(left, right)
		}
	}
	order, err := o.order(a, b)
	return order == 0, err
}

func (o operators) equalLists(a, b []any) (bool, error) {
	all := len(a) == len(b)
	for i := range min(len(a), len(b)) {
		equal, err := o.equal(a[i], b[i])
		if err != nil {
			return false, err
		}
		all = all && equal
	}
	return all, nil
}

func (o operators) equalObjects(a, b map[string]any) (bool, error) {
	all := true
	for name, value := range a {
		equal, err := o.equal(value, b[name])
		if err != nil {
			return false, err
		}
		all = all && (equal || name == classKey && b[name] == nil)
	}
	for name, value := range b {
		all = all && (a[name] != nil || value == nil || name == classKey)
	}
	return all, nil
}

// order returns -1, 0 or 1 for two numbers, texts, times or durations.
func (o operators) order(a, b any) (int, error) {
	left, leftIsText := a.(string)
	right, rightIsText := b.(string)
	switch {
	case leftIsText && rightIsText:
		// Text that differs can be one instant, and "09:00:00.5Z" sorts before "09:00:00Z".
		if left != right && startsWithDate(left) && startsWithDate(right) {
			if order, err := compareAs(o.toTime, time.Time.Compare, a, b); err == nil {
				return order, nil
			}
		}
		return strings.Compare(left, right), nil
	case is[time.Time](a) || is[time.Time](b):
		return compareAs(o.toTime, time.Time.Compare, a, b)
	case is[time.Duration](a) || is[time.Duration](b):
		return compareAs(toDuration, cmp.Compare, a, b)
	case isNumber(a) && isNumber(b):
		return compareNumbers(a, b)
	}
	return 0, unlike(a, b)
}

func compareAs[T any](convert func(any) (T, error), compare func(a, b T) int, a, b any) (int, error) {
	left, leftErr := convert(a)
	right, rightErr := convert(b)
	return compare(left, right), cmp.Or(leftErr, rightErr)
}

// in says no only if every element could be compared.
func (o operators) in(value, collection any) (found bool, failure error) {
	switch collection := collection.(type) {
	case nil:
		return false, nil
	case string:
		return false, fmt.Errorf("in needs a list or an object; to look inside %s, use contains", describe(collection))
	case map[string]any:
		name, isText := value.(string)
		if !isText && value != nil {
			return false, fmt.Errorf("the keys of an object are text, and %s is not", describe(value))
		}
		_, found = collection[name]
		return found && isText, nil
	}
	elements, ok := asList(collection)
	if !ok {
		return false, fmt.Errorf("in needs a list or an object, not %s", describe(collection))
	}
	for _, element := range elements {
		equal, err := o.equal(value, element)
		if equal && err == nil {
			return true, nil
		}
		failure = cmp.Or(failure, err)
	}
	return false, failure
}

// between is "value in low..high". Expr would list the integers, and so miss 19.90.
func (o operators) between(value, low, high any) (bool, error) {
	if value == nil {
		return false, nil
	}
	fromLow, lowErr := o.order(value, low)
	fromHigh, highErr := o.order(value, high)
	return fromLow >= 0 && fromHigh <= 0, cmp.Or(lowErr, highErr)
}

// asList also takes the slices of other types that some of Expr's functions return.
func asList(value any) ([]any, bool) {
	if list, ok := value.([]any); ok {
		return list, true
	}
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Slice {
		return nil, false
	}
	list := make([]any, v.Len())
	for i := range list {
		list[i] = v.Index(i).Interface()
	}
	return list, true
}

func unlike(a, b any) error {
	advice := ""
	if (is[string](a) || is[string](b)) && a != nil && b != nil {
		advice = "; text goes in quotes, and a number or a boolean does not"
	}
	return fmt.Errorf("%s cannot be compared with %s%s", describe(a), describe(b), advice)
}

func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "nil"
	case string:
		return fmt.Sprintf("the text %.40q", value)
	case bool:
		return fmt.Sprint("the boolean ", value)
	case time.Time:
		return "a time"
	case time.Duration:
		return "a duration"
	}
	switch {
	case isNumber(value):
		return fmt.Sprintf("the number %.40s", fmt.Sprint(value))
	case reflect.TypeOf(value).Kind() == reflect.Slice:
		return "a list"
	}
	return "an object"
}
