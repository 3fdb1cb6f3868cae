package objstream

import (
	"fmt"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

func errNameLength(name string) error {
	return fmt.Errorf("a name has %d bytes; it must have 1 to %d", len(name), maxNameLength)
}

// checkName returns a name from the payload as UTF-8.
func (r *reader) checkName(raw string) string {
	if raw == "" || len(raw) > maxNameLength {
		r.fail(errNameLength(raw))
		return ""
	}
	if utf8.ValidString(raw) {
		return raw
	}
	r.spend(int64(len(raw))) // River can refer to one name many times
	name, err := javatext.DecodeChars(raw)
	r.fail(err)
	return name
}

// newClass gives a class the next number.
func (r *reader) newClass(c class) *class {
	if len(r.classes) == maxClasses {
		r.failf("the payload describes more than %d classes", maxClasses)
	}
	r.classes = append(r.classes, &c)
	return &c
}

// inherit completes a description. Until then a class cannot be a superclass, so
// no chain is a loop.
func (r *reader) inherit(c, super *class) {
	switch {
	case super == nil:
		c.height = 1
	case super.height == 0:
		r.failf("%.200q is its own superclass", c.name)
	case super.height >= schema.MaxDepth:
		r.fail(schema.ErrTooDeep)
	default:
		c.super, c.height = super, super.height+1
	}
}

// describedAt returns the class that the first pass found at pos, and moves past it.
func (r *reader) describedAt(pos int) *class {
	i := descriptionsBefore(r.descriptions, pos)
	if i == len(r.descriptions) || r.descriptions[i].start != pos {
		r.failf("byte %d should start a class description", pos)
		return objectClass
	}
	r.pos = r.descriptions[i].end
	return r.descriptions[i].class
}
