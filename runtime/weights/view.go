package weights

import (
	"encoding/binary"
	"iter"
	"slices"
	"sync"
	"unsafe"
)

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// view returns a tensor whose values stay in raw.
func (e entry) view(raw []byte) Tensor {
	t, start := Tensor{Shape: e.Shape, Int8: e.Type == "I8"}, unsafe.Pointer(unsafe.SliceData(raw))
	if e.Type == "F32" && littleEndian && uintptr(start)%4 == 0 && len(raw) > 0 {
		t.Data = unsafe.Slice((*float32)(start), len(raw)/4)
	} else {
		t.stored, t.storedAs = raw, e.Type
	}
	return t
}

// Len returns the number of values.
func (t Tensor) Len() int {
	if t.storedAs == "" {
		return len(t.Data)
	}
	return len(t.stored) / elementTypes[t.storedAs].size
}

var spares = sync.Pool{New: func() any { return new([]float32) }}

// Pieces yields the values, up to so many at a time, each with the place of its first. A piece is valid until the next.
// The system may take back the pages of a file that have been read, so the process never holds much of the tensor.
func (t Tensor) Pieces(size int) iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		spare := spares.Get().(*[]float32)
		defer spares.Put(spare)
		for first, kind := 0, elementTypes[t.storedAs]; first < t.Len(); first += size {
			count := min(size, t.Len()-first)
			var piece []float32
			var read []byte
			if t.storedAs == "" {
				piece = t.Data[first:][:count]
				read = bytesOf(piece)
			} else {
				*spare = slices.Grow((*spare)[:0], count)
				piece, read = (*spare)[:count], t.stored[first*kind.size:][:count*kind.size]
				kind.convert(piece, read)
			}
			if !yield(first, piece) {
				return
			}
			t.release(read)
		}
	}
}

// Expand gives every tensor its Data.
func (t Tensors) Expand() {
	for name, tensor := range t {
		if tensor.storedAs != "" {
			values := make([]float32, tensor.Len())
			elementTypes[tensor.storedAs].convert(values, tensor.stored)
			tensor.release(tensor.stored)
			t[name] = Tensor{Shape: tensor.Shape, Data: values, Int8: tensor.Int8}
		}
	}
}

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

func addressOf(raw []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(raw))) }
