package codegen

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// step writes an operation's function, and returns its engine.Step as Go.
func (w *writer) step(op *plan.Op) string {
	fields := w.stepFields(op)
	if op.Fine != nil {
		fine := op.Clone()
		fine.Schedule, fine.Operations = op.Fine.Schedule, 0
		fields += fmt.Sprintf(",\nFine: &engine.Step{%s, Percent: %d}", w.stepFields(fine), op.Fine.Percent)
	}
	return "{" + fields + "},\n"
}

func (w *writer) stepFields(op *plan.Op) string {
	name := w.names.unique(w.name + "_" + identifier(op.Layer()+" "+op.What[0]))
	var origins []string
	for _, layer := range op.Layers {
		origins = append(origins, fmt.Sprintf("%q (line %d)", layer.Name, layer.Position.Line))
	}
	if origins == nil {
		origins = []string{"the input"}
	}
	fmt.Fprintf(&w.functions, "\n// For %s: %s.\nfunc %s(f *engine.Frame, part int) {\n", strings.Join(origins, ", "), op.Summary(), name)
	var code *kernel.Kernel
	parts := 1
	shows := op.Host != nil && op.Host.Method == ""
	if op.Host == nil {
		code = w.callKernel(op)
		parts = code.Parts
	} else if !shows {
		parts = w.callHost(op)
	}
	w.functions.WriteString("}\n")

	step := fmt.Sprintf("Layer: %q, What: %q, Parts: %d, Run: %s", op.Layer(), op.Summary(), parts, name)
	step += w.workFields(op, code)
	if shows {
		step += ", Result: " + w.view(op.Inputs[0])
	}
	if w.Mode != plan.Predict && op.Direction == plan.Forward && op.Host == nil {
		for _, store := range slices.Backward(op.Stores) {
			if t := store.To; t.Sampled() && t.PerWord <= 1 && t.View(w.ISA).Stride[3] == 1 {
				step += ", Result: " + w.view(t)
				break
			}
		}
	}
	return step
}

// callHost calls a method of the frame or, for a step that only training has, a function of package learn.
func (w *writer) callHost(op *plan.Op) (parts int) {
	host := op.Host
	w.scratch = max(w.scratch, host.Scratch)
	if _, predicts := reflect.TypeFor[*engine.Frame]().MethodByName(host.Method); predicts {
		fmt.Fprintf(&w.functions, "f.%s(\n", host.Method)
	} else {
		w.learns = true
		fmt.Fprintf(&w.functions, "learn.%s(f,\n", host.Method)
	}
	for _, arg := range host.Args {
		w.hostArgument(op, arg)
	}
	if host.Parts > 0 {
		w.functions.WriteString("part,\n")
	}
	w.functions.WriteString(")\n")
	return op.Parts(w.ISA)
}

func (w *writer) hostArgument(op *plan.Op, arg any) {
	switch arg := arg.(type) {
	case *plan.Tensor:
		if arg == nil {
			w.functions.WriteString("engine.View{},\n")
		} else {
			fmt.Fprintf(&w.functions, "%s, // %q\n", w.view(arg), arg.Name)
		}
	case plan.Subroutine:
		code := kernel.Generate(w.ISA, arg.Describe(), kernel.Schedule{})
		w.functions.WriteString("func(f *engine.Frame, p engine.Pointers, count, part int) {\n")
		w.call(w.kernels.name(identifier(arg.Name), arg.Name, op.Space, code), code, "count")
		w.functions.WriteString("},\n")
	case plan.Literal:
		fmt.Fprintf(&w.functions, "%s{\n", arg.Type)
		for i, element := range arg.Elements {
			if arg.Keys != nil {
				fmt.Fprintf(&w.functions, "%s: ", arg.Keys[i])
			}
			w.hostArgument(op, element)
		}
		w.functions.WriteString("},\n")
	default:
		fmt.Fprintf(&w.functions, "%#v,\n", arg)
	}
}

func (w *writer) callKernel(op *plan.Op) *kernel.Kernel {
	code, count := op.Kernel(w.ISA), "f.Samples"
	if op.Ragged() {
		count = "f.Positions"
	}
	w.call(w.kernels.name(op.Family(), op.Summary(), op.Space, code), code, count)
	return &code
}

func (w *writer) call(function string, code kernel.Kernel, count string) {
	w.scratch = max(w.scratch, code.Scratch)
	fmt.Fprintf(&w.functions, "%s(\n", function)
	for _, buffer := range code.Buffers {
		fmt.Fprintln(&w.functions, w.argument(buffer))
	}
	fmt.Fprintf(&w.functions, "%s, part)\n", count)
}

// argument returns the line of a call that passes a buffer.
func (w *writer) argument(buffer any) string {
	next, isNext := buffer.(kernel.Next)
	if isNext {
		buffer = next.Buffer
	}
	within, inside := buffer.(plan.Within)
	if inside {
		buffer = within.Tensor
	}
	at := func(method string, scope engine.Scope, t *plan.Tensor, stride int) string {
		return fmt.Sprintf("f.%s(engine.%s, %d, %d), // %q", method, plan.ScopeName(scope), t.Offset+within.Words, stride, t.Name)
	}
	switch b := buffer.(type) {
	case kernel.Argument:
		return fmt.Sprintf("p[%d],", b)
	case plan.AllSlots:
		return at("At", engine.Weights, b.Tensor, 0)
	case *plan.Tensor:
		switch {
		case isNext:
			return at("AtNext", b.Scope, b, b.View(w.ISA).Stride[0])
		case b.Sum:
			return at("At", b.Scope, b, b.SlotWords(w.ISA))
		case b.Ragged():
			return at("AtPosition", b.Scope, b, b.View(w.ISA).Stride[0])
		case b.Sampled():
			return at("At", b.Scope, b, b.View(w.ISA).Stride[0])
		}
		return at("At", b.Scope, b, 0)
	}
	return "f.At(engine.Scratch, 0, 0),"
}

// view returns a tensor's engine.View as Go.
func (w *writer) view(t *plan.Tensor) string {
	v, ragged := t.View(w.ISA), ""
	if t.Slots == 1 { // every part has the same one
		v.Stride[0] = 0
	} else if t.Sum {
		v.Stride[0] = t.SlotWords(w.ISA)
	}
	if t.Ragged() {
		ragged = ", Ragged: true"
	}
	return fmt.Sprintf("engine.View{Scope: engine.%s, Offset: %d, Size: %#v, Stride: %#v%s}",
		plan.ScopeName(t.Root().Scope), t.Root().Offset+v.Offset, [3]int(t.Size[1:]), v.Stride, ragged)
}
