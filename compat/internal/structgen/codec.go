package structgen

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Codec is a variable that holds a queue's codec.
type Codec struct {
	Name string
	Root string   // the class of the payloads
	Held []string // the classes for WithClasses

	Family   compat.Format // FormatUnknown for text, whose Call has no type parameter
	Call     string        // such as "kryo.New"
	Options  []string
	Around   []string // the calls that it stands in, outermost first, each up to its argument
	Packages []string // under compat

	Proven int // on how many payloads
	Notes  []string
}

// classes returns those of the app that need a type.
func (c *Codec) classes() []string {
	element := strings.TrimSuffix(strings.TrimPrefix(strings.TrimLeft(c.Root, "["), "L"), ";")
	if !strings.HasPrefix(c.Root, "[") {
		element = c.Root
	}
	return slices.DeleteFunc(append([]string{element}, c.Held...), func(class string) bool {
		return javaclass.InJDK(class) || len(class) == 1 || schema.Natural(class) != nil
	})
}

// codecVariable refuses the codec if a class that no sampled payload had is beyond it.
func (p *printer) codecVariable() error {
	c := p.Codec
	if !token.IsIdentifier(c.Name) || c.Name == "_" || p.names[c.Name] {
		return fmt.Errorf("%.80q is taken, or is not a name for a Go variable; give the codec another with --name", c.Name)
	}
	root, err := p.rootType()
	if err = errors.Join(err, p.obstacleTo(c.Family)); err != nil {
		return err
	}
	call, options := c.Call, slices.Clone(c.Options)
	if c.Family != compat.FormatUnknown {
		call += "[" + root.expr + "]"
	}
	if len(root.options) > 0 {
		options = append(options, fmt.Sprintf("%v.WithTag(%q)", c.Family, strings.Join(root.options, ",")))
	}
	if held := p.heldTypes(root); len(held) > 0 {
		options = append(options, fmt.Sprintf("%v.WithClasses(%s...)", c.Family, p.classList(held)))
	}
	arguments := strings.Join(options, ", ")
	if len(options) > 1 {
		arguments = "\n" + strings.Join(options, ",\n") + ",\n"
	}
	p.imports[compatPath] = true
	for _, name := range c.Packages {
		p.imports[compatPath+"/"+name] = true
	}
	if slices.ContainsFunc(c.Around, func(call string) bool { return strings.HasPrefix(call, "compress.") }) {
		p.imports[compatPath+"/compress"] = true
	}
	p.printf("\n// %s reads and writes the queue's items as Java does. It is proven on %d of them.\n", c.Name, c.Proven)
	for _, note := range c.Notes {
		p.printf("//\n%s", comment(note))
	}
	p.printf("var %s compat.Codec[%s] = %s%s(%s)%s\n", c.Name, root.expr, strings.Join(c.Around, ""), call, arguments, strings.Repeat(")", len(c.Around)))
	return nil
}

// rootType returns the codec's type, which is no pointer.
func (p *printer) rootType() (goType, error) {
	class := p.Codec.Root
	if collection := schema.Collections[class]; collection.Kind != 0 && javaclass.CollectionOf(class).Kind == 0 {
		for _, declared := range []string{"java.util.List", "java.util.Set", "java.util.Map"} {
			if collection.Is(declared) {
				class = declared // Go writes the usual class in place of List.of and its kin
			}
		}
	}
	t, err := classfile.ForName(class)
	if err != nil {
		return goType{}, err
	}
	root, err := p.goType(t, site{decl: &decl{declKey: declKey{class: &javaclass.Class{Class: &classfile.Class{}}}}, role: inside})
	root.expr = strings.TrimPrefix(root.expr, "*")
	return root, err
}

// heldTypes returns the types that the codec's interfaces can hold, and no struct lists.
func (p *printer) heldTypes(root goType) (held []*decl) {
	for _, d := range p.decls {
		isRoot := d.iface && strings.TrimLeft(root.expr, "[]") == d.name
		switch isHeld := d.heir == nil && slices.Contains(p.Codec.Held, d.class.Name); {
		case isRoot || d.iface && isHeld:
			held = append(held, d.members...)
		case isHeld && !d.class.IsAbstract():
			held = append(held, d)
		}
	}
	slices.SortFunc(held, func(a, b *decl) int { return strings.Compare(a.name, b.name) })
	return slices.Compact(held)
}

func (p *printer) obstacleTo(family compat.Format) error {
	for _, d := range p.decls {
		if reason := d.obstacles[javaclass.ViewOf(family)]; reason != "" && family != compat.FormatUnknown {
			return d.via.explain(fmt.Errorf("the queue's codec, %v, cannot carry %s: %s", family, d.class.Name, reason))
		}
	}
	return nil
}

// comment breaks a text into lines.
func comment(text string) string {
	const width = 100
	var lines strings.Builder
	line := "//"
	for word := range strings.FieldsSeq(text) {
		if len(line)+len(word) >= width && line != "//" {
			lines.WriteString(line + "\n")
			line = "//"
		}
		line += " " + word
	}
	return lines.String() + line + "\n"
}
