// Package describe works out what the generator tells runtime/model about a network.
package describe

import (
	"crypto/sha256"
	"encoding/hex"

	"kiln/gen/check/oracle"
	"kiln/gen/emit/dataset"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

// Network returns what the spec and its weights say. The programs and their precision are the compiler's.
func Network(net *spec.Network, tensors weights.Tensors) model.Network {
	digest := sha256.Sum256(spec.Format(net))
	network := model.Network{
		Name:        net.Name,
		Data:        dataset.Options(net),
		OutputShape: net.Output().Shape,
		Meaning:     model.Meaning(oracle.FinalMeaning(net, tensors)),
		Digest:      hex.EncodeToString(digest[:]),
	}
	for _, layer := range net.Layers {
		network.Parameters += layer.ParameterCount()
	}
	return network
}
