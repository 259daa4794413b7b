package hub

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kiln/runtime/weights"
)

const (
	tensorsFile = "model.safetensors"
	shardsFile  = tensorsFile + ".index.json"
)

// unused matches the tensors of heads that a model may have been saved with.
var unused = regexp.MustCompile(`^((\w+\.)?pooler\.|cls\.|lm_head\.|vocab_(transform|layer_norm|projector)\.|head\.|decoder\.|(pre_)?classifier\.)`)

// oldNames are from TensorFlow's BERT.
var oldNames = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

func (d *draft) readTensors() error {
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	switch d.body.first(tensorsFile, shardsFile) {
	case "":
		return fmt.Errorf("%s: there is no %s; save the model again with transformers' save_pretrained, or %w", d.body, tensorsFile, errNeedsONNX)
	case d.body.path(tensorsFile):
		return d.addTensors(d.body, tensorsFile, "")
	}
	if err := d.body.decode(shardsFile, &index); err != nil {
		return err
	}
	for _, shard := range slices.Compact(slices.Sorted(maps.Values(index.Files))) {
		if _, err := d.body.below(shard); err != nil {
			return err
		}
		if err := d.addTensors(d.body, shard, ""); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) addTensors(f folder, name, prefix string) error {
	content, err := f.read(name)
	if err != nil {
		return err
	}
	file, err := weights.Borrow(content)
	if err != nil {
		return f.fault(name, "%w", err)
	}
	file.Tensors.Expand()
	for key, tensor := range file.Tensors {
		if tensor.Int8 {
			return f.fault(name, "tensor %q is quantised, which is not implemented; import the original, and use kiln quantize", key)
		}
		d.tensors[prefix+oldNames.Replace(key)] = tensor
	}
	return nil
}
