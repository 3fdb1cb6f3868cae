package structgen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/javaclass"
)

// release is an earlier release of the Java program. Its fields refer to the current
// types, so only the classes that have changed or gone need types of their own.
type release struct {
	*generator

	current map[*decl]*decl  // the current type of each class that still has one
	renamed map[*decl]string // the name of this release's type for each current one that has changed
}

// addPrevious reads the earlier releases. The current types must have their names.
func (g *generator) addPrevious() error {
	for i, loader := range g.Previous {
		suffix := "Previous"
		if i > 0 {
			suffix += strconv.Itoa(i + 1)
		}
		r, err := g.newRelease(loader, suffix)
		if err != nil {
			return fmt.Errorf("in the previous classes: %w", err)
		}
		g.releases = append(g.releases, r)
	}
	return nil
}

func (g *generator) newRelease(loader *javaclass.Loader, suffix string) (*release, error) {
	r := &release{newGenerator(loader, g.Options), make(map[*decl]*decl), make(map[*decl]string)}
	r.names = g.names
	r.Classes = slices.DeleteFunc(slices.Clone(g.Classes), func(name string) bool { return !loader.Path.Has(BinaryName(loader, name)) })
	if len(r.Classes) == 0 {
		return nil, fmt.Errorf("there is no %s", javaclass.Printable(g.Classes[0]))
	}
	if err := r.plan(func() { r.nameAfter(g, suffix) }); err != nil {
		return nil, err
	}
	for _, d := range r.decls {
		now := r.current[d]
		if now == nil || d.iface || !r.hasChanged(g, d) {
			continue
		}
		if r.constraints(d) != g.constraints(now) {
			return nil, fmt.Errorf("the type parameters of %s have changed, so one Go type cannot stand for both versions", d.class.Name)
		}
		r.renamed[now] = g.names.claim(now.name + suffix)
	}
	return r, nil
}

// nameAfter gives each type the name of the current one for its class, if there is one.
func (r *release) nameAfter(g *generator, suffix string) {
	identity := func(d *decl) string {
		if d.heir != nil {
			return d.class.Name + " in " + d.heir.Name
		}
		return fmt.Sprint(d.class.Name, d.iface, d.class.IsEnum())
	}
	current := make(map[string]*decl)
	for _, d := range g.decls {
		current[identity(d)] = d
	}
	for _, d := range r.decls {
		switch now := current[identity(d)]; {
		case now != nil:
			r.current[d], d.name = now, now.name
		case d.iface:
			d.name, d.list = g.names.claim("Any"+qualified(d.class, 0)+suffix), g.names.claim(qualified(d.class, 0)+suffix+"Classes")
		default:
			d.name = g.names.claim(qualified(d.class, 0) + suffix)
		}
	}
}

func (r *release) hasChanged(g *generator, d *decl) bool {
	now := r.current[d]
	return now == nil || r.draft(d) != g.draft(now) || d.parent != nil && r.hasChanged(g, d.parent)
}

// draft returns the source of a struct or an enum, and leaves the generator as it was.
func (g *generator) draft(d *decl) string {
	scratch, detached := *g, *d
	scratch.names, scratch.imports = make(names), make(map[string]bool)
	p := &printer{generator: &scratch}
	p.declare(&detached)
	return p.String()
}

func (g *generator) constraints(d *decl) (list string) {
	for i := range d.params {
		list += strconv.FormatBool(g.generics.keys[param{d.class, i}])
	}
	return list
}

// previousVersions writes JavaVersions, and the types of the earlier releases.
func (p *printer) previousVersions() {
	for _, d := range p.decls {
		if p.hasVersions(d) {
			p.versionsMethod(d)
		}
	}
	for _, r := range p.releases {
		old := &printer{generator: r.generator}
		for _, d := range r.decls {
			old.previousType(r, d, p.generator)
		}
		p.printf("%s", old)
		maps.Copy(p.imports, r.imports)
	}
}

// hasVersions is also true of a new subclass of a changed class, to which Go would
// promote that class's method.
func (g *generator) hasVersions(d *decl) bool {
	return d != nil && (slices.ContainsFunc(g.releases, func(r *release) bool { return r.renamed[d] != "" }) || g.hasVersions(d.parent))
}

func (p *printer) versionsMethod(d *decl) {
	p.imports[compatPath] = true
	zero := func(name string) string {
		if d.class.IsEnum() {
			return name + `("")`
		}
		return name + bracketed(d.params) + "{}"
	}
	values := []string{zero(d.name)}
	for _, r := range p.releases {
		if name := r.renamed[d]; name != "" {
			values = append(values, zero(name))
		} else {
			values = append(values, values[0])
		}
	}
	write := ""
	if p.WriteVersion != nil {
		write = ", Write: " + values[*p.WriteVersion]
	}
	p.printf("\n// JavaVersions has the codecs read the class's earlier versions too.\n")
	p.method(d, "JavaVersions() compat.Versions {\nreturn compat.Versions{Previous: %s%s}\n}", composite("[]compat.Class", values[1:]), write)
}

func (p *printer) previousType(r *release, d *decl, g *generator) {
	now := r.current[d]
	if now != nil && r.renamed[now] == "" {
		return
	}
	printed := d
	if now != nil { // a copy implements no interface, and is in no list of classes
		printed = new(*d)
		printed.name, printed.earlier = r.renamed[now], true
	}
	if name := r.renamed[r.current[d.parent]]; name != "" {
		printed.embedded = new(*d.embedded)
		printed.embedded.expr = name + strings.TrimPrefix(d.embedded.expr, d.parent.name)
	}
	p.declare(printed)
	if now != nil {
		return
	}
	for _, member := range d.members {
		if r.current[member] != nil {
			p.method(member, "is%s() {}", d.name)
		}
	}
	for parent := d.parent; parent != nil; parent = parent.parent {
		if g.hasVersions(r.current[parent]) {
			p.method(d, "JavaVersions() compat.Versions { return compat.Versions{} }")
			return
		}
	}
}

// membersOf returns an interface's classes, with those that only earlier releases have.
func (g *generator) membersOf(iface *decl) []*decl {
	members := slices.Clone(iface.members)
	for _, r := range g.releases {
		for old, now := range r.current {
			if now != iface {
				continue
			}
			for _, d := range old.members {
				if r.current[d] == nil && !slices.ContainsFunc(members, func(m *decl) bool { return m.class.Name == d.class.Name }) {
					members = append(members, d)
				}
			}
		}
	}
	return members
}
