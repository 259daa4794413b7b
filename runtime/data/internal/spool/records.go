package spool

import (
	"fmt"
	"hash/crc32"
	"runtime"
	"unsafe"
)

// Records is bytes divided into samples of one size.
type Records struct {
	Bytes []byte
	Size  int
}

// At returns record i.
func (r Records) At(i int) []byte { return r.Bytes[i*r.Size:][:r.Size] }

// Prefetch reads the start of each record. The reads do not depend on each
// other, so their cache misses overlap; the processor follows longer records
// by itself.
func (r Records) Prefetch(records []int32) {
	const line, lines = 64, 4
	last := min(r.Size, line*lines) - 1
	var sum byte
	for _, i := range records {
		record := r.At(int(i))
		for at := last; at > 0; at -= line {
			sum += record[at]
		}
		sum += record[0]
	}
	runtime.KeepAlive(sum)
}

// BytesOf returns the memory that holds values.
func BytesOf[T uint8 | uint16 | int32 | float32 | float64](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// Fingerprint sums up some bytes, to notice an accidental change.
func Fingerprint(parts ...[]byte) string {
	var text []byte
	for _, part := range parts {
		text = fmt.Appendf(text, "%x.%08x-", len(part), crc32.ChecksumIEEE(part))
	}
	return string(text[:len(text)-1])
}

// Widen writes into dst the value that stands for each byte of src.
func Widen(dst []float32, src []byte, values *[256]float32) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = values[v]
	}
}
