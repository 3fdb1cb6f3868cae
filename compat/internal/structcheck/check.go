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
	format  compat.Format
	mapper  *objectmapper.Settings // of Jackson and MessagePack
	omitted map[string]bool        // whether each has matched a field that the struct lacks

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
	c := &checker{loader: loader, format: format, mapper: s.Mapper(), omitted: make(map[string]bool), visited: make(map[visit]bool)}
	for _, name := range omitted {
		c.omitted[nestedWithDots(name)] = false
	}
	for _, t := range slices.Concat([]*schema.Type{s.Root}, s.Registered) {
		c.undeclared(t, site{where: t.Go.String()})
	}
	for _, name := range omitted {
		if !c.omitted[nestedWithDots(name)] {
			c.report(javaclass.Printable(name), "is given as omitted, but is no field that a struct lacks")
		}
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

func nestedWithDots(name string) string { return strings.ReplaceAll(name, "$", ".") }

func (c *checker) report(where, format string, args ...any) {
	c.differences = append(c.differences, where+": "+fmt.Sprintf(format, args...))
}

func (c *checker) isKryo() bool { return c.format == compat.FormatKryo }

func (c *checker) isJackson() bool {
	return c.format == compat.FormatJackson || c.format == compat.FormatMsgPack
}

func (c *checker) isSerial() bool { return !c.isKryo() && !c.isJackson() }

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
	if obstacle := c.loader.KryoGenericsObstacle(class, java); obstacle != "" && c.isKryo() && !at.raw {
		c.report(at.where, "this codec cannot carry it: %s", obstacle)
	}
	isCollection := t.Kind == schema.List || t.Kind == schema.Map
	switch {
	case class.IsEnum() != (t.Kind == schema.Enum):
		c.report(class.Name, "%s, but %v %s JavaConstants", choose(class.IsEnum(), "is an enum", "is no enum"), t.Go, choose(class.IsEnum(), "has no", "has"))
	case class.IsEnum():
		c.enum(t, class)
	case !c.isSerial() && (isCollection || class.CollectionKind() != 0):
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
	case class.IsFinal() != t.Final && !c.isSerial():
		c.report(class.Name, "is %s, so %v %s the method JavaFinal", choose(t.Final, "not final", "final"), t.Go, choose(t.Final, "must not have", "needs"))
	}
}

func (c *checker) obstacles(class *javaclass.Class) {
	for level := range class.Chain() {
		obstacle := level.SerialObstacle()
		if c.isKryo() {
			obstacle = level.KryoObstacle()
		} else if c.isJackson() {
			obstacle = class.JacksonObstacle()
		}
		if obstacle != "" {
			c.report(class.Name, "this codec cannot carry it: %s", obstacle)
		}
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
