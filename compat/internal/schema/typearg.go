package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Go type argument does not say all that Java's does: Box[time.Time] may be
// Box<Date> or Box<Instant>. So a struct names its variables, as in "typevar=T",
// and each use of it gives them their options, as in "T.instant".
var (
	argumentOption = regexp.MustCompile(`^\p{Lu}[\pL\pN_]*\.`)
	namedVariable  = regexp.MustCompile(`^((?:[\pL\pN_]+\.)*)typevar=([\pL\pN_]+)$`)
)

// boundVariable is what apply leaves of a named variable.
const boundVariable = "typevar="

// typeArgs are the options of one use of a generic struct.
type typeArgs struct {
	words   []string // each starts with the name of a variable
	unknown bool     // Java does not know the arguments here
}

// apply replaces each named variable in a field's tag with its argument's options.
func (a typeArgs) apply(tag []string) (applied []string) {
	for _, word := range tag {
		match := namedVariable.FindStringSubmatch(word)
		if match == nil {
			applied = append(applied, word)
			continue
		}
		prefix, variable := match[1], match[2]
		applied = append(applied, prefix+boundVariable)
		if a.unknown {
			applied = append(applied, prefix+"object")
		}
		for _, option := range a.words {
			if rest, ok := strings.CutPrefix(option, variable+"."); ok {
				applied = append(applied, prefix+rest)
			}
		}
	}
	return applied
}

// addArgument keeps the words sorted and distinct, so that a struct that refers
// to itself comes back to the same ones.
func (o *options) addArgument(word string) error {
	if strings.Count(word, ".") > MaxDepth {
		return fmt.Errorf("the tag option %.40q… grows without end", word)
	}
	if i, found := slices.BinarySearch(o.args, word); !found {
		o.args = slices.Insert(o.args, i, word)
	}
	return nil
}

// superclassArgs reads the tag of an embedded struct.
func superclassArgs(tag []string) (typeArgs, error) {
	var o options
	for _, word := range tag {
		if !argumentOption.MatchString(word) {
			return typeArgs{}, fmt.Errorf("a superclass takes no tag option but those of its type arguments, and has %q", word)
		}
		if err := o.addArgument(word); err != nil {
			return typeArgs{}, err
		}
	}
	return typeArgs{words: o.args}, nil
}
