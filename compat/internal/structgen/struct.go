package structgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// field is a line of a struct.
type field struct {
	goType

	name     string
	javaName string // empty if the Go name implies it
	json     string
	comment  string
}

// fill works out the inside of a struct or an enum.
func (g *generator) fill(d *decl) {
	c, viewer := d.class, cmp.Or(d.heir, d.class)
	d.embedded, d.fields, d.holds = nil, nil, nil
	d.obstacles = obstacles{javaclass.Kryo: c.KryoObstacle(), javaclass.Jackson: c.JacksonObstacle(), javaclass.Serial: c.SerialObstacle()}
	if c.IsEnum() {
		g.fieldCount += len(c.Constants)
		return
	}
	d.params = g.names.forParams(c)
	taken := methodNames()
	contents, err := viewer.ContentsField()
	if err != nil && !viewer.IsAbstract() {
		g.errs = append(g.errs, d.via.explain(err))
		return
	}
	if err := g.inherit(d, taken); err != nil {
		g.errs = append(g.errs, (&trail{d.via, c.Name + " extends " + c.Super.Name}).explain(err))
	}
	properties := make(map[string]bool)
	for _, p := range g.propertiesOf(viewer) {
		if g.fieldCount++; p.Owner != c || len(g.errs) >= maxErrors {
			continue
		}
		if p.Name != "" && (properties[p.Name] || !fitsTags(p)) {
			p.Name, p.Obstacle = "", "has a name that is taken, or that no tag can hold"
		}
		properties[p.Name] = true
		at := site{decl: d, via: &trail{d.via, c.Name + "." + javaclass.Printable(p.Implicit)}}
		if err := g.addField(at, p, p.Field != nil && p.Field == contents, taken); err != nil {
			g.errs = append(g.errs, at.via.explain(err))
		}
	}
}

// propertiesOf returns only the fields of a collection, whose properties Jackson ignores.
func (g *generator) propertiesOf(c *javaclass.Class) []javaclass.Property {
	properties, ok := g.properties[c]
	if ok {
		return properties
	}
	for _, p := range g.loader.Properties(c) {
		if c.CollectionKind() == 0 {
			properties = append(properties, p)
		} else if p.Field != nil {
			properties = append(properties, javaclass.Property{Owner: p.Owner, Field: p.Field, Type: p.Type, Implicit: p.Implicit, Name: p.Implicit})
		}
	}
	g.properties[c] = properties
	return properties
}

// inherit embeds the superclass, or adds a field for the collection that it is.
func (g *generator) inherit(d *decl, taken names) error {
	c := d.class
	at := site{decl: d, via: &trail{d.via, c.Name + " extends " + c.Super.Name}}
	if c.Parent == nil {
		if c.Extends() == nil {
			return nil
		}
		t, err := g.goType(c.Super, at.as(inField))
		name := "Elements"
		if c.CollectionKind() == schema.Map {
			name = "Entries"
		}
		t.options = slices.Insert(t.options, 0, "extends")
		d.fields = append(d.fields, field{goType: t, name: taken.claim(name), json: strings.ToLower(name)})
		return err
	}
	key := declKey{class: c.Parent}
	if viewer := cmp.Or(d.heir, c); g.changesInherited(viewer, c.Parent) {
		key.heir = viewer
	}
	parent, err := g.need(key, at.via)
	if err != nil {
		return err
	}
	parent.superclass = parent.superclass || c.IsSerializable()
	t, err := g.instantiate(parent, c.Super, at)
	d.parent, d.embedded, taken[parent.name] = parent, &field{goType: t}, true
	return err
}

// changesInherited reports whether a superclass's own struct would be wrong inside heir's.
func (g *generator) changesInherited(heir, super *javaclass.Class) bool {
	inherited := slices.DeleteFunc(slices.Clone(g.propertiesOf(heir)), func(p javaclass.Property) bool { return !super.Is(p.Owner.Name) })
	return heir.CollectionKind() != super.CollectionKind() || !slices.EqualFunc(inherited, g.propertiesOf(super), func(a, b javaclass.Property) bool {
		a.Type = b.Type
		return a == b
	})
}

func (g *generator) addField(at site, p javaclass.Property, isContents bool, taken names) error {
	d := at.decl
	if g.omitted.Match(d.class.Name + "." + p.Implicit) {
		if p.Field != nil {
			reason := "the struct omits the field " + javaclass.Printable(p.Implicit)
			d.obstacles.add(javaclass.Kryo, reason)
			d.obstacles.add(javaclass.Serial, reason)
		}
		return nil
	}
	if !fitsTag(p.Implicit) {
		return fmt.Errorf("no tag can hold the name %.200q", p.Implicit)
	}
	if p.Obstacle != "" {
		d.obstacles.add(javaclass.Jackson, "the property "+javaclass.Printable(p.Implicit)+" "+p.Obstacle)
	}
	at.layout, at.zone = p.Layout, p.Zone
	t, err := g.goType(p.Type, at.as(inField))
	if err != nil {
		return err
	}
	f := field{goType: t, name: taken.claim(exported(p.Implicit)), json: cmp.Or(p.Name, "-")}
	nameProperty(&f, p)
	if p.Field != nil && p.Field.Erased.ClassName() != t.declared && t.declared != "" {
		f.options = append(f.options, "declared="+p.Field.Erased.ClassName())
		err = schema.CheckClassName(p.Field.Erased.ClassName())
	}
	if isContents {
		f.options = append(f.options, "contents")
	}
	d.fields = append(d.fields, f)
	return err
}

// fitsTag reports whether a name can stand in a tag, where a comma would end it.
func fitsTag(name string) bool { return name != "" && name != "-" && !strings.Contains(name, ",") }

// add keeps the first reason for each view.
func (o *obstacles) add(view javaclass.View, reason string) { o[view] = cmp.Or(o[view], reason) }

func isInterface(c *javaclass.Class) bool { return c.Flags.Has(classfile.Interface) }
