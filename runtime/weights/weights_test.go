package weights

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func sample() *File {
	return &File{
		Tensors: Tensors{
			"a.codes":  {Shape: []int{3}, Data: []float32{-128, 0, 127}, Int8: true},
			"b.weight": {Shape: []int{2, 2}, Data: []float32{1, -2.5, 1e-40, 3e38}},
			"é\"<":     {Shape: []int{}, Data: []float32{7}},
		},
		Metadata: map[string]string{"classes": `["x","y"]`},
	}
}

func assemble(header string, body ...byte) []byte {
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), body...)
}

func TestRoundTrip(t *testing.T) {
	raw := sample().Encode()
	got, err := Decode(raw)
	if err != nil || !reflect.DeepEqual(got, sample()) {
		t.Fatalf("got %v, %v", got, err)
	}
	if !bytes.Equal(got.Encode(), raw) {
		t.Error("encoding twice gives different bytes")
	}
	if !bytes.Contains(raw, []byte(`"kiln.format":"2"`)) {
		t.Error("no format version")
	}
}

func TestOtherNumberTypes(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, c := range []struct {
		header string
		body   []byte
		want   []float32
	}{
		{`"F16","shape":[4]`, []byte{0x00, 0xc1, 0x01, 0x00, 0xff, 0x7b, 0x00, 0xfc}, []float32{-2.5, 0x1p-24, 65504, -inf}},
		{`"BF16","shape":[4]`, []byte{0x80, 0x3f, 0x20, 0xc0, 0, 0, 0x80, 0x7f}, []float32{1, -2.5, 0, inf}},
		{`"F64","shape":[1]`, binary.LittleEndian.AppendUint64(nil, math.Float64bits(0.1)), []float32{0.1}},
	} {
		file, err := Decode(assemble(`{"w":{"dtype":`+c.header+`,"data_offsets":[0,8]}}`, c.body...))
		if err != nil || !slices.Equal(file.Tensors["w"].Data, c.want) {
			t.Errorf("%s: got %v, %v; want %v", c.header, file, err, c.want)
		}
	}
}

func TestStateDictCountersAreLeftOut(t *testing.T) {
	file, err := Decode(assemble(`{"bn.num_batches_tracked":{"dtype":"I64","shape":[],"data_offsets":[0,8]}}`, make([]byte, 8)...))
	if err != nil || len(file.Tensors) != 0 {
		t.Errorf("got %v, %v", file, err)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	raw := sample().Encode()
	for n := range raw {
		_, err := Decode(raw[:n])
		if err == nil || n > lengthSize && !strings.HasPrefix(err.Error(), "truncated") {
			t.Fatalf("%d of %d bytes: %v", n, len(raw), err)
		}
	}
}

func TestDamageIsExplained(t *testing.T) {
	const word = `{"dtype":"F32","shape":[1],"data_offsets":[0,4]}`
	for want, raw := range map[string][]byte{
		"zip archive":          []byte("PK\x03\x04 a PyTorch pickle"),
		"not a safetensors":    []byte("name: a spec, by mistake"),
		"damaged header":       assemble(`{"w":`),
		`format "3"`:           assemble(`{"__metadata__":{"kiln.format":"3"}}`),
		"1 bytes follow":       assemble(`{}`, 0),
		`"b" starts at byte 0`: assemble(`{"a":`+word+`,"b":`+word+`}`, 0, 0, 0, 0),
		`type "C64"`:           assemble(`{"w":{"dtype":"C64","shape":[0],"data_offsets":[0,0]}}`),
		"shape [-1 -1]":        assemble(`{"w":{"dtype":"I8","shape":[-1,-1],"data_offsets":[0,1]}}`, 0),
		"shape [4294967296":    assemble(`{"w":{"dtype":"I8","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`),
	} {
		if _, err := Decode(raw); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMatchListsEveryFault(t *testing.T) {
	err := sample().Tensors.Match(map[string][]int{"a.codes": {3}, "b.weight": {4}, "c.bias": {1}})
	const want = `the weights do not fit the network: "b.weight" has shape [2 2], not [4]; "c.bias" is missing; "é\"<" belongs to no layer`
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample().Encode())
	f.Add(assemble(`{"w":{"dtype":"F16","shape":[1],"data_offsets":[0,2]}}`, 1, 2))
	f.Fuzz(func(t *testing.T, raw []byte) {
		file, err := Decode(raw)
		if err != nil {
			return
		}
		encoded := file.Encode()
		again, err := Decode(encoded)
		if err != nil || !bytes.Equal(again.Encode(), encoded) {
			t.Errorf("what was read does not survive writing: %v", err)
		}
	})
}

func TestWriteToWritesWhatEncodeReturns(t *testing.T) {
	long := make([]float32, 1<<17+3)
	for i := range long {
		long[i] = float32(i % 100)
	}
	file := &File{Tensors: Tensors{"a": {Shape: []int{len(long)}, Data: long}, "b": {Shape: []int{len(long)}, Data: long, Int8: true}}}
	var streamed bytes.Buffer
	if n, err := file.WriteTo(&streamed); err != nil || int(n) != streamed.Len() || !bytes.Equal(streamed.Bytes(), file.Encode()) {
		t.Errorf("wrote %d bytes (%v), which are not Encode's %d", n, err, len(file.Encode()))
	}
}
