package expression

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// AnyElement is the step of a path that goes into a list.
const AnyElement = "[]"

// field is a path below value. A field that an object lacks is nil, since Jackson leaves
// null fields out. That makes value.misspelt != "x" true of everything, so the fields that
// no object has are reported.
type field struct {
	path     []string
	optional bool // it comes after ?.
	status   byte
}

// What the values so far say of a field.
const (
	fieldUnmet  = '-' // no object was in its place
	fieldLacked = 'l'
	fieldSeen   = 's'
)

func (f *field) String() string {
	return strings.ReplaceAll("value."+strings.Join(f.path, "."), "."+AnyElement, AnyElement)
}

func (f *field) lookIn(value any) {
	if f.status != fieldSeen && !f.optional && f.isIn(value, f.path) {
		f.status = fieldSeen
	}
}

func (f *field) isIn(value any, path []string) bool {
	if len(path) == 0 {
		return true
	}
	switch value := value.(type) {
	case []any:
		return path[0] == AnyElement && slices.ContainsFunc(value, func(element any) bool { return f.isIn(element, path[1:]) })
	case map[string]any:
		inner, has := value[path[0]]
		if !has && len(path) == 1 {
			f.status = fieldLacked
		}
		return has && f.isIn(inner, path[1:])
	}
	return false
}

// fieldsIn returns the fields that an expression names.
func fieldsIn(root ast.Node) (fields []*field) {
	names := bindingsIn(root)
	walk(root, func(node ast.Node) {
		member, isMember := node.(*ast.MemberNode)
		if !isMember {
			return
		}
		path, ok := names.pathOf(member)
		isSame := func(f *field) bool { return f.optional == member.Optional && slices.Equal(f.path, path) }
		if ok && path[len(path)-1] != AnyElement && !slices.ContainsFunc(fields, isSame) {
			fields = append(fields, &field{path: path, optional: member.Optional, status: fieldUnmet})
		}
	})
	return fields
}

// bindings gives the list that each # goes through, and the value of each variable.
type bindings map[ast.Node]ast.Node

func bindingsIn(root ast.Node) bindings {
	b := bindings{}
	bind := func(scope, to ast.Node, isName func(ast.Node) bool) {
		walk(scope, func(node ast.Node) {
			if b[node] == nil && isName(node) { // an inner scope has come first
				b[node] = to
			}
		})
	}
	walk(root, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.BuiltinNode:
			if len(node.Arguments) > 1 && is[*ast.PredicateNode](node.Arguments[1]) {
				bind(node.Arguments[1], node.Arguments[0], func(n ast.Node) bool {
					pointer, ok := n.(*ast.PointerNode)
					return ok && pointer.Name == ""
				})
			}
		case *ast.VariableDeclaratorNode:
			bind(node.Expr, node.Value, func(n ast.Node) bool {
				name, ok := n.(*ast.IdentifierNode)
				return ok && name.Value == node.Name
			})
		}
	})
	return b
}

// pathOf reads value.a[0].b as {a, [], b}.
func (b bindings) pathOf(node ast.Node) ([]string, bool) {
	below := func(parent ast.Node, step string) ([]string, bool) {
		path, ok := b.pathOf(parent)
		return append(path, step), ok
	}
	switch node := node.(type) {
	case *ast.IdentifierNode:
		if b[node] != nil {
			return b.pathOf(b[node])
		}
		return nil, node.Value == "value"
	case *ast.PointerNode:
		return below(b[node], AnyElement)
	case *ast.ChainNode:
		return b.pathOf(node.Node)
	case *ast.MemberNode:
		if name, named := node.Property.(*ast.StringNode); named && !node.Method {
			return below(node.Node, name.Value)
		} else if !named {
			return below(node.Node, AnyElement)
		}
	case *ast.BuiltinNode:
		switch node.Name {
		case "filter", "reverse", "sortBy", "take", "uniq":
			return b.pathOf(node.Arguments[0])
		case "find", "findLast", "first", "last":
			return below(node.Arguments[0], AnyElement)
		}
	}
	return nil, false
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}
