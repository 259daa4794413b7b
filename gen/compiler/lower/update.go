package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
	"kiln/spec"
)

// update turns each parameter's gradient into its next value. Each comes right
// after its gradient, so that the two can fuse and the gradient is never stored.
func (l *lowerer) update(values map[*graph.Value]*graph.Value) {
	keeps := l.KeepGradients || l.Options.Mode == plan.Gradients
	var learning []*parameter
	for _, p := range l.parameters {
		if values[p.value] != nil {
			learning = append(learning, p)
		} else if p.learns && keeps {
			l.companion(p, engine.Gradient, "") // no gradient reaches it, so this stays zero
		}
	}
	clips := l.Options.Mode == plan.Train && l.Network.Train.Clip > 0 && learning != nil
	gradients := make([]*plan.Tensor, len(learning))
	for i, p := range learning {
		l.layer, l.direction = p.layer, plan.Backward
		if gradients[i] = p.like(" gradient"); keeps {
			gradients[i] = l.companion(p, engine.Gradient, "")
		}
		l.store("total", gradients[i], l.operand(l.values[values[p.value]], p.value.Shape))
		if l.direction = plan.Update; l.Options.Mode == plan.Train && !clips {
			l.optimise(p, gradients[i].Expr())
		}
	}
	if clips {
		factor := l.clipFactor(learning, gradients)
		for i, p := range learning {
			l.layer = p.layer
			l.optimise(p, gradients[i].Expr().Mul(factor))
		}
	}
}

func (l *lowerer) clipFactor(learning []*parameter, gradients []*plan.Tensor) *expr.Expr {
	factor := &plan.Tensor{Name: "clip factor", Size: vector(1)}
	op := &plan.Op{Space: factor.Size, Host: &plan.Host{Method: "Clip", Args: []any{factor, l.Network.Train.Clip}}, Stores: []plan.Write{{To: factor}}}
	for i, gradient := range gradients {
		l.layer = learning[i].layer
		squares := l.compute("total", vector(gradient.Size[3]), l.sum("squares", gradient.Size, gradient.Expr().Square()).Expr())
		op.Inputs, op.Host.Args = append(op.Inputs, squares), append(op.Host.Args, squares)
	}
	l.emit("clip", op)
	return scalar(factor, 0)
}

// PyTorch's decay rates.
const (
	adamFirstDecay  = 0.9
	adamSecondDecay = 0.999
	rmspropDecay    = 0.99
)

// optimise writes each optimiser's rule, as PyTorch has it.
func (l *lowerer) optimise(p *parameter, gradient *expr.Expr) {
	train, rate, weight := l.Network.Train, l.setting(engine.SettingRate), p.Expr()
	op := &plan.Op{Space: p.Size, Stores: []plan.Write{{To: p.Tensor}}}
	accumulate := func(name string, decay float64, x *expr.Expr) *expr.Expr {
		moment := l.companion(p, engine.Moment, "."+name)
		next := moment.Expr().Times(decay).Add(x)
		op.Stores = append(op.Stores, plan.Write{To: moment, Value: next})
		return next
	}
	if train.Optimizer == spec.AdamW {
		weight = weight.Mul(rate.Times(-train.WeightDecay).Plus(1))
	} else {
		gradient = gradient.Add(weight.Times(train.WeightDecay))
	}
	step := gradient
	switch train.Optimizer {
	case spec.Adagrad:
		step = gradient.Div(accumulate("squares", 1, gradient.Square()).Sqrt().Plus(train.Eps))
	case spec.RMSprop:
		step = gradient.Div(accumulate("squares", rmspropDecay, gradient.Square().Times(1-rmspropDecay)).Sqrt().Plus(train.Eps))
	case spec.Adam, spec.AdamW:
		l.Decays = [2]float64{adamFirstDecay, adamSecondDecay}
		mean := accumulate("mean", adamFirstDecay, gradient.Times(1-adamFirstDecay))
		squares := accumulate("squares", adamSecondDecay, gradient.Square().Times(1-adamSecondDecay))
		step = mean.Mul(l.setting(engine.SettingFirstCorrection)).Div(squares.Sqrt().Mul(l.setting(engine.SettingSecondCorrection)).Plus(train.Eps))
	}
	if train.Momentum > 0 {
		if step = accumulate("velocity", train.Momentum, step); train.Nesterov {
			step = step.Times(train.Momentum).Add(gradient)
		}
	}
	op.Stores[0].Value = weight.Sub(step.Mul(rate))
	l.emit(string(train.Optimizer), op)
}
