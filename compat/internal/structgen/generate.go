// Package structgen writes Go source with a type for each of some Java classes,
// and for every class that their fields and superclasses reach.
package structgen

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
)

const (
	maxTypes  = 5000
	maxFields = 100_000
	maxErrors = 20
)

// Options say what to write. Package jar documents them.
type Options struct {
	Package      string
	Classes      []string
	Subclasses   bool
	NullAsZero   bool
	Omit         []string
	Codec        *Codec              // nil for the types alone
	Previous     []*javaclass.Loader // newest first
	WriteVersion *int                // the version to write: 0 is the current one, and 1 the first of Previous
}

// decl is a type in the source.
type decl struct {
	declKey

	via     *trail
	name    string
	earlier bool // it describes an earlier version of a current type

	// Of a struct.
	parent     *decl
	params     []string
	embedded   *field
	fields     []field
	obstacles  obstacles
	holds      []*javaclass.Class // the abstract classes of its fields
	superclass bool               // of a Serializable class

	members []*decl // of an interface
	list    string  // the variable that lists them
}

type declKey struct {
	class *javaclass.Class
	// iface picks the interface for the class and its subclasses.
	iface bool
	// heir is a subclass whose Jackson annotations change this superclass.
	heir *javaclass.Class
}

// obstacles are the reasons why codecs must refuse a class.
type obstacles [javaclass.Views]string

// trail is the way from a named class to a field or a subclass.
type trail struct {
	from *trail
	step string
}

type generator struct {
	Options

	loader     *javaclass.Loader
	decls      []*decl
	byKey      map[declKey]*decl
	properties map[*javaclass.Class][]javaclass.Property
	omitted    javaclass.Omitted
	generics   generics
	names      names
	imports    map[string]bool
	fieldCount int
	errs       []error
	releases   []*release // one for each of Previous
}

// Generate returns the formatted source of one file.
func Generate(loader *javaclass.Loader, options Options) ([]byte, error) {
	if !token.IsIdentifier(options.Package) || options.Package == "_" {
		return nil, fmt.Errorf("%.80q is not a name for a Go package", options.Package)
	}
	if options.Codec != nil {
		options.Classes = slices.Concat(options.Classes, options.Codec.classes())
	} else if len(options.Classes) == 0 {
		return nil, errors.New("no class is named")
	}
	if w := options.WriteVersion; w != nil && (*w < 0 || *w > len(options.Previous)) {
		return nil, fmt.Errorf("there is no previous version %d to write", *w)
	}
	g := newGenerator(loader, options)
	if err := g.plan(g.nameAll); err != nil {
		return nil, err
	}
	if err := errors.Join(g.checkOmitted(), g.addPrevious()); err != nil {
		return nil, err
	}
	return g.source()
}

func newGenerator(loader *javaclass.Loader, options Options) *generator {
	return &generator{
		Options:    options,
		loader:     loader,
		byKey:      make(map[declKey]*decl),
		properties: make(map[*javaclass.Class][]javaclass.Property),
		omitted:    javaclass.NewOmitted(options.Omit),
		generics:   generics{keys: make(map[param]bool)},
		names:      make(names),
	}
}

// plan works out the types. It calls nameAll once it has found them all.
func (g *generator) plan(nameAll func()) error {
	for _, name := range g.Classes {
		if err := g.addNamed(name); err != nil {
			g.errs = append(g.errs, err)
		}
	}
	// A type's name depends on all the others, and so does which type parameters
	// are map keys. The first round finds those out.
	if err := g.fillAll(); err != nil {
		return err
	}
	g.generics.spreadKeys()
	nameAll()
	return errors.Join(g.fillAll(), g.generics.checkGrowth())
}

func (g *generator) addNamed(name string) error {
	c, err := g.loader.Load(BinaryName(g.loader, name))
	if errors.Is(err, classpath.ErrMissing) && !g.loader.Path.Has(name) || err != nil && strings.Contains(name, "/") {
		if similar := g.loader.Path.Similar(name); similar != "" {
			return fmt.Errorf("%w; there is %s", err, javaclass.Printable(similar))
		}
	}
	if err != nil {
		return err
	}
	_, iface, err := g.needClass(c, nil)
	switch {
	case err != nil, !isInterface(c):
	case !g.Subclasses && !c.NamesSubtypes():
		err = fmt.Errorf("%s is an interface: name its classes, or ask for subclasses", c.Name)
	case iface == nil:
		err = fmt.Errorf("%s is an interface, and no class on the classpath implements it", c.Name)
	}
	return err
}

// BinaryName accepts com.shop.Order.Item for com.shop.Order$Item, which a shell
// and go:generate would take for a variable.
func BinaryName(loader *javaclass.Loader, name string) string {
	for nested := name; !loader.Path.Has(nested); {
		dot := strings.LastIndexByte(nested, '.')
		if dot < 0 {
			break
		}
		if nested = nested[:dot] + "$" + nested[dot+1:]; loader.Path.Has(nested) {
			return nested
		}
	}
	return name
}

// need returns the type for a key, and adds it to the source if it is not there.
func (g *generator) need(key declKey, via *trail) (*decl, error) {
	if d := g.byKey[key]; d != nil {
		return d, nil
	}
	if len(g.decls) == maxTypes {
		return nil, fmt.Errorf("the classes reach over %d others", maxTypes)
	}
	if err := key.class.CheckSuperclass(); err != nil && !key.iface {
		return nil, err
	}
	d := &decl{declKey: key, via: via}
	g.decls, g.byKey[key] = append(g.decls, d), d
	return d, nil
}

func (g *generator) fillAll() error {
	g.imports, g.fieldCount = make(map[string]bool), 0
	for i := 0; i < len(g.decls) && len(g.errs) < maxErrors; i++ { // filling one can add more
		if d := g.decls[i]; !d.iface {
			g.fill(d)
		}
		if g.fieldCount > maxFields {
			return fmt.Errorf("the classes have over %d fields, with those that they inherit", maxFields)
		}
	}
	return errors.Join(g.errs[:min(len(g.errs), maxErrors)]...)
}

func (g *generator) checkOmitted() error {
	if unmatched := g.omitted.Unmatched(); len(unmatched) > 0 {
		return fmt.Errorf("nothing to omit is called %.200q; give a field like com.shop.Order.locale, or a subclass", unmatched[0])
	}
	return nil
}

// explain adds to err the way that leads to it.
func (t *trail) explain(err error) error {
	var steps []string
	for ; t != nil; t = t.from {
		steps = append(steps, t.step)
	}
	if len(steps) == 0 {
		return err
	}
	if slices.Reverse(steps); len(steps) > 8 {
		steps = slices.Concat(steps[:2], []string{"…"}, steps[len(steps)-5:])
	}
	return fmt.Errorf("%s: %w", strings.Join(steps, " > "), err)
}
