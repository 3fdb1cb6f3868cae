package structcheck

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

func (c *checker) enum(t *schema.Type, class *javaclass.Class) {
	if c.view == javaclass.Jackson {
		c.jsonConstants(t, class)
	}
	for ordinal, constant := range class.Constants {
		where := class.Name + "." + javaclass.Printable(constant.Name)
		position, err := t.OrdinalOf(constant.Name)
		if err != nil {
			c.report(where, "the JavaConstants of %v lack it", t.Go)
			continue
		}
		if position != ordinal && (c.view == javaclass.Kryo || c.view == javaclass.Jackson && c.mapper.Enums == objectmapper.EnumOrdinal) {
			c.report(where, "has the ordinal %d, but %d in the JavaConstants of %v", ordinal, position, t.Go)
		}
		ours := t.Constants[position]
		if ours.Class != constant.Class && c.view != javaclass.Serial {
			c.report(where, "its class is %s, but the JavaConstants of %v make it %s; \"NAME{}\" stands for a constant with a body",
				javaclass.Printable(constant.Class), t.Go, ours.Class)
		}
	}
	for _, ours := range t.Constants {
		if !slices.ContainsFunc(class.Constants, func(theirs classfile.Constant) bool { return theirs.Name == ours.Name }) {
			c.report(class.Name, "has no constant %s, which %v lists", strconv.Quote(ours.Name), t.Go)
		}
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string cannot fail
	return string(encoded)
}
