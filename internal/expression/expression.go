// Package expression evaluates the conditions of --where, in the language of
// https://expr-lang.org.
//
// A condition may pick what is deleted, and Expr's own operators are too lax for that:
// to them 7 and "7" are simply unequal, and every decimal is a float. So the operators are
// replaced by functions that fail on unlike types, and that compute exactly.
package expression

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/patcher"
	"github.com/expr-lang/expr/vm"
)

const maxSize = 4096

// Variables is what an expression can name.
type Variables struct {
	Value    any       `expr:"value"` // as in compat.Decoded
	Class    string    `expr:"class"`
	Key      string    `expr:"key"`
	Due      time.Time `expr:"due"`
	Attempts int       `expr:"attempts"`
	Error    string    `expr:"error"`
}

// Expression is a compiled condition, for one goroutine.
type Expression struct {
	UsesPayload, UsesKey, UsesDue bool // otherwise those variables may be left empty

	program *vm.Program
	machine vm.VM
	zone    *time.Location
	fields  []*field
}

// Compile checks a condition. A time that names no zone is read in the given one.
func Compile(source string, zone *time.Location) (*Expression, error) {
	if len(source) > maxSize {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d", len(source), maxSize)
	}
	tree, err := parser.Parse(source)
	if err != nil {
		if message := err.Error(); strings.Contains(message, "integer literal") && strings.Contains(message, strconv.ErrRange.Error()) {
			err = errors.New("an integer has over 64 bits; write .0 after it")
		}
		return nil, err
	}
	// Expr checks the types of its own operators only, so it first sees the source as it is.
	options := []expr.Option{expr.Env(Variables{}), expr.AsBool()}
	if _, err := expr.Compile(source, options...); err != nil {
		return nil, err
	}
	e := &Expression{zone: zone, fields: fieldsIn(tree.Node)}
	used := map[string]bool{}
	walk(tree.Node, func(node ast.Node) {
		if name, ok := node.(*ast.IdentifierNode); ok {
			used[name.Value] = true
		}
	})
	all := used["$env"]
	e.UsesPayload, e.UsesKey, e.UsesDue = all || used["value"] || used["class"], all || used["key"], all || used["due"]
	r := &rewriter{source: []rune(source), operators: operators{zone}}
	options = append(options, expr.Patch(r), expr.Patch(patcher.WithTimezone{Location: zone}))
	e.program, err = expr.Compile(source, append(options, r.functions()...)...)
	return e, cmp.Or(r.err, err)
}

// Holds evaluates the condition. An error means that it is neither true nor false.
func (e *Expression) Holds(in Variables) (bool, error) {
	in.Due = in.Due.In(e.zone)
	for _, f := range e.fields {
		f.lookIn(in.Value)
	}
	out, err := e.machine.Run(e.program, in)
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n") // the rest quotes the expression
		return false, fmt.Errorf("the expression fails: %.300s", message)
	}
	return out == true, nil
}

// UnknownFields returns the fields that the condition names and no value so far has had.
func (e *Expression) UnknownFields() (names []string) {
	for _, f := range e.fields {
		if f.status == fieldLacked {
			names = append(names, f.String())
		}
	}
	return names
}

// Seen returns what the values so far say of the fields, as a letter or a dash for each.
func (e *Expression) Seen() string {
	var seen []byte
	for _, f := range e.fields {
		seen = append(seen, f.status)
	}
	return string(seen)
}

// Resume takes over what [Expression.Seen] returned in an earlier part of the same search.
func (e *Expression) Resume(seen string) {
	for i := range min(len(seen), len(e.fields)) {
		e.fields[i].status = seen[i]
	}
}

// Paths returns the fields below value that the condition looks at, without the objects
// that only lead to them.
func (e *Expression) Paths() (paths [][]string) {
	for _, f := range e.fields {
		startsWith := func(path []string) bool { return len(path) >= len(f.path) && slices.Equal(path[:len(f.path)], f.path) }
		leadsOn := slices.ContainsFunc(e.fields, func(g *field) bool { return len(g.path) > len(f.path) && startsWith(g.path) })
		if !leadsOn && !slices.ContainsFunc(paths, startsWith) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// walk visits each node after its children.
func walk(root ast.Node, visit func(ast.Node)) { ast.Walk(&root, visitor(visit)) }

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }
