package admin

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// checkKindName has a space, so that no expression can call it.
const checkKindName = "check kind"

// The kinds of value that are easy to mistake for each other.
const (
	kindText   = "text"
	kindNumber = "a number"
)

// kindChecker makes it an error to compare a field that holds text with a number, or the
// reverse. To Expr they are just unequal, so with a numeric ID, value.id == "7" would
// find nothing and value.id != "7" would pick everything.
type kindChecker struct{}

// Visit wraps the field of each such comparison in a call of checkKind.
func (kindChecker) Visit(node *ast.Node) {
	comparison, ok := (*node).(*ast.BinaryNode)
	if !ok {
		return
	}
	switch comparison.Operator {
	case "==", "!=":
		expectKind(&comparison.Left, literalKind(comparison.Right))
		expectKind(&comparison.Right, literalKind(comparison.Left))
	case "in":
		if list, ok := comparison.Right.(*ast.ArrayNode); ok && len(list.Nodes) > 0 {
			kind := literalKind(list.Nodes[0])
			if !slices.ContainsFunc(list.Nodes, func(other ast.Node) bool { return literalKind(other) != kind }) {
				expectKind(&comparison.Left, kind)
			}
		}
	}
}

func literalKind(node ast.Node) string {
	switch node := node.(type) {
	case *ast.StringNode:
		return kindText
	case *ast.IntegerNode, *ast.FloatNode:
		return kindNumber
	case *ast.UnaryNode: // a sign
		return literalKind(node.Node)
	}
	return ""
}

func expectKind(operand *ast.Node, kind string) {
	switch field := (*operand).(type) {
	case *ast.MemberNode, *ast.ChainNode:
		if kind != "" {
			ast.Patch(operand, &ast.CallNode{
				Callee:    &ast.IdentifierNode{Value: checkKindName},
				Arguments: []ast.Node{field, &ast.StringNode{Value: field.String()}, &ast.StringNode{Value: kind}},
			})
		}
	}
}

// checkKind takes a field's value, its name and the kind of what it is compared with.
// It returns the value.
func checkKind(args ...any) (any, error) {
	value, name, other := args[0], args[1], args[2]
	switch value.(type) {
	case string:
		if other == kindNumber {
			return nil, fmt.Errorf("%s is text, so put what it is compared with in quotes", name)
		}
	case int64, float64:
		if other == kindText {
			return nil, fmt.Errorf("%s is a number, so write what it is compared with without quotes", name)
		}
	}
	return value, nil
}
