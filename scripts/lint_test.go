package scripts_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"

	"github.com/rdelay/rdelay/scripts"
)

// globals are the names that a script may use without declaring them.
var globals = strings.Fields("ARGV KEYS redis assert error ipairs math next pairs pcall select string table tonumber tostring type unpack")

// local is a declared name.
type local struct {
	function *ast.FunctionExpr // if it was declared as one
	tested   bool              // for being there, so a parameter is optional
}

// linter finds what Lua accepts in silence, or refuses only when a rare path runs.
type linter struct {
	scopes     []map[string]*local
	parameters map[*ast.FunctionExpr]map[string]*local
	faults     []string
}

func lint(source string) *linter {
	l := &linter{parameters: map[*ast.FunctionExpr]map[string]*local{}}
	chunk, err := parse.Parse(strings.NewReader(source), "script")
	if err == nil {
		_, err = lua.Compile(chunk, "script") // includes can pass the limit of 200 locals together
	}
	if err != nil {
		l.faults = append(l.faults, err.Error())
	}
	l.scopes = []map[string]*local{{}}
	l.statements(chunk)
	return l
}

func (l *linter) fault(at ast.PositionHolder, format string, args ...any) {
	l.faults = append(l.faults, fmt.Sprintf("line %d: ", at.Line())+fmt.Sprintf(format, args...))
}

func (l *linter) lookup(name string) *local {
	for _, scope := range slices.Backward(l.scopes) {
		if found := scope[name]; found != nil {
			return found
		}
	}
	return nil
}

// block checks statements in a new scope that has the given names, and then what else can see that scope.
func (l *linter) block(names []string, statements []ast.Stmt, after ...ast.Expr) map[string]*local {
	scope := map[string]*local{}
	for _, name := range names {
		scope[name] = &local{}
	}
	l.scopes = append(l.scopes, scope)
	l.statements(statements)
	l.expressions(after...)
	l.scopes = l.scopes[:len(l.scopes)-1]
	return scope
}

func (l *linter) condition(e ast.Expr) {
	l.expressions(e)
	if name, ok := e.(*ast.IdentExpr); ok && l.lookup(name.Value) != nil {
		l.lookup(name.Value).tested = true
	}
}

func (l *linter) statements(statements []ast.Stmt) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *ast.LocalAssignStmt:
			l.declare(s)
		case *ast.AssignStmt:
			l.expressions(slices.Concat(s.Lhs, s.Rhs)...)
		case *ast.FuncDefStmt:
			var self []string
			if s.Name.Receiver != nil {
				self = []string{"self"}
			}
			l.block(self, nil, s.Name.Func, s.Name.Receiver, s.Func)
		case *ast.FuncCallStmt:
			l.expressions(s.Expr)
		case *ast.ReturnStmt:
			l.expressions(s.Exprs...)
		case *ast.DoBlockStmt:
			l.block(nil, s.Stmts)
		case *ast.IfStmt:
			l.condition(s.Condition)
			l.block(nil, s.Then)
			l.block(nil, s.Else)
		case *ast.WhileStmt:
			l.condition(s.Condition)
			l.block(nil, s.Stmts)
		case *ast.RepeatStmt:
			l.block(nil, s.Stmts, s.Condition)
		case *ast.NumberForStmt:
			l.expressions(s.Init, s.Limit, s.Step)
			l.block([]string{s.Name}, s.Stmts)
		case *ast.GenericForStmt:
			l.expressions(s.Exprs...)
			l.block(s.Names, s.Stmts)
		case *ast.GotoStmt, *ast.LabelStmt:
			l.fault(s, "Redis's Lua has no goto")
		}
	}
}

func (l *linter) declare(s *ast.LocalAssignStmt) {
	var function *ast.FunctionExpr
	if len(s.Exprs) == 1 {
		function, _ = s.Exprs[0].(*ast.FunctionExpr)
	}
	if function == nil {
		l.expressions(s.Exprs...)
	}
	scope := l.scopes[len(l.scopes)-1]
	for _, name := range s.Names {
		// Includes share the top level, where one could hide another's name.
		if len(l.scopes) == 1 && scope[name] != nil && name != "_" {
			l.fault(s, "%s is declared twice", name)
		}
		scope[name] = &local{function: function}
	}
	if function != nil { // it may call itself
		l.expressions(function)
	}
}

func (l *linter) expressions(expressions ...ast.Expr) {
	for _, expression := range expressions {
		switch e := expression.(type) {
		case *ast.IdentExpr:
			if l.lookup(e.Value) == nil && !slices.Contains(globals, e.Value) {
				l.fault(e, "%s is not declared", e.Value)
			}
		case *ast.FuncCallExpr:
			l.countArguments(e)
			l.expressions(append([]ast.Expr{e.Func, e.Receiver}, e.Args...)...)
		case *ast.FunctionExpr:
			l.parameters[e] = l.block(e.ParList.Names, e.Stmts)
		case *ast.TableExpr:
			for _, field := range e.Fields {
				l.expressions(field.Key, field.Value)
			}
		case *ast.AttrGetExpr:
			l.expressions(e.Object, e.Key)
		case *ast.LogicalOpExpr:
			l.condition(e.Lhs)
			l.expressions(e.Rhs)
		case *ast.RelationalOpExpr:
			l.expressions(e.Lhs, e.Rhs)
		case *ast.ArithmeticOpExpr:
			l.expressions(e.Lhs, e.Rhs)
		case *ast.StringConcatOpExpr:
			l.expressions(e.Lhs, e.Rhs)
		case *ast.UnaryMinusOpExpr:
			l.expressions(e.Expr)
		case *ast.UnaryNotOpExpr:
			l.condition(e.Expr)
		case *ast.UnaryLenOpExpr:
			l.expressions(e.Expr)
		}
	}
}

func (l *linter) countArguments(call *ast.FuncCallExpr) {
	name, ok := call.Func.(*ast.IdentExpr)
	if !ok || l.lookup(name.Value) == nil || l.lookup(name.Value).function == nil {
		return
	}
	function := l.lookup(name.Value).function
	parameters, given := function.ParList, len(call.Args)
	var mayExpand bool // a last argument that is a call can stand for several
	if given > 0 {
		switch call.Args[given-1].(type) {
		case *ast.FuncCallExpr, *ast.Comma3Expr:
			mayExpand = true
		}
	}
	lacksOne := slices.ContainsFunc(parameters.Names[min(given, len(parameters.Names)):], func(name string) bool {
		parameter := l.parameters[function][name]
		return parameter == nil || !parameter.tested
	})
	if given > len(parameters.Names) && !parameters.HasVargs || lacksOne && !mayExpand {
		l.fault(call, "%s takes %d arguments, and gets %d", name.Value, len(parameters.Names), given)
	}
}

func TestAssembledScriptsPassTheLinter(t *testing.T) {
	for script, source := range scripts.Sources() {
		l, lines := lint(source), strings.Split(source, "\n")
		for _, fault := range l.faults {
			var line int
			_, _ = fmt.Sscanf(fault, "line %d", &line) // a syntax error has no such prefix
			t.Errorf("%s: %s: %s", script, fault, strings.TrimSpace(lines[max(line-1, 0)]))
		}
	}
}

func TestEachFunctionIsInSomeScript(t *testing.T) {
	sent := strings.Join(slices.Collect(maps.Values(scripts.Sources())), "")
	files, _ := filepath.Glob("*.lua")
	includes, _ := filepath.Glob("lib/*.lua")
	for _, file := range append(files, includes...) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range regexp.MustCompile(`local function \w+\(`).FindAllString(string(source), -1) {
			if !strings.Contains(sent, declaration) {
				t.Errorf("%s: no script calls %s)", file, declaration)
			}
		}
	}
	if source := scripts.Source("acknowledge"); !strings.Contains(source, "function forget") || strings.Contains(source, "function requeue") {
		t.Errorf("want only the functions of lib/work.lua that it calls:\n%s", source)
	}
}

func TestTheLinterFindsEachKindOfFault(t *testing.T) {
	const plan = "local function plan(entry, rank) return entry, rank end\n"
	for source, want := range map[string]string{
		plan + "plan(1, 2, 3)":                          "line 2: plan takes 2 arguments, and gets 3",
		plan + "return {a = not plan(1)}":               "line 2: plan takes 2 arguments, and gets 1",
		plan + "for _ = 1, 2 do plan(1, 2, type()) end": "line 2: plan takes 2 arguments, and gets 3",
		plan + "local plan = 1":                         "line 2: plan is declared twice",
		plan + "plan(unpack(ARGV))":                     "",
		"if true then local a = 1 end return a":         "line 1: a is not declared",
		"local function f() g() end local g":            "line 1: g is not declared",
		"local function f(a) return a or 1 end f()":     "",
		"total = 1":                           "line 1: total is not declared",
		"repeat local done = true until done": "",
	} {
		if got := strings.Join(lint(source).faults, "; "); got != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}
