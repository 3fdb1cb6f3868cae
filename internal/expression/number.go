package expression

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/vm/runtime"
)

// The work on a number grows faster than its length.
const (
	maxDigits         = 4000
	maxExponentDigits = 4
)

var errDivisionByZero = errors.New("division by zero")

// toFloat returns the nearest float, if the value is a number.
func toFloat(value any) (float64, bool) {
	switch n := value.(type) {
	case int:
		return float64(n), true
	case int64:
		return float64(n), true
	case float64:
		return n, true
	case json.Number:
		f, _ := n.Float64() // out of range is infinite, which keeps the order
		return f, true
	}
	return 0, false
}

func isNumber(value any) bool {
	if is[json.Number](value) { // spares parsing it
		return true
	}
	_, ok := toFloat(value)
	return ok
}

// toExact takes a float for the decimal that it is shown as, so 0.1 is a tenth.
func toExact(value any) (*big.Rat, error) {
	var text string
	switch n := value.(type) {
	case int:
		return big.NewRat(int64(n), 1), nil
	case int64:
		return big.NewRat(n, 1), nil
	case json.Number:
		text = n.String()
	default:
		f, ok := toFloat(value)
		if !ok {
			return nil, fmt.Errorf("%s is not a number", describe(value))
		}
		text = strconv.FormatFloat(f, 'g', -1, 64)
	}
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if len(text) <= maxDigits && len(strings.TrimLeft(exponent, "+-0")) <= maxExponentDigits {
		if exact, ok := new(big.Rat).SetString(text); ok {
			return exact, nil
		}
	}
	return nil, fmt.Errorf("%s is out of range", describe(value))
}

// fromExact rounds only a number whose decimals never end, such as a third.
func fromExact(n *big.Rat) any {
	if n.IsInt() && n.Num().IsInt64() {
		return n.Num().Int64()
	}
	if decimals, finite := n.FloatPrec(); finite {
		return json.Number(n.FloatString(decimals))
	}
	f, _ := n.Float64()
	return f
}

func compareNumbers(a, b any) (int, error) {
	// Rounding keeps the order, so only numbers that round to one float need all their digits.
	left, _ := toFloat(a)
	right, _ := toFloat(b)
	if order := cmp.Compare(left, right); order != 0 || a == b {
		return order, nil
	}
	x, xErr := toExact(a)
	y, yErr := toExact(b)
	if err := cmp.Or(xErr, yErr); err != nil {
		return 0, err
	}
	return x.Cmp(y), nil
}

// arithmetic is a method of big.Rat, such as Add.
type arithmetic func(result, a, b *big.Rat) *big.Rat

var addition arithmetic = (*big.Rat).Add

func calculate(a, b any, operation arithmetic) (any, error) {
	x, xErr := toExact(a)
	y, yErr := toExact(b)
	if err := cmp.Or(xErr, yErr); err != nil {
		return nil, err
	}
	return fromExact(operation(x, x, y)), nil
}

func (o operators) add(a, b any) (any, error) {
	switch {
	case is[string](a) && is[string](b):
		return runtime.Add(a, b), nil
	case isTemporal(a) || isTemporal(b):
		return o.onTimes(a, b, runtime.Add)
	}
	return calculate(a, b, addition)
}

func (o operators) subtract(a, b any) (any, error) {
	if isNumber(a) && isNumber(b) || a == nil || b == nil {
		return calculate(a, b, (*big.Rat).Sub)
	}
	return o.onTimes(a, b, runtime.Subtract)
}

func multiply(a, b any) (any, error) {
	if is[time.Duration](b) {
		a, b = b, a
	}
	if duration, ok := a.(time.Duration); ok {
		nanoseconds, err := calculate(int64(duration), b, (*big.Rat).Mul)
		f, _ := toFloat(nanoseconds)
		return time.Duration(f), err
	}
	return calculate(a, b, (*big.Rat).Mul)
}

func divide(a, b any) (any, error) {
	if divisor, err := toExact(b); err == nil && divisor.Sign() == 0 {
		return nil, errDivisionByZero
	}
	return calculate(a, b, (*big.Rat).Quo)
}

func sum(list any) (total any, err error) {
	elements, ok := asList(list)
	if !ok {
		return nil, fmt.Errorf("sum needs a list, not %s", describe(list))
	}
	total = 0
	for i := 0; i < len(elements) && err == nil; i++ {
		total, err = calculate(total, elements[i], addition)
	}
	return total, err
}

// decimalFunctions has what some of Expr's functions give for a decimal.
var decimalFunctions = map[string]func(*big.Rat) any{
	"abs":   func(n *big.Rat) any { return fromExact(n.Abs(n)) },
	"floor": func(n *big.Rat) any { return fromExact(floor(n)) },
	"ceil":  func(n *big.Rat) any { return fromExact(n.Neg(floor(n.Neg(n)))) },
	"int":   func(n *big.Rat) any { return fromExact(n.SetInt(new(big.Int).Quo(n.Num(), n.Denom()))) },
	"round": func(n *big.Rat) any { n.SetString(n.FloatString(0)); return fromExact(n) },
	"float": func(n *big.Rat) any { f, _ := n.Float64(); return f },
	"type":  func(*big.Rat) any { return "float" },
}

func floor(n *big.Rat) *big.Rat { return n.SetInt(new(big.Int).Div(n.Num(), n.Denom())) }

// withDecimals extends a function of Expr, which would take a decimal for text.
func withDecimals(name string, ofDecimal func(*big.Rat) any) func(any) (any, error) {
	ofOthers := builtin.Builtins[builtin.Index[name]].Fast
	return func(value any) (any, error) {
		if !is[json.Number](value) {
			return ofOthers(value), nil
		}
		n, err := toExact(value)
		if err != nil {
			return nil, err
		}
		return ofDecimal(n), nil
	}
}

// native turns a decimal, or those in a list, into floats. It fails if one would lose digits.
func native(value any) (any, error) {
	switch value := value.(type) {
	case json.Number:
		f, _ := toFloat(value)
		if order, err := compareNumbers(value, f); order != 0 || err != nil {
			return nil, fmt.Errorf("%s has too many digits for this function; float() rounds it", describe(value))
		}
		return f, nil
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			var err error
			if list[i], err = native(element); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return value, nil
}
