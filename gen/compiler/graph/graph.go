// Package graph is the compiler's target-independent form: typed values of any
// rank, and a few primitive operations on them. It knows nothing of memory,
// vectors or kernels.
package graph

import (
	"kiln/asm/expr"
	"kiln/spec"
)

// Graph is a network as primitives, in an order that they can run in.
type Graph struct {
	Network *spec.Network
	Nodes   []*Node
	Inputs  []*Value // one for each of the network's, with its axes in the callers' order
	Outputs []*Value
	// Gradients holds the loss's gradient by parameters and inputs. Package autodiff fills it.
	Gradients map[*Value]*Value

	Origin // of the nodes that are added next
}

// Origin says what a node is part of.
type Origin struct {
	Layer    *spec.Layer // nil at the network's boundary
	Backward bool
}

// Node is one use of a primitive.
type Node struct {
	Origin
	Op      Op
	What    string // for plans and profiles
	In, Out []*Value
}

// Value is an array that one node defines.
type Value struct {
	Type
	Def *Node
}

// Type is what is known of a value before the program runs.
type Type struct {
	Elem Elem
	// Batched values have one more axis, the samples, whose size is set at run time.
	Batched bool
	Shape   spec.Shape // the channels first
}

// Elem is the type of a value's elements.
type Elem uint8

// The element types.
const (
	Float Elem = iota
	Whole      // integers and truth values, held exactly in float32. They have no gradient
)

// Batch returns the type of floats with a shape for each sample.
func Batch(shape spec.Shape) Type { return Type{Batched: true, Shape: shape} }

// Vector returns the type of floats that all samples share.
func Vector(size int) Type { return Type{Shape: spec.Shape{size}} }

// Shaped returns the type with another shape.
func (t Type) Shaped(shape spec.Shape) Type {
	t.Shape = shape
	return t
}

// Expr reads the value at the position being computed. Axes that it lacks, or has with size 1, repeat.
func (v *Value) Expr() *expr.Expr { return expr.Leaf(v) }

// Add appends a node with one result.
func (g *Graph) Add(what string, op Op, result Type, in ...*Value) *Value {
	return g.AddNode(what, op, []Type{result}, in).Out[0]
}

// AddNode appends a node with any number of results.
func (g *Graph) AddNode(what string, op Op, results []Type, in []*Value) *Node {
	n := &Node{Origin: g.Origin, Op: op, What: what, In: in}
	for _, t := range results {
		n.Out = append(n.Out, &Value{t, n})
	}
	g.Nodes = append(g.Nodes, n)
	return n
}

// Readers counts the uses of each value.
func (g *Graph) Readers() map[*Value]int {
	readers := map[*Value]int{}
	for _, n := range g.Nodes {
		for _, v := range n.In {
			readers[v]++
		}
	}
	for _, v := range g.Outputs {
		readers[v]++
	}
	return readers
}
