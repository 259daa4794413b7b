package expr

import (
	"fmt"
	"strconv"
	"strings"

	"kiln/asm/vec"
)

// Format writes expressions for people to read, with leaves as name writes
// them. An operation that has several users is defined once, in shared.
func Format(name func(leaf any) string, roots ...*Expr) (shared, values []string) {
	nodes, users := Nodes(roots...), map[*Expr]int{}
	for _, x := range roots {
		users[x]++
	}
	for _, x := range nodes {
		for _, arg := range x.Args {
			users[arg]++
		}
	}
	text := map[*Expr]string{}
	for _, x := range nodes {
		text[x] = x.format(name, text)
		if x.Args != nil && users[x] > 1 {
			variable := fmt.Sprintf("x%d", len(shared)+1)
			shared, text[x] = append(shared, variable+" := "+text[x]), variable
		}
	}
	for _, x := range roots {
		values = append(values, text[x])
	}
	return shared, values
}

func (x *Expr) format(name func(leaf any) string, operands map[*Expr]string) string {
	switch x.Op {
	case vec.Load:
		return name(x.Leaf)
	case vec.Const:
		return strconv.FormatFloat(x.Value, 'g', -1, 32)
	}
	var args []string
	for _, arg := range x.Args {
		args = append(args, operands[arg])
	}
	if x.Imm != 0 {
		args = append(args, strconv.Itoa(x.Imm))
	}
	function := x.Op.String()
	if x.Across {
		function += "Across"
	}
	return function + "(" + strings.Join(args, ", ") + ")"
}
