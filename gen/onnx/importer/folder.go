package importer

import "kiln/gen/output"

// The files that Write makes.
const (
	SpecFile    = "model.yaml"
	WeightsFile = "model.safetensors"
)

// CheckFolder reports why Write would refuse a folder, or would replace one of the inputs there.
func CheckFolder(folder string, inputs ...string) error {
	return output.Folder{Dir: folder, Inputs: inputs}.Check(SpecFile, WeightsFile)
}

// Write saves the spec and the weights in a folder, which it creates if need be.
func (r *Result) Write(folder string) error {
	return output.Folder{Dir: folder}.Update(map[string][]byte{SpecFile: r.Spec, WeightsFile: r.Weights.Encode()}, nil)
}
