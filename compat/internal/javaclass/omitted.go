package javaclass

import (
	"maps"
	"slices"
	"strings"
)

// Omitted has the fields and classes that a user leaves out, with whether each has matched.
type Omitted map[string]bool

// NewOmitted takes names like com.shop.Order.locale. A nested class may have a dot for its $.
func NewOmitted(names []string) Omitted {
	o := make(Omitted)
	for _, name := range names {
		o[name] = false
	}
	return o
}

// Match reports whether a class, or a class's field, is left out.
func (o Omitted) Match(name string) (matched bool) {
	for given := range o {
		if strings.ReplaceAll(given, "$", ".") == strings.ReplaceAll(name, "$", ".") {
			o[given], matched = true, true
		}
	}
	return matched
}

// Unmatched returns, sorted, the names that Match has not met.
func (o Omitted) Unmatched() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o)), func(name string) bool { return o[name] })
}
