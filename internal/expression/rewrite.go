package expression

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
)

// floatFunctions are those of Expr that know numbers only as integers and floats.
var floatFunctions = strings.Fields("min max mean median log2 sort uniq")

// rewriter replaces Expr's operators, and its functions of numbers and times, by calls.
type rewriter struct {
	operators

	source []rune
	err    error // about a literal
}

// internalName has a space, so that no expression can call the function.
func internalName(name string) string { return "strict " + name }

func (r *rewriter) functions() (options []expr.Option) {
	add := func(name string, function func(args ...any) (any, error)) {
		options = append(options, expr.Function(internalName(name), function))
	}
	for name, operator := range r.binary() {
		add(name, func(args ...any) (any, error) { return operator(args[0], args[1]) })
	}
	for name, function := range r.unary() {
		add(name, func(args ...any) (any, error) { return function(args[0]) })
	}
	add("between", func(args ...any) (any, error) { return r.between(args[0], args[1], args[2]) })
	return options
}

func (r *rewriter) binary() map[string]func(a, b any) (any, error) {
	ordering := func(accepted ...int) func(a, b any) (any, error) {
		return func(a, b any) (any, error) {
			order, err := r.order(a, b)
			return slices.Contains(accepted, order), err
		}
	}
	return map[string]func(a, b any) (any, error){
		"==": func(a, b any) (any, error) { return r.equal(a, b) },
		"!=": func(a, b any) (any, error) { equal, err := r.equal(a, b); return !equal, err },
		"in": func(a, b any) (any, error) { return r.in(a, b) },
		"<":  ordering(-1), "<=": ordering(-1, 0), ">": ordering(1), ">=": ordering(0, 1),
		"+": r.add, "-": r.subtract, "*": multiply, "/": divide,
	}
}

func (r *rewriter) unary() map[string]func(any) (any, error) {
	functions := map[string]func(any) (any, error){
		"date":   func(value any) (any, error) { return r.toTime(value) },
		"negate": func(value any) (any, error) { return multiply(-1, value) },
		"native": native,
		"sum":    sum,
	}
	for name, ofDecimal := range decimalFunctions {
		functions[name] = withDecimals(name, ofDecimal)
	}
	return functions
}

// Visit is called for each node, after its children. A comparison such as a < b < c has
// b twice, so no node is changed in place.
func (r *rewriter) Visit(node *ast.Node) {
	var replacement ast.Node
	switch n := (*node).(type) {
	case *ast.FloatNode:
		digits := strings.ReplaceAll(string(r.source[n.Location().From:n.Location().To]), "_", "")
		replacement = r.constant(calculate(json.Number(digits), 0, addition))
	case *ast.UnaryNode:
		if n.Operator == "-" && !is[*ast.IntegerNode](n.Node) {
			replacement = call("negate", n.Node)
		}
	case *ast.BinaryNode:
		replacement = r.replaceOperator(n)
	case *ast.BuiltinNode:
		replacement = r.replaceFunction(n)
	}
	if replacement != nil {
		ast.Patch(node, replacement)
	}
}

func (r *rewriter) replaceOperator(n *ast.BinaryNode) ast.Node {
	switch span, ok := n.Right.(*ast.BinaryNode); {
	case n.Operator == "in" && ok && span.Operator == "..":
		return call("between", n.Left, span.Left, span.Right)
	case n.Operator == "%" || n.Operator == "**" || n.Operator == "^":
		return &ast.BinaryNode{Operator: n.Operator, Left: call("native", n.Left), Right: call("native", n.Right)}
	case r.binary()[n.Operator] != nil:
		return call(n.Operator, n.Left, n.Right)
	}
	return nil
}

func (r *rewriter) replaceFunction(n *ast.BuiltinNode) ast.Node {
	args := slices.Clone(n.Arguments)
	switch {
	case n.Name == "date" && len(args) == 1 && is[*ast.StringNode](args[0]): // so a bad date is refused at once
		return r.constant(r.toTime(args[0].(*ast.StringNode).Value))
	case n.Name == "sum" && len(args) == 2:
		return call("sum", &ast.BuiltinNode{Name: "map", Arguments: args})
	case len(args) == 1 && r.unary()[n.Name] != nil:
		return call(n.Name, args[0])
	case n.Name == "sortBy" || n.Name == "groupBy":
		if key, ok := args[1].(*ast.PredicateNode); ok {
			args[1] = &ast.PredicateNode{Node: call("native", key.Node)}
		}
	case slices.Contains(floatFunctions, n.Name):
		for i, arg := range args {
			args[i] = call("native", arg)
		}
	}
	return &ast.BuiltinNode{Name: n.Name, Arguments: args}
}

func (r *rewriter) constant(value any, err error) ast.Node {
	r.err = cmp.Or(r.err, err)
	return &ast.ConstantNode{Value: value}
}

func call(name string, args ...ast.Node) ast.Node {
	node := &ast.CallNode{Callee: &ast.IdentifierNode{Value: internalName(name)}, Arguments: args}
	node.SetLocation(args[0].Location())
	return node
}
