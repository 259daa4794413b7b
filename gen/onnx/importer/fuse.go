package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
)

// fuse returns one node for a group that ends in last and that only together
// matches a layer. Any other node it returns as it is.
func (s *scope) fuse(last *onnxpb.Node) *onnxpb.Node {
	var fused *onnxpb.Node
	// What is ill-formed is reported when its nodes run one by one.
	_ = tensor.Try(func() {
		if last.Op == "MaxPool" {
			fused = s.paddedMaxPoolOf(last)
		}
	})
	if fused == nil || !isStandard(last.Domain) {
		return last
	}
	fused.Name, fused.Outputs = last.Name, last.Outputs
	return fused
}

// source returns the node behind one of another's inputs, if it is the given operator.
func (s *scope) source(of *onnxpb.Node, input int, op string) *onnxpb.Node {
	if input < len(of.GetInputs()) {
		if found := s.producers[of.Inputs[input]]; found.GetOp() == op && isStandard(found.Domain) && len(found.Inputs) > 0 {
			return found
		}
	}
	return nil
}

// settings gives access to a node's attributes and to all of its inputs but the first.
func (s *scope) settings(source *onnxpb.Node) *node {
	n := &node{scope: s, Node: source, inputs: []value{nil}}
	for _, name := range source.Inputs[1:] {
		n.inputs = append(n.inputs, s.get(name))
	}
	return n
}

// paddedMaxPoolOf matches a border of minus infinity, which is a max pool's own padding.
func (s *scope) paddedMaxPoolOf(pool *onnxpb.Node) *onnxpb.Node {
	source := s.source(pool, 0, "Pad")
	if source == nil {
		return nil
	}
	border, window := s.settings(source), s.settings(pool)
	pads, rank := border.list("pads", 1), len(window.ints("kernel_shape"))+2
	if border.text("mode", "constant") != "constant" || border.number("value", 2, 0) > -math.MaxFloat32/2 || border.has(3) ||
		len(pads) != 2*rank || slices.ContainsFunc(slices.Concat(pads[:2], pads[rank:rank+2], window.ints("pads")), func(pad int) bool { return pad != 0 }) ||
		window.flag("ceil_mode") || window.text("auto_pad", "NOTSET") != "NOTSET" {
		return nil
	}
	own := &onnxpb.Attribute{Name: "pads"}
	for _, pad := range slices.Concat(pads[2:rank], pads[rank+2:]) {
		own.Ints = append(own.Ints, int64(pad))
	}
	return &onnxpb.Node{Op: pool.Op, Inputs: source.Inputs[:1], Attributes: append([]*onnxpb.Attribute{own}, pool.Attributes...)}
}
