package model

import (
	"errors"
	"fmt"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/weights"
)

// bf16Kernels is the one kernel set that multiplies in bfloat16. The others stay in float32.
const bf16Kernels = "avx512bf16"

// precision names the narrow number types that the network was compiled for.
func (n Network) precision() string {
	switch {
	case n.Int8 != nil && n.BF16:
		return "int8 and bf16"
	case n.Int8 != nil:
		return "int8"
	case n.BF16:
		return "bf16"
	}
	return "float32"
}

// checkPrecision refuses weights whose quantised layers are not those that were compiled.
func (n Network) checkPrecision(tensors weights.Tensors) error {
	switch given := tensors.QuantisedLayers(); {
	case slices.Equal(given, n.Int8):
		return nil
	case n.Int8 == nil:
		return errors.New("these weights are quantised, but the kernels were generated for float32 ones; give the weights to kiln gen or kiln build")
	case given == nil:
		return errors.New("these weights are float32, but the kernels were generated for quantised ones; run kiln quantize on them")
	default:
		return fmt.Errorf("these weights have %s in int8, but the kernels were generated for %s; give the weights to kiln gen or kiln build",
			data.List(given), data.List(n.Int8))
	}
}
