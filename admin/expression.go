package admin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/patcher"
	"github.com/expr-lang/expr/vm"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
)

const maxExpressionSize = 4096

// variables is what an expression can name.
type variables struct {
	Value    any       `expr:"value"`
	Class    string    `expr:"class"`
	Key      string    `expr:"key"`
	Due      time.Time `expr:"due"`
	Attempts int       `expr:"attempts"`
	Error    string    `expr:"error"`
}

// expression is a compiled [Selector.Where], for one goroutine.
type expression struct {
	program *vm.Program
	machine vm.VM
	decoder compat.Decoder
	zone    *time.Location

	usesValue, usesKey bool

	// A field that an object lacks is nil, since Jackson leaves null fields out. That
	// makes value.misspelt != "x" true of everything, so such names are looked out for.
	unseen  [][]string // the paths below value that no object has had so far
	decoded bool
}

func compileExpression(source string, decoder compat.Decoder, zone *time.Location) (*expression, error) {
	if len(source) > maxExpressionSize {
		return nil, fault.Invalid("the expression has %d bytes, and the limit is %d", len(source), maxExpressionSize)
	}
	e := &expression{decoder: decoder, zone: zone}
	tree, err := parser.Parse(source)
	if err == nil {
		ast.Walk(&tree.Node, e)
		e.program, err = expr.Compile(source, expr.Env(variables{}), expr.AsBool(), expr.Patch(patcher.WithTimezone{Location: zone}),
			expr.Function(checkKindName, checkKind), expr.Patch(kindChecker{}))
	}
	switch {
	case err != nil:
		return nil, fault.Invalid("bad expression: %v", err)
	case e.usesValue && decoder == nil:
		return nil, fault.Invalid("the expression uses value or class, which need a Decoder")
	}
	return e, nil
}

// Visit notes what the expression reads.
func (e *expression) Visit(node *ast.Node) {
	if name, ok := (*node).(*ast.IdentifierNode); ok {
		e.usesValue = e.usesValue || name.Value == "value" || name.Value == "class" || name.Value == "$env"
		e.usesKey = e.usesKey || name.Value == "key" || name.Value == "$env"
	}
	path, ok := fieldPath(*node)
	if ok && len(path) > 0 && !slices.ContainsFunc(e.unseen, func(other []string) bool { return slices.Equal(path, other) }) {
		e.unseen = append(e.unseen, path)
	}
}

// fieldPath reads value.a.b as {a, b}. A field after ?. may be absent, and is not followed.
func fieldPath(node ast.Node) ([]string, bool) {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return nil, node.Value == "value"
	case *ast.MemberNode:
		if name, named := node.Property.(*ast.StringNode); named && !node.Optional && !node.Method {
			path, ok := fieldPath(node.Node)
			return append(path, name.Value), ok
		}
	}
	return nil, false
}

func (e *expression) matches(item *Item) (bool, error) {
	in := variables{Key: item.Key, Due: item.Time.In(e.zone), Attempts: item.Attempts, Error: item.Error}
	if e.usesValue {
		decoded, err := e.decoder.Decode(item.Payload)
		if err != nil {
			return false, err
		}
		in.Value, in.Class, e.decoded = decoded.Value, decoded.Class, true
		e.unseen = slices.DeleteFunc(e.unseen, func(path []string) bool { return hasField(in.Value, path) })
	}
	out, err := e.machine.Run(e.program, in)
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n") // the rest quotes the expression
		return false, fmt.Errorf("the expression fails: %.300s", message)
	}
	return out == true, nil
}

func hasField(value any, path []string) bool {
	for _, name := range path {
		object, isObject := value.(map[string]any)
		if !isObject {
			return false
		}
		var has bool
		if value, has = object[name]; !has {
			return false
		}
	}
	return true
}

// unknownFields returns the fields that the expression names and no payload had.
func (e *expression) unknownFields() (names []string) {
	if e == nil || !e.decoded {
		return nil
	}
	for _, path := range e.unseen {
		names = append(names, "value."+strings.Join(path, "."))
	}
	return names
}
