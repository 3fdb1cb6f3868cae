package objectmapper

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Traits are what a class says about a field, from which the mapper's settings
// make its names.
type Traits struct {
	// Fixed says that an annotation gave the name, so no naming strategy changes it.
	Fixed bool
	// Private says that a mapper which goes by getters finds none of that name.
	Private bool
	// Getter is a method that returns the field under another name, as isPaid()
	// does isPaid. GetterName is that name, if an annotation gave it.
	Getter, GetterName string
	// Param is the name that an annotation on the constructor's parameter gives.
	Param string
	// AsString says that an annotation has a number or a time written as a string.
	AsString bool
}

// Names are those of one field in a payload.
type Names struct {
	Written []string // never empty
	Read    []string // Written, and those that another mapper would write
	// Hidden says that Java does not write the field at all, though it may read it.
	Hidden bool
}

// Names returns the names of a field that would otherwise be called name.
func (s *Settings) Names(name string, traits Traits) Names {
	own := name
	if !traits.Fixed {
		own = s.Naming.Apply(name)
	}
	names := Names{Written: []string{own}, Read: []string{own}}
	if traits.Param != "" {
		if names.Read = append(names.Read, traits.Param); !s.NoParameterNames {
			names.Written[0] = traits.Param
		}
		return names
	}
	private := traits.Private && s.UsesGetters()
	if traits.Getter == "" {
		names.Hidden = private
		return names
	}
	other := BeanName(traits.Getter, s.Jackson3)
	if s.Jackson3 && strings.EqualFold(other, name) { // it takes getURL() for the field uRL
		other = name
	}
	other = cmp.Or(traits.GetterName, s.Naming.Apply(other))
	names.Read = slices.Compact(append(names.Read, other))
	if private {
		names.Written[0] = other
	} else if s.UsesGetters() || strings.HasPrefix(traits.Getter, "is") {
		names.Written = names.Read
	}
	return names
}

// BeanName returns the name that Jackson derives from a getter's or a setter's.
// Of getURLPath, Jackson 2 makes urlpath, and Jackson 3 URLPath.
func BeanName(method string, jackson3 bool) string {
	for _, prefix := range []string{"get", "is", "set"} {
		name, ok := strings.CutPrefix(method, prefix)
		if !ok || name == "" {
			continue
		}
		rest := strings.TrimLeftFunc(name, unicode.IsUpper)
		capitals := strings.TrimSuffix(name, rest)
		if jackson3 && len([]rune(capitals)) > 1 {
			return name
		}
		return strings.ToLower(capitals) + rest
	}
	return method
}
