package engine

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"kiln/runtime/weights"
)

// Tuning names the family of processors whose own kernels to use where a network
// has some: that of this processor, unless $KILN_TUNING says otherwise. It is "" for none.
func Tuning() (string, error) {
	switch name := strings.ToLower(cmp.Or(os.Getenv("KILN_TUNING"), "auto")); {
	case name == "zen" || name == "auto" && hasZenAdders:
		return "zen", nil
	case name == "none" || name == "auto":
		return "", nil
	default:
		return "", fmt.Errorf("unknown tuning %q: KILN_TUNING takes auto, none or zen", name)
	}
}

// AllowsTuning reports whether some weights may run on a tuned program. Sparse ones may not:
// in the fast inner product, a large input would disturb the outputs that give it no weight.
func AllowsTuning(tensors weights.Tensors) bool { return !tensors.Sparse() }

// ProgramFor chooses among a network's programs, for some weights.
func (o Options) ProgramFor(programs []*Program, tensors weights.Tensors) (*Program, error) {
	program, err := o.Program(programs)
	if err == nil && program.Tuning != "" && (o.Untuned || !AllowsTuning(tensors)) {
		program = find(programs, program.ISA, "")
	}
	return program, err
}
