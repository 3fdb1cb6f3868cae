// Package structcheck compares the Go types of a codec with Java's classes.
package structcheck

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// maxSteps stops a class like Nest<T> { Nest<List<T>> next; }, whose types never repeat.
const maxSteps = 1_000_000

type checker struct {
	loader  *javaclass.Loader
	view    javaclass.View
	mapper  *objectmapper.Settings // of Jackson and MessagePack
	omitted javaclass.Omitted

	visited     map[visit]bool
	steps       int
	differences []string
}

// visit is a struct as one Java type.
type visit struct {
	inside *schema.Struct
	java   string
	raw    bool
}

// Check returns an error with a line for each difference, or nil.
func Check(loader *javaclass.Loader, s *schema.Schema, format compat.Format, omitted []string) error {
	c := &checker{loader: loader, view: javaclass.ViewOf(format), mapper: s.Mapper(), omitted: javaclass.NewOmitted(omitted), visited: make(map[visit]bool)}
	for _, t := range slices.Concat([]*schema.Type{s.Root}, s.Registered) {
		c.undeclared(t, site{where: t.Go.String()})
	}
	for _, name := range c.omitted.Unmatched() {
		c.report(javaclass.Printable(name), "is given as omitted, but is no field that a struct lacks")
	}
	if c.steps > maxSteps {
		c.report(s.Root.Go.String(), "the check gave up after %d types", maxSteps)
	}
	if len(c.differences) == 0 {
		return nil
	}
	slices.Sort(c.differences)
	return errors.New(strings.Join(slices.Compact(c.differences), "\n"))
}

func (c *checker) report(where, format string, args ...any) {
	c.differences = append(c.differences, where+": "+fmt.Sprintf(format, args...))
}

// undeclared checks a value of which Java knows only the class that it names.
func (c *checker) undeclared(t *schema.Type, at site) {
	switch {
	case t.Kind == schema.Object && t.Class == "":
		c.report(at.where, "%v needs a method JavaClass() string that names its Java class", t.Go)
	case t.Class != "" && t.Class[0] != '[' && !javaclass.InJDK(t.Class):
		at.raw = true
		c.class(t, classfile.Named(t.Class), at)
	default:
		for _, inner := range []*schema.Type{t.Key, t.Elem} {
			if inner != nil {
				c.undeclared(inner, at)
			}
		}
	}
}

// class checks a Go type that stands for a class on the classpath.
func (c *checker) class(t *schema.Type, java *classfile.Type, at site) {
	class, err := c.loader.Load(java.Name)
	if err != nil {
		c.report(at.where, "%v", err)
		return
	}
	c.obstacles(class)
	if obstacle := c.loader.KryoGenericsObstacle(class, java); obstacle != "" && c.view == javaclass.Kryo && !at.raw {
		c.report(at.where, "this codec cannot carry it: %s", obstacle)
	}
	isCollection := t.Kind == schema.List || t.Kind == schema.Map
	switch {
	case class.IsEnum() != (t.Kind == schema.Enum):
		c.report(class.Name, "%s, but %v %s JavaConstants", choose(class.IsEnum(), "is an enum", "is no enum"), t.Go, choose(class.IsEnum(), "has no", "has"))
	case class.IsEnum():
		c.enum(t, class)
	case c.view != javaclass.Serial && (isCollection || class.CollectionKind() != 0):
		c.finality(t, class)
		c.subclassContents(t, class, java, at)
	default:
		if key := (visit{t.Struct, qualified(at.substitute(java, 0)), at.raw}); !c.visited[key] {
			c.visited[key] = true
			c.finality(t, class)
			c.object(t, class, java, at)
		}
	}
}

func (c *checker) finality(t *schema.Type, class *javaclass.Class) {
	switch record := t.Struct != nil && t.Struct.Record; {
	case t.Class == "":
	case class.IsRecord() != record:
		c.report(class.Name, "is %s record, so %v %s the method JavaRecord", choose(record, "no", "a"), t.Go, choose(record, "must not have", "needs"))
	case class.IsFinal() != t.Final && c.view != javaclass.Serial:
		c.report(class.Name, "is %s, so %v %s the method JavaFinal", choose(t.Final, "not final", "final"), t.Go, choose(t.Final, "must not have", "needs"))
	}
}

func (c *checker) obstacles(class *javaclass.Class) {
	for _, obstacle := range class.Obstacles(c.view) {
		c.report(class.Name, "this codec cannot carry it: %s", obstacle)
	}
	if err := class.CheckSuperclass(); err != nil {
		c.report(class.Name, "%v", err)
	}
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
