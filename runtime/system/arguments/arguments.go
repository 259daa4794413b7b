// Package arguments prepares a command line for the flag parser.
package arguments

import "strings"

// JoinNegatives attaches a value such as -1 to the flag before it. The parser would take
// the value for another flag, and so never say what is wrong with it. No flag is named by a digit.
func JoinNegatives(args []string) (joined []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			return append(joined, args[i:]...)
		case i+1 == len(args) || !isNegative(args[i+1]):
		case strings.HasPrefix(arg, "--") && !strings.Contains(arg, "="):
			i++
			arg += "=" + args[i]
		case len(arg) == 2 && arg[0] == '-':
			i++
			arg += args[i]
		}
		joined = append(joined, arg)
	}
	return joined
}

func isNegative(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.ContainsRune(".0123456789", rune(arg[1]))
}
