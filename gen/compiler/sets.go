package compiler

import (
	"slices"

	"kiln/asm/isa"
	"kiln/runtime/engine"
	"kiln/spec"
)

// resolve returns the named instruction set, or if the network has no use for
// what that adds, the one that it adds to.
func (o Options) resolve(network *spec.Network, name string) isa.Set {
	set, _ := isa.Named(name)
	useful := o.BF16 && o.Mode != Gradients
	if !set.BF16 {
		useful = !set.VNNI || !o.Calibrate && slices.ContainsFunc(network.Layers, func(l *spec.Layer) bool { return l.Int8 })
	}
	if !useful {
		return o.resolve(network, engine.Fallback(name))
	}
	return set
}

func (o Options) sets(network *spec.Network) (sets []isa.Set) {
	for _, set := range isa.All {
		if resolved := o.resolve(network, set.Name); (o.ISAs == nil || slices.Contains(o.ISAs, set.Name)) && !slices.Contains(sets, resolved) {
			sets = append(sets, resolved)
		}
	}
	return sets
}

// Native returns the instruction set that a network will use on this machine.
func Native(network *spec.Network, options Options) (isa.Set, error) {
	name, err := engine.Choose("")
	if err != nil {
		return isa.Set{}, err
	}
	return options.resolve(network, name), nil
}
