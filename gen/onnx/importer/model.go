package importer

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
)

// The opsets whose operators have been checked against the ONNX documentation.
const oldestOpset, newestOpset = 6, 27

// largestFile is protobuf's limit on a message.
const largestFile = 2 << 30

// model is an ONNX file.
type model struct {
	*onnxpb.Model
	path    string
	decoded map[*onnxpb.Tensor]tensor.Tensor // shared by every translation
	turned  map[*float64]tensor.Tensor       // likewise the transposes of those, by their first value
	noted   map[string]*onnxpb.Value
}

func open(path string) (*model, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > largestFile {
		return nil, fmt.Errorf("%s: not an ONNX model: those are at most 2 GiB", path)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return decode(path, raw)
}

func decode(path string, raw []byte) (*model, error) {
	m := &model{&onnxpb.Model{}, path, map[*onnxpb.Tensor]tensor.Tensor{}, map[*float64]tensor.Tensor{}, map[string]*onnxpb.Value{}}
	// The opsets follow the graph, so a file cut short between the two lacks them.
	if err := proto.Unmarshal(raw, m.Model); err != nil || m.Graph == nil || len(m.Opsets) == 0 {
		return nil, fmt.Errorf("%s: not an ONNX model, or one that is damaged or cut short", path)
	}
	// skl2onnx declares the oldest opset that it needs, which is 1 if it uses only Identity.
	usesOpset := slices.ContainsFunc(m.Graph.Nodes, func(n *onnxpb.Node) bool { return isStandard(n.Domain) && n.Op != "Identity" })
	if opset := opsetOf(m.Opsets, newestOpset); usesOpset && (opset < oldestOpset || opset > newestOpset) {
		return nil, fmt.Errorf("%s: the model uses opset %d, and kiln reads %d to %d; onnx.version_converter can change it",
			path, opset, oldestOpset, newestOpset)
	}
	m.Graph.Nodes = withoutSorting(m.Graph)
	for _, note := range m.Graph.Notes {
		m.noted[note.Name] = note
	}
	return m, nil
}

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func opsetOf(opsets []*onnxpb.Opset, otherwise int) int {
	for _, opset := range slices.Backward(opsets) {
		if isStandard(opset.Domain) {
			return int(opset.Version)
		}
	}
	return otherwise
}

// name is the file's, since a graph's own is mostly its exporter's.
func (m *model) name() string {
	stem := strings.TrimSuffix(filepath.Base(m.path), filepath.Ext(m.path))
	if !plainName.MatchString(stem) {
		return "model"
	}
	return stem
}

// function returns the model's own definition of a node's operator, or nil.
func (m *model) function(n *onnxpb.Node) *onnxpb.Function {
	for _, function := range m.Functions {
		if function.Name == n.Op && function.Domain == n.Domain && function.Overload == n.Overload {
			return function
		}
	}
	return nil
}

func (m *model) constant(stored *onnxpb.Tensor) tensor.Tensor {
	t, ok := m.decoded[stored]
	if !ok {
		raw := stored.Raw
		if stored.IsExternal {
			var err error
			if raw, err = m.external(stored); err != nil {
				tensor.Fail("cannot read the model's external data: %v", err)
			}
		}
		t, stored.Raw = tensor.Decode(stored, raw), nil // a large model is then held once less
		if m.decoded[stored] = t; len(t.Shape) == 2 && len(t.Data) > 0 {
			m.turned[&t.Data[0]] = tensor.Tensor{}
		}
	}
	return t
}

// transposed turns a matrix, and remembers the result if the model stores that matrix.
func (m *model) transposed(t tensor.Tensor) tensor.Tensor {
	if len(t.Data) == 0 {
		return t.Transpose([]int{1, 0})
	}
	turned, isStored := m.turned[&t.Data[0]]
	if !slices.Equal(turned.Shape, []int{t.Shape[1], t.Shape[0]}) {
		if turned = t.Transpose([]int{1, 0}); isStored {
			m.turned[&t.Data[0]] = turned
		}
	}
	return turned
}

// external reads a tensor's bytes from a file in the model's folder. os.Root
// keeps paths and symbolic links from leading out of it.
func (m *model) external(stored *onnxpb.Tensor) ([]byte, error) {
	entries := entriesOf(stored.External)
	location := entries["location"]
	folder, err := os.OpenRoot(filepath.Dir(m.path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	info, err := folder.Stat(location)
	if err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a file in the model's own folder", location)
	}
	number := func(key string, otherwise int64) int64 {
		if entries[key] == "" {
			return otherwise
		}
		n, err := strconv.ParseInt(entries[key], 10, 64)
		if err != nil {
			return -1
		}
		return n
	}
	offset := number("offset", 0)
	length := number("length", info.Size()-offset)
	if offset < 0 || length < 0 || length > min(info.Size()-offset, largestFile) {
		return nil, fmt.Errorf("%q, of %d bytes, is cut short or belongs to another model", location, info.Size())
	}
	file, err := folder.Open(location)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.NewSectionReader(file, offset, length))
}

func entriesOf(list []*onnxpb.Entry) map[string]string {
	entries := map[string]string{}
	for _, entry := range list {
		entries[entry.Key] = entry.Value
	}
	return entries
}
