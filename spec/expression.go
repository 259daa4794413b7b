package spec

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	goparser "go/parser"
	"go/token"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// substitute works out a value that is written in a block with a $ and without quotes.
// A lone $name may stand for anything; a longer expression is Go's, on constants.
func (v value) substitute() value {
	source := v.node.Value
	if v.scope == nil || v.node.Kind != yaml.ScalarNode || v.node.Style != 0 || !strings.Contains(source, "$") {
		return v
	}
	if argument, found := v.scope.arguments[source[1:]]; found && source[0] == '$' {
		argument.label, argument.via = v.label, v.node
		return argument
	}
	result, err := v.evaluate()
	if err != nil {
		if !errors.Is(err, errReported) {
			v.errorf("in %s: %v", quote(source), err)
		}
		return v.computed(nil)
	}
	if result.Kind() == constant.Bool {
		return v.computed(constant.BoolVal(result))
	}
	if whole, exact := constant.Int64Val(constant.ToInt(result)); exact {
		return v.computed(whole)
	}
	x, _ := constant.Float64Val(result)
	return v.computed(x)
}

// computed returns a number or boolean as if it were written at v. nil is unknown.
func (v value) computed(x any) value {
	if x == nil {
		v.node = unknown
	} else {
		v.node = &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(x), Line: v.node.Line, Column: v.node.Column}
	}
	return v
}

var (
	errReported = errors.New("follows from an earlier error")
	errSyntax   = errors.New("expected numbers and $parameters joined by + - * / % << == != < <= > >= && ||; quote it if it is meant as text")
)

// sigil stands for $, which Go does not allow in a name.
const sigil = "ǂ"

func (v value) evaluate() (constant.Value, error) {
	if len(v.node.Value) > maxExpression {
		return nil, fmt.Errorf("an expression has at most %d characters", maxExpression)
	}
	if !v.parser.spend(v.node, 20+len(v.node.Value)) {
		return nil, errReported
	}
	tree, err := goparser.ParseExpr(strings.ReplaceAll(v.node.Value, "$", sigil))
	if err != nil {
		return nil, errSyntax
	}
	return v.scope.evaluate(tree)
}

func (s *scope) evaluate(tree ast.Expr) (constant.Value, error) {
	switch e := tree.(type) {
	case *ast.ParenExpr:
		return s.evaluate(e.X)
	case *ast.BasicLit:
		return literal(e.Value)
	case *ast.Ident:
		return s.operand(e.Name)
	case *ast.UnaryExpr:
		x, err := s.evaluate(e.X)
		if err != nil {
			return nil, err
		}
		if isBool := x.Kind() == constant.Bool; e.Op == token.NOT && isBool || e.Op == token.SUB && !isBool {
			return constant.UnaryOp(e.Op, x, 0), nil
		}
	case *ast.BinaryExpr:
		x, err := s.evaluate(e.X)
		if err != nil {
			return nil, err
		}
		y, err := s.evaluate(e.Y)
		if err != nil {
			return nil, err
		}
		return combine(x, e.Op, y)
	}
	return nil, errSyntax
}

func (s *scope) operand(word string) (constant.Value, error) {
	name, isParameter := strings.CutPrefix(word, sigil)
	if !isParameter {
		return literal(word)
	}
	argument, found := s.arguments[name]
	switch {
	case !found:
		return nil, fmt.Errorf("block %s has no parameter %s%s", quote(s.block.name), quote(name), hint(name, slices.Sorted(maps.Keys(s.arguments))))
	case argument.node == unknown:
		return nil, errReported
	}
	x, err := literal(argument.node.Value)
	if err != nil || argument.isScalar("!!str") {
		return nil, fmt.Errorf("$%s is not a number, true or false", name)
	}
	return x, nil
}

func literal(word string) (constant.Value, error) {
	if lower := strings.ToLower(word); lower == "true" || lower == "false" {
		return constant.MakeBool(lower == "true"), nil
	}
	if n, err := strconv.ParseInt(withoutLeadingZeros(word), 0, 64); err == nil {
		return constant.MakeInt64(n), nil
	}
	// Decimal digits are kept exact, so that 0.1 * 30 is a whole number.
	if x, err := strconv.ParseFloat(word, 64); err == nil && math.Abs(x) <= math.MaxFloat32 && (x == 0 || float32(x) != 0) {
		if exact := constant.MakeFromLiteral(strconv.FormatFloat(x, 'e', -1, 64), token.FLOAT, 0); exact.Kind() != constant.Unknown {
			return exact, nil
		}
	}
	return nil, errSyntax
}

func combine(x constant.Value, op token.Token, y constant.Value) (constant.Value, error) {
	booleans := x.Kind() == constant.Bool && y.Kind() == constant.Bool
	numbers := x.Kind() != constant.Bool && y.Kind() != constant.Bool
	integers := x.Kind() == constant.Int && y.Kind() == constant.Int
	isOneOf := func(ops ...token.Token) bool { return slices.Contains(ops, op) }
	switch {
	case numbers && isOneOf(token.QUO, token.REM) && constant.Sign(y) == 0:
		return nil, errors.New("division by zero")
	case integers && op == token.QUO:
		return constant.BinaryOp(x, token.QUO_ASSIGN, y), nil // rounds toward zero
	case integers && op == token.SHL:
		if bits, exact := constant.Uint64Val(y); exact && bits < 64 {
			return constant.Shift(x, op, uint(bits)), nil
		}
		return nil, errors.New("a shift is by 0 to 63")
	case numbers && isOneOf(token.ADD, token.SUB, token.MUL, token.QUO), integers && op == token.REM, booleans && isOneOf(token.LAND, token.LOR):
		return constant.BinaryOp(x, op, y), nil
	case numbers && isOneOf(token.LSS, token.LEQ, token.GTR, token.GEQ), (numbers || booleans) && isOneOf(token.EQL, token.NEQ):
		return constant.MakeBool(constant.Compare(x, op, y)), nil
	}
	return nil, fmt.Errorf("cannot work out %v %v %v", x, op, y)
}
