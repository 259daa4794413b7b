// Package onnxpb holds the messages of an ONNX file.
package onnxpb

// Regenerating needs protoc (Debian's protobuf-compiler).
//go:generate sh -c "protoc --plugin=protoc-gen-go=`go tool -n protoc-gen-go` --go_out=. --go_opt=paths=source_relative onnx.proto"

// ClassesKey names the metadata entry that lists the classes, in JSON.
const ClassesKey = "classes"

// InputShapeKey names the entry in an imported model's weights that holds the
// original shape of a sample, in JSON, where the spec's differs from it.
const InputShapeKey = "onnx.input_shape"

// IsFloat reports whether e is a floating-point type.
func (e Element) IsFloat() bool {
	return e == Element_FLOAT || e == Element_DOUBLE || e == Element_FLOAT16 || e == Element_BFLOAT16
}
