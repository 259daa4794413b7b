package engine

import (
	"math"
	"slices"

	"kiln/runtime/weights"
)

// Role says what a binding holds.
type Role uint8

// The roles.
const (
	Parameter Role = iota
	Moment         // of the optimiser
	Gradient
	Constant // Values, repeated as far as needed; without any, 0, 1, 2 and so on
)

// Binding maps a tensor in PyTorch's layout to its place among a program's weights.
type Binding struct {
	Name   string
	Role   Role
	Shape  []int
	Offset int
	// The first axis is cut into vectors of Lanes, which are Panel words apart.
	Lanes, Panel int
	Inner        [3]Axis // the other axes, outermost first
	// Where groups of filters are computed as one, each of Merged groups in
	// turn is GroupStride words further along, and zeros fill the rest.
	GroupFilters, Merged, GroupStride int
	Connections                       [][]int // for each filter, the channels that it keeps
	Values                            []float32
	// Passing, if set, says that only Setup reads it, so that it shares its memory with others of its kind.
	Passing Passing
	Waves   Waves // in place of Values, if it has a Base
}

// Passing is memory that a tensor holds from just before a step of Setup.
type Passing struct{ Step, Words int }

// Axis is one of a tensor's inner axes.
type Axis struct{ Size, Stride int }

// rows calls visit for each run of the tensor's innermost axis that is kept, in the filters from first up to end.
func (b *Binding) rows(first, end int, visit func(plain, packed int)) {
	plain := first * b.filterSize()
	for filter := first; filter < end; filter++ {
		packed := b.Offset + filter/b.Lanes*b.Panel + filter%b.Lanes
		if b.Merged > 1 {
			packed += filter / b.GroupFilters % b.Merged * b.GroupStride
		}
		for i := range b.Inner[0].Size {
			kept := b.Connections == nil || slices.Contains(b.Connections[filter], i)
			for j := range b.Inner[1].Size {
				if kept {
					visit(plain, packed+i*b.Inner[0].Stride+j*b.Inner[1].Stride)
				}
				plain += b.Inner[2].Size
			}
		}
	}
}

func (b *Binding) size() int { return b.Shape[0] * b.filterSize() }

func (b *Binding) filterSize() int { return b.Inner[0].Size * b.Inner[1].Size * b.Inner[2].Size }

func (b *Binding) constants() []float32 {
	if b.Values != nil {
		return b.Values
	}
	if b.Waves.Base != 0 {
		return b.Waves.table(b.Shape[0], b.Shape[1])
	}
	counting := make([]float32, b.size())
	for i := range counting {
		counting[i] = float32(i)
	}
	return counting
}

func (b *Binding) pack(memory, values []float32) {
	if len(values) < b.size() {
		values = slices.Repeat(values, b.size()/len(values))
	}
	b.packFilters(memory, values, 0, b.Shape[0])
}

// packTensor goes a piece at a time, so that the process never holds much of the tensor twice.
func (b *Binding) packTensor(memory []float32, tensor weights.Tensor) {
	const pieceValues = 1 << 19
	size := b.filterSize()
	for first, values := range tensor.Pieces(max(1, pieceValues/size) * size) {
		b.packFilters(memory, values, first/size, (first+len(values))/size)
	}
}

// packFilters takes values that start with the first filter's.
func (b *Binding) packFilters(memory, values []float32, first, end int) {
	const exponent = 0xff << 23
	last, skipped := b.Inner[2], first*b.filterSize()
	b.rows(first, end, func(plain, packed int) {
		for k, x := range values[plain-skipped:][:last.Size] {
			if math.Float32bits(x)&exponent == 0 {
				x = 0 // portable kernels cannot ask the processor to skip subnormals
			}
			memory[packed+k*last.Stride] = x
		}
	})
}

// Unpack returns the tensor in PyTorch's layout, in spare's memory if that has room.
func (b *Binding) Unpack(memory, spare []float32) []float32 {
	values, last := append(spare[:0], make([]float32, b.size())...), b.Inner[2]
	b.rows(0, b.Shape[0], func(plain, packed int) {
		for k := range last.Size {
			values[plain+k] = memory[packed+k*last.Stride]
		}
	})
	return values
}

// match checks that some tensors are those of a role.
func (p *Program) match(role Role, tensors weights.Tensors) error {
	shapes := map[string][]int{}
	for _, b := range p.Bindings {
		if b.Role == role {
			shapes[b.Name] = b.Shape
		}
	}
	return tensors.Match(shapes)
}

// Store packs the tensors of a role, after checking that they are the right ones.
func (p *Program) Store(memory []float32, role Role, tensors weights.Tensors) error {
	if err := p.match(role, tensors); err != nil {
		return err
	}
	for i := range p.Bindings {
		if b := &p.Bindings[i]; b.Role == role {
			b.packTensor(memory, tensors[b.Name])
		}
	}
	return nil
}

// Load gives a frame's program new weights.
func (p *Program) Load(f *Frame, tensors weights.Tensors) error {
	if err := p.match(Parameter, tensors); err != nil {
		return err
	}
	before := make([][]*Binding, len(p.Setup)+1) // each step
	for i := range p.Bindings {
		b := &p.Bindings[i]
		before[b.Passing.Step] = append(before[b.Passing.Step], b)
	}
	memory := f.memory[Weights]
	for step, bindings := range before {
		for _, b := range bindings {
			switch clear(memory[b.Offset:][:b.Passing.Words]); b.Role {
			case Parameter:
				b.packTensor(memory, tensors[b.Name])
			case Constant:
				b.pack(memory, b.constants())
			}
		}
		if step < len(p.Setup) {
			f.runStep(&p.Setup[step])
		}
	}
	return nil
}
