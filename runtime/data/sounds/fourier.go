package sounds

import (
	"math"
	"math/bits"
	"math/cmplx"
	"sync"
)

// fourier is the fast Fourier transform of some real values, whose number is a power of two
// from 8 up. It takes them in pairs, as half as many complex ones.
type fourier struct {
	roots  []complex128 // half of those of unity
	places []int32      // of each pair: its index with the bits reversed
}

// fouriers makes each size's tables once. They are by the size's logarithm.
var fouriers = func() (all [32]func() *fourier) {
	for power := range all {
		all[power] = sync.OnceValue(func() *fourier { return newFourier(1 << power) })
	}
	return all
}()

func newFourier(size int) *fourier {
	f := &fourier{make([]complex128, size/2), make([]int32, size/2)}
	for k := range f.roots {
		f.roots[k] = cmplx.Rect(1, -2*math.Pi*float64(k)/float64(size))
		f.places[k] = int32(bits.Reverse32(uint32(k)) >> (32 - bits.Len(uint(size/2-1))))
	}
	return f
}

func (f *fourier) size() int { return 2 * len(f.roots) }

// addPowers adds to each of powers, but the first, twice the squared size of that frequency. The spectrum is scratch.
func (f *fourier) addPowers(powers, values []float64, spectrum []complex128) {
	f.begin(spectrum, values)
	f.finish(spectrum)
	for k := 1; k < len(powers); k++ {
		up, down := spectrum[k], cmplx.Conj(spectrum[len(spectrum)-k])
		twice := up + down + quarterTurn(up-down)*f.roots[k] // from the transforms of the even values and of the odd
		powers[k] += (real(twice)*real(twice) + imag(twice)*imag(twice)) / 2
	}
}

func quarterTurn(z complex128) complex128 { return complex(imag(z), -real(z)) }

// begin makes transforms of four pairs each, or of two if that leaves a power of four of them.
func (f *fourier) begin(spectrum []complex128, values []float64) {
	pair := func(i int) complex128 { return complex(values[2*i], values[2*i+1]) }
	if n := len(spectrum) / 2; f.firstLength() == 2 {
		for i, place := range f.places[:n] {
			spectrum[place], spectrum[place+1] = pair(i)+pair(i+n), pair(i)-pair(i+n)
		}
		return
	}
	n := len(spectrum) / 4
	for i, place := range f.places[:n] {
		to := spectrum[place:][:4]
		to[0], to[1], to[2], to[3] = butterfly(pair(i), pair(i+n), pair(i+2*n), pair(i+3*n))
	}
}

func (f *fourier) firstLength() int { return 2 << (bits.Len(uint(len(f.roots))) % 2) }

// finish joins four transforms into one, until one is left.
func (f *fourier) finish(spectrum []complex128) {
	for length := f.firstLength(); length < len(spectrum); length *= 4 {
		stride := f.size() / (4 * length)
		for k := range length {
			once, twice := f.roots[k*stride], f.roots[2*k*stride]
			thrice := once * twice
			for i := k; i < len(spectrum); i += 4 * length {
				a, b, c, d := &spectrum[i], &spectrum[i+length], &spectrum[i+2*length], &spectrum[i+3*length]
				*a, *b, *c, *d = butterfly(*a, *c*once, *b*twice, *d*thrice)
			}
		}
	}
}

// butterfly is the transform of four values.
func butterfly(a, b, c, d complex128) (_, _, _, _ complex128) {
	even, odd, near, far := a+c, b+d, a-c, quarterTurn(b-d)
	return even + odd, near + far, even - odd, near - far
}
