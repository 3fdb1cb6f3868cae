package structgen

import (
	"slices"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
)

// interfaceFor returns the interface for a class and its subclasses, or nil if
// there are none, or the options do not ask for them. Type names always need it.
func (g *generator) interfaceFor(c *javaclass.Class, via *trail) (*decl, error) {
	key := declKey{class: c, iface: true}
	if d := g.byKey[key]; d != nil || !g.Subclasses && !c.NamesSubtypes() || c.IsFinal() || c.IsEnum() {
		return d, nil
	}
	names, err := g.loader.Path.Subtypes(c.Name)
	if err != nil {
		return nil, err
	}
	var members []*javaclass.Class
	for _, name := range names {
		if g.omitted.Match(name) {
			continue
		}
		sub, err := g.loader.Load(name)
		if err != nil {
			return nil, subclassTrail(nil, name).explain(err)
		}
		if isBody := sub.Parent != nil && sub.Parent.IsEnum(); !isBody && !sub.IsAbstract() {
			members = append(members, sub)
		}
	}
	if len(members) == 0 {
		return nil, nil
	}
	if !c.IsAbstract() {
		members = slices.Insert(members, 0, c)
	}
	d, err := g.need(key, via)
	for i := 0; err == nil && i < len(members); i++ {
		var member *decl
		if member, err = g.need(declKey{class: members[i]}, subclassTrail(via, members[i].Name)); err == nil {
			d.members = append(d.members, member)
		}
	}
	return d, err
}

func subclassTrail(from *trail, name string) *trail {
	return &trail{from, "the subclass " + javaclass.Printable(name)}
}

// polymorphic maps a type whose objects may be of several classes.
func (g *generator) polymorphic(t *classfile.Type, c *javaclass.Class, iface *decl, at site) goType {
	if !slices.Contains(at.decl.holds, c) {
		at.decl.holds = append(at.decl.holds, c)
	}
	// Go has one struct for a generic subclass wherever it appears, but Java
	// leaves out the class of a value if this declaration implies it.
	for _, member := range g.subclassesOf(c) {
		if len(member.class.Params) == 0 {
			continue
		}
		reason := "the generic class " + member.class.Name + " is one of several that " + javaclass.Printable(t.String()) + " can hold"
		if !member.class.IsRecord() && slices.ContainsFunc(t.Args, g.loader.IsFinal) {
			at.decl.obstacles.add(javaclass.Kryo, reason)
		}
		if slices.ContainsFunc(t.Args, func(arg *classfile.Type) bool { return g.loader.IsFinal(arg) && !sameWhenOpen(arg) }) {
			at.decl.obstacles.add(javaclass.Jackson, reason)
		}
	}
	if iface == nil {
		return open(at)
	}
	at.decl.obstacles.add(javaclass.Jackson, unnamedHolder(c, iface))
	return goType{expr: iface.name, declared: classfile.Object.Name}
}

// subclassesOf returns the types in the source whose values fit one of the classes.
func (g *generator) subclassesOf(classes ...*javaclass.Class) (found []*decl) {
	for _, d := range g.decls {
		fits := func(c *javaclass.Class) bool { return d.class.Is(c.Name) }
		if !d.iface && d.heir == nil && !d.class.IsAbstract() && slices.ContainsFunc(classes, fits) {
			found = append(found, d)
		}
	}
	return found
}

// needClass returns the struct or the enum for a class, and the interface for its subclasses.
// Either may be nil.
func (g *generator) needClass(c *javaclass.Class, via *trail) (d, iface *decl, err error) {
	if iface, err = g.interfaceFor(c, via); err == nil && !isInterface(c) {
		d, err = g.need(declKey{class: c}, via)
	}
	return d, iface, err
}
