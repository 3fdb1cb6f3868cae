package structgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// nameProperty gives a field the tags from which any mapper's name for it follows.
func nameProperty(f *field, p javaclass.Property) {
	if schema.JavaName(f.name) != p.Implicit {
		f.javaName = p.Implicit
	}
	// A json tag alone would be overruled by the java tag's name, or be taken for
	// the field's own name, which a naming strategy changes.
	if f.javaName != "" && f.json != p.Implicit || p.Traits.Fixed && f.json == p.Implicit {
		f.options = append(f.options, "property="+f.json)
	}
	f.options = append(f.options, schema.TraitOptions(p.Traits)...)
	if p.Field == nil {
		f.options, f.json = append(f.options, "getter"), f.json+",omitzero"
		f.comment = "only Jackson writes it; it is not among the object's fields"
	}
}

// fitsTags reports whether tags can hold each name of a property.
func fitsTags(p javaclass.Property) bool {
	return fitsTag(p.Name) && !strings.Contains(p.Traits.Getter+p.Traits.GetterName+p.Traits.Param, ",")
}

// skipped returns the tag options for the properties that Java writes and d has
// no field for. Without them, an object with no other property would not decode.
func (g *generator) skipped(d *decl) (options []string) {
	viewer := cmp.Or(d.heir, d.class)
	properties := g.propertiesOf(viewer)
	var names []string
	if viewer.CollectionKind() == 0 {
		names = viewer.Computed(d.class, properties)
	}
	for _, p := range properties {
		if p.Owner == d.class && g.omitted.Match(d.class.Name+"."+p.Implicit) {
			names = append(names, p.Name)
		}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !fitsTag(name) }) {
		options = append(options, "skip="+name)
	}
	return options
}

var inclusionNames = map[compat.Inclusion]string{
	compat.AsExistingProperty: "AsExistingProperty", compat.AsWrapperObject: "AsWrapperObject", compat.AsWrapperArray: "AsWrapperArray",
}

func (p *printer) typeName(d *decl) {
	name, _ := d.class.TypeName()
	if name == nil {
		return
	}
	fields := []string{"Name: " + strconv.Quote(name.Name)}
	if name.Include != compat.AsProperty {
		fields = append(fields, "Include: compat."+inclusionNames[name.Include])
	}
	if name.Property != "" {
		fields = append(fields, "Property: "+strconv.Quote(name.Property))
	}
	p.imports[compatPath] = true
	p.printf("\n")
	p.method(d, "JavaTypeName() compat.TypeName {\nreturn compat.TypeName{%s}\n}", strings.Join(fields, ", "))
}

func (p *printer) toString(d *decl) {
	texts, differs := p.loader.ToStrings(d.class)
	if !differs {
		return
	}
	if p.printf("\n"); texts == nil {
		p.printf("// JavaToString is nil because only running toString() would tell what it returns.\n")
		p.method(d, "JavaToString() []string { return nil }")
		return
	}
	p.method(d, "JavaToString() []string {\nreturn %s\n}", composite("[]string", quoted(texts)))
}

// unnamedHolder returns why Jackson cannot go by the type names of iface's members,
// which it does only if the declared class has the annotation too.
func unnamedHolder(declared *javaclass.Class, iface *decl) (obstacle string) {
	if name, _ := declared.TypeName(); name != nil {
		return ""
	}
	for _, member := range iface.members {
		if member.class.NamesSubtypes() {
			return fmt.Sprintf("%s has @JsonTypeInfo, but is one of several that a %s can hold, which has none", member.class.Name, declared.Name)
		}
	}
	return ""
}
