// Package onnxpb holds the messages of an ONNX file.
package onnxpb

// Regenerating needs protoc (Debian's protobuf-compiler).
//go:generate sh -c "protoc --plugin=protoc-gen-go=`go tool -n protoc-gen-go` --go_out=. --go_opt=paths=source_relative onnx.proto"

// ClassesKey names the metadata entry that lists the classes, in JSON.
const ClassesKey = "classes"

// InputShapeKey names the entry in which imports recorded a sample's original
// shape, in JSON, before ports had dims.
const InputShapeKey = "onnx.input_shape"
