package lower

import (
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
	"kiln/spec"
)

// parameter is a tensor of the weights file, as the kernels hold it.
type parameter struct {
	*plan.Tensor
	layer    *spec.Layer
	binding  engine.Binding
	learns   bool
	gradient func() *expr.Expr // runs after the backward pass
}

// parameter declares one of the current layer's tensors. The binding gives the
// inner axes of one that has any.
func (l *lowerer) parameter(role spec.Role, t *plan.Tensor, binding engine.Binding) *parameter {
	declared := l.layer.Parameters()
	own := declared[slices.IndexFunc(declared, func(p spec.Parameter) bool { return p.Role == role })]
	t.Name, binding.Name, binding.Shape = own.Name, own.Name, own.Shape
	l.bind(t, binding)
	p := &parameter{Tensor: t, layer: l.layer, binding: binding, learns: own.Trainable && l.training()}
	l.parameters = append(l.parameters, p)
	return p
}

// perChannel declares a parameter with one value for each of the layer's channels.
func (l *lowerer) perChannel(role spec.Role) *parameter {
	return l.parameter(role, &plan.Tensor{Size: vector(l.layer.Shape[0])}, engine.Binding{})
}

func (l *lowerer) bind(t *plan.Tensor, binding engine.Binding) {
	t.Kept = true
	binding.Lanes, binding.Panel = l.ISA.Lanes, l.ISA.Lanes*t.View(l.ISA).Stride[3]
	for i := range binding.Inner {
		binding.Inner[i].Size = max(binding.Inner[i].Size, 1)
	}
	l.Bindings = append(l.Bindings, plan.Binding{Binding: binding, Tensor: t})
}

// like returns a new tensor of the parameter's size and layout.
func (p *parameter) like(suffix string) *plan.Tensor {
	return &plan.Tensor{Name: p.Name + suffix, Size: p.Size, Layout: p.Layout}
}

// companion returns a tensor like p that the engine can reach, by p's name and a suffix.
func (l *lowerer) companion(p *parameter, role engine.Role, suffix string, values ...float32) *plan.Tensor {
	t, binding := p.like(suffix), p.binding
	binding.Name, binding.Role, binding.Values = t.Name, role, values
	l.bind(t, binding)
	return t
}

// constant returns a tensor with a given value for each channel.
func (l *lowerer) constant(name string, values []float32) *plan.Tensor {
	t := l.tensor(name, vector(len(values)))
	l.bind(t, engine.Binding{Name: t.Name, Role: engine.Constant, Shape: []int{len(values)}, Values: values})
	return t
}

// learnSum makes a per-channel parameter's gradient the sum of x.
func (l *lowerer) learnSum(p *parameter, what string, space plan.Size, x *expr.Expr) {
	if p.learns {
		p.learn(l.sum(what, space, x))
	}
}

func (p *parameter) learn(gradient *expr.Expr) {
	if p.learns {
		p.gradient = func() *expr.Expr { return gradient }
	}
}

// bias adds the layer's bias to a value, if it has one.
func (l *lowerer) bias(x *value) *value {
	if !l.layer.Bias {
		return x
	}
	bias := l.perChannel(spec.Bias)
	return l.derive(l.held(l.compute("bias", x.size, x.expr().Add(bias.Expr()))), []*value{x}, func(delta *expr.Expr) {
		delta = l.compute("delta", x.size, delta).Expr()
		l.learnSum(bias, "bias gradient", x.size, delta)
		x.passBack(func() *expr.Expr { return delta })
	})
}
