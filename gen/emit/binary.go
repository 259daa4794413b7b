package emit

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"kiln/asm/target"
	"kiln/gen/emit/dataset"
	"kiln/gen/emit/toolchain"
	"kiln/runtime/data"
	"kiln/runtime/data/sheets"
	"kiln/runtime/engine"
	_ "kiln/runtime/program/app" // so that installing kiln fetches every module that a binary needs
)

// UsualFormats returns those that a program reads unless the user says: all for a table or texts, and none for other networks.
func (m Model) UsualFormats() dataset.Formats {
	if e, _ := data.Recorded(m.Weights.Metadata); e != nil && (e.Table != nil || e.Text != nil) { // generating code reports the error
		return sheets.Formats
	}
	return nil
}

// Build writes a static program, with the weights in it, for the user's GOOS and GOARCH.
// It leaves out the kernels of other architectures.
func (m Model) Build(output string, formats dataset.Formats) error {
	arch, err := toolchain.Arch()
	if err != nil {
		return err
	}
	wanted := m.Compile.ISAs
	m.Compile.ISAs = slices.DeleteFunc(target.NamesFor(arch), func(name string) bool { return wanted != nil && !slices.Contains(wanted, name) })
	inAssembly := func(name string) bool { return name != target.Generic.Name }
	if len(m.Compile.ISAs) == 0 || slices.ContainsFunc(wanted, inAssembly) && !slices.ContainsFunc(m.Compile.ISAs, inAssembly) {
		return fmt.Errorf("the program is for GOARCH=%s, which runs none of the assembly of the targets %s", arch, strings.Join(wanted, ", "))
	}
	files, err := m.program(m.fullView, formats)
	if err != nil {
		return err
	}
	return toolchain.Build(files, output)
}

// Command returns Build's program with one kernel set and no weights, so that
// it is quick to make and serves any weights that args name.
func (m Model) Command(isa string, formats dataset.Formats, args ...string) (*exec.Cmd, error) {
	isa, err := engine.Choose(isa)
	if err != nil {
		return nil, err
	}
	m.Compile.ISAs, m.Compile.Here = []string{isa}, engine.AllowsTuning(m.Weights.Tensors)
	files, err := m.program(m.newView, formats)
	if err != nil {
		return nil, err
	}
	tuning, err := engine.Tuning()
	if err != nil {
		return nil, err
	}
	recipe := maps.Clone(files) // which have the spec's digest, and name the quantised layers
	recipe["options"] = fmt.Appendf(nil, "%+v %s", m.Compile, tuning)
	return toolchain.CommandOf(recipe, func() (toolchain.Files, error) { return files, m.compile(files) }, append([]string{"--isa=" + isa}, args...)...)
}

func (m Model) program(viewOf func(name, importPath string) (*view, error), formats dataset.Formats) (toolchain.Files, error) {
	v, err := viewOf("main", toolchain.Module)
	if err != nil {
		return nil, err
	}
	formats.Link(v.files, v.Package)
	return v.files, v.render("main.go", "network_gen.go")
}
