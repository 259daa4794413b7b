package codegen

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// step writes an operation's function, and returns its engine.Step as Go.
func (w *writer) step(op *plan.Op) string {
	name := w.names.unique(w.name + "_" + identifier(op.Layer()+" "+op.What[0]))
	var origins []string
	for _, layer := range op.Layers {
		origins = append(origins, fmt.Sprintf("%q (line %d)", layer.Name, layer.Position.Line))
	}
	if origins == nil {
		origins = []string{"the input"}
	}
	fmt.Fprintf(&w.functions, "\n// For %s: %s.\nfunc %s(f *engine.Frame, part int) {\n", strings.Join(origins, ", "), op.Summary(), name)
	parts := 1
	shows := op.Host != nil && op.Host.Method == ""
	if op.Host == nil {
		parts = w.callKernel(op)
	} else if !shows {
		w.callHost(op.Host)
	}
	w.functions.WriteString("}\n")

	step := fmt.Sprintf("{Layer: %q, What: %q, Parts: %d, Run: %s", op.Layer(), op.Summary(), parts, name)
	if op.Operations > 0 {
		step += fmt.Sprintf(", Operations: %d", op.Operations)
	}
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
	return step + "},\n"
}

// callHost calls a method of the frame or, for a step that only training has, a function of package learn.
func (w *writer) callHost(host *plan.Host) {
	if _, predicts := reflect.TypeFor[*engine.Frame]().MethodByName(host.Method); predicts {
		fmt.Fprintf(&w.functions, "f.%s(\n", host.Method)
	} else {
		w.learns = true
		fmt.Fprintf(&w.functions, "learn.%s(f,\n", host.Method)
	}
	for _, arg := range host.Args {
		if t, ok := arg.(*plan.Tensor); ok {
			fmt.Fprintf(&w.functions, "%s, // %q\n", w.view(t), t.Name)
		} else {
			fmt.Fprintf(&w.functions, "%v,\n", arg)
		}
	}
	w.functions.WriteString(")\n")
}

func (w *writer) callKernel(op *plan.Op) (parts int) {
	code := op.Kernel(w.ISA)
	w.scratch = max(w.scratch, code.Scratch)
	fmt.Fprintf(&w.functions, "%s(\n", w.kernels.name(op, code))
	for _, buffer := range code.Buffers {
		scope, offset, stride, name := "Scratch", 0, 0, ""
		within, inside := buffer.(plan.Within)
		if inside {
			buffer = within.Tensor
		}
		switch b := buffer.(type) {
		case kernel.Scratch:
		case plan.AllSlots:
			scope, offset, name = plan.ScopeName(engine.Weights), b.Offset, b.Name
		case *plan.Tensor:
			scope, offset, name = plan.ScopeName(b.Scope), b.Offset, b.Name
			if b.Sum {
				stride = b.SlotWords(w.ISA)
			} else if b.Sampled() {
				stride = b.View(w.ISA).Stride[0]
			}
		}
		if name != "" {
			name = " // " + strconv.Quote(name)
		}
		fmt.Fprintf(&w.functions, "f.At(engine.%s, %d, %d),%s\n", scope, offset+within.Words, stride, name)
	}
	w.functions.WriteString("f.Samples, part)\n")
	return code.Parts
}

// view returns a tensor's engine.View as Go.
func (w *writer) view(t *plan.Tensor) string {
	v := t.View(w.ISA)
	return fmt.Sprintf("engine.View{Scope: engine.%s, Offset: %d, Size: %#v, Stride: %#v}",
		plan.ScopeName(t.Root().Scope), t.Root().Offset+v.Offset, [3]int(t.Size[1:]), v.Stride)
}
