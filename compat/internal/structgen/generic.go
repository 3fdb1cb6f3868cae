package structgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
)

// param is a type parameter of a class.
type param struct {
	class *javaclass.Class
	index int
}

// flow says that one type parameter appears in the argument for another.
type flow struct {
	from, to param
	grows    bool // inside a larger type, as in Box<List<T>>
	via      *trail
}

// generics is what Go needs to know about type parameters, and Java does not.
type generics struct {
	keys  map[param]bool // end up as a map's key, so they must be comparable
	flows []flow
}

func (g *generator) variable(t *classfile.Type, at site) (goType, error) {
	i := at.decl.class.Param(t.Name)
	if i < 0 { // an enclosing class's
		return open(at), nil
	}
	if at.role == asKey {
		g.generics.keys[param{at.decl.class, i}] = true
	}
	name := at.decl.params[i]
	return goType{expr: name, options: []string{"typevar=" + name}, declared: classfile.Object.Name}, g.needBound(t, at)
}

// needBound adds the class Item for "T extends Item", since that is what an any
// has to hold where the argument is unknown.
func (g *generator) needBound(variable *classfile.Type, at site) error {
	bound := erase(variable, at.decl.class)
	if bound.Kind != classfile.KindClass || javaclass.InJDK(bound.Name) {
		return nil
	}
	c, err := g.loader.Load(bound.Name)
	if err != nil {
		return err
	}
	_, _, err = g.needClass(c, at.via)
	if !slices.Contains(at.decl.holds, c) {
		at.decl.holds = append(at.decl.holds, c)
	}
	return err
}

// instantiate returns a struct with the type arguments of t, which may have none.
func (g *generator) instantiate(d *decl, t *classfile.Type, at site) (goType, error) {
	c, result := d.class, goType{expr: d.name}
	if len(c.Params) == 0 {
		return result, nil
	}
	names, args := g.names.forParams(c), make([]string, len(c.Params))
	for i := range args {
		arg, place := classfile.Object, site{decl: at.decl, via: at.via, role: inside}
		if len(t.Args) == len(args) {
			arg = t.Args[i]
		}
		if g.generics.keys[param{c, i}] {
			place.role = asKey
		}
		mapped, err := g.goType(arg, place)
		if err != nil {
			return result, err
		}
		args[i], result.options = mapped.expr, append(result.options, prefixed(names[i], mapped.options)...)
		g.generics.noteFlows(arg, at, param{c, i}, false)
	}
	result.expr += "[" + strings.Join(args, ", ") + "]"
	if t != at.decl.class.Super { // Kryo binds a superclass's variables once and for all
		at.decl.obstacles.add(javaclass.Kryo, g.loader.KryoGenericsObstacle(c, t))
	}
	return result, nil
}

// lowerBound maps "? super T", which Kryo takes for T, and Jackson for Object.
func (g *generator) lowerBound(t *classfile.Type, at site) (goType, error) {
	if !g.loader.IsFinal(t) {
		return open(at), nil
	}
	if !sameWhenOpen(t) {
		at.decl.obstacles.add(javaclass.Jackson, "Jackson takes ? super "+javaclass.Printable(t.String())+" for Object")
	}
	return g.wildcard(t, at)
}

// wildcard maps the bound of one. Of "? extends List<Long>" Kryo knows only the List.
func (g *generator) wildcard(bound *classfile.Type, at site) (goType, error) {
	t, err := g.goType(bound, at)
	if len(bound.Args) > 0 {
		t.options = slices.Insert(t.options, 0, "wildcard")
	}
	return t, err
}

// sameWhenOpen reports whether Jackson writes a class as Object just as it does declared.
func sameWhenOpen(t *classfile.Type) bool {
	s := javaclass.Scalar(t.Name)
	return s != nil && s.Kind.IsJSON()
}

// erase returns the class that a type in a declaration of c is at run time.
func erase(t *classfile.Type, c *javaclass.Class) *classfile.Type {
	for range len(c.Params) + 1 {
		if t.Kind != classfile.KindVariable {
			return t
		}
		if i := c.Param(t.Name); i >= 0 {
			t = c.Params[i].Bound
		}
	}
	return classfile.Object
}

func (gs *generics) noteFlows(arg *classfile.Type, at site, to param, grows bool) {
	if i := at.decl.class.Param(arg.Name); arg.Kind == classfile.KindVariable && i >= 0 {
		gs.flows = append(gs.flows, flow{param{at.decl.class, i}, to, grows, at.via})
	}
	if arg.Elem != nil && arg.Kind != classfile.KindSuper {
		gs.noteFlows(arg.Elem, at, to, grows || arg.Kind == classfile.KindArray)
	}
	for _, inner := range arg.Args {
		gs.noteFlows(inner, at, to, true)
	}
}

// sources returns the parameters whose arguments can reach one of the given ones.
func sources(into map[param][]flow, of ...param) map[param]bool {
	found := make(map[param]bool)
	for queue := of; len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]] = true
			for _, f := range into[queue[0]] {
				queue = append(queue, f.from)
			}
		}
	}
	return found
}

func (gs *generics) byTarget() map[param][]flow {
	into := make(map[param][]flow)
	for _, f := range gs.flows {
		into[f.to] = append(into[f.to], f)
	}
	return into
}

// spreadKeys marks the parameters that are handed on to a key.
func (gs *generics) spreadKeys() {
	gs.keys, gs.flows = sources(gs.byTarget(), slices.Collect(maps.Keys(gs.keys))...), nil
}

// checkGrowth refuses a class like Nest<T> { Nest<List<T>> next; }, which Go cannot declare.
func (gs *generics) checkGrowth() error {
	into := gs.byTarget()
	for _, f := range gs.flows {
		if f.grows && sources(into, f.from)[f.to] {
			return f.via.explain(fmt.Errorf("%s cannot be carried: its type arguments grow with each level, without end", f.to.class.Name))
		}
	}
	return nil
}
