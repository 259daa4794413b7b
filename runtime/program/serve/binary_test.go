package serve_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
)

const headerLength = "Inference-Header-Content-Length"

func packed(values ...any) string {
	var text []byte
	for _, value := range values {
		if element, ok := value.(string); ok {
			text = append(binary.LittleEndian.AppendUint32(text, uint32(len(element))), element...)
		} else {
			text, _ = binary.Append(text, binary.LittleEndian, value)
		}
	}
	return string(text)
}

func binaryInput(datatype, shape string, size int) string {
	return fmt.Sprintf(`"inputs":[{"name":"input","shape":%s,"datatype":%q,"parameters":{"binary_data_size":%d}}]`, shape, datatype, size)
}

func binaryRequest(head, tail string) *http.Request {
	request := httptest.NewRequest("POST", "/v2/models/echo/infer", strings.NewReader(head+tail))
	request.Header.Set(headerLength, strconv.Itoa(len(head)))
	return request
}

func TestBinaryTensorsInAndOut(t *testing.T) {
	const allBinary = `,"parameters":{"binary_data_output":true}}`
	values := packed([]float32{1, 0, 0.25, 0.75})
	everything := `{"model_name":"echo","model_version":"1","outputs":[` +
		`{"name":"output","datatype":"FP32","shape":[2,2],"parameters":{"binary_data_size":16}},` +
		`{"name":"label","datatype":"BYTES","shape":[2],"parameters":{"binary_data_size":12}},` +
		`{"name":"probabilities","datatype":"FP32","shape":[2,2],"parameters":{"binary_data_size":16}}]}` + "\n"
	allValues := values + packed("a", "<b>") + values
	server := newServer(t, "softmax", decodePairs, limits)
	for name, c := range map[string]struct{ head, tail, wantHead, wantTail string }{
		"FP32":    {"{" + binaryInput("FP32", "[2,1,2]", 16) + allBinary, values, everything, allValues},
		"FP64":    {"{" + binaryInput("FP64", "[2,2]", 32) + allBinary, packed([]float64{1, 0, 0.25, 0.75}), everything, allValues},
		"FP16":    {"{" + binaryInput("FP16", "[2,2]", 8) + allBinary, packed([]uint16{0x3c00, 0, 0x3400, 0x3a00}), everything, allValues},
		"BYTES":   {"{" + binaryInput("BYTES", "[2]", 20) + allBinary, packed("1 0", "0.25 0.75"), everything, allValues},
		"no JSON": {"", values, everything, allValues},
		"each output its own way": {
			"{" + binaryInput("FP32", "[2,2]", 16) + `,"outputs":[{"name":"probabilities","parameters":{"binary_data":false}},{"name":"label"}]` + allBinary, values,
			`{"model_name":"echo","model_version":"1","outputs":[{"name":"probabilities","datatype":"FP32","shape":[2,2],"data":[1,0,0.25,0.75]},` +
				`{"name":"label","datatype":"BYTES","shape":[2],"parameters":{"binary_data_size":12}}]}` + "\n", packed("a", "<b>"),
		},
	} {
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, binaryRequest(c.head, c.tail))
		if got, length := recorder.Body.String(), recorder.Header().Get(headerLength); got != c.wantHead+c.wantTail || length != strconv.Itoa(len(c.wantHead)) {
			t.Errorf("%s: got %q, with JSON of length %s", name, got, length)
		}
	}
}

func TestBadBinaryTensorsAreRefused(t *testing.T) {
	pair := packed([]float32{1, 0})
	server := newServer(t, "softmax", decodePairs, limits)
	for _, c := range []struct{ head, tail, want string }{
		{binaryInput("FP32", "[1,2]", 12), pair, "8 bytes are left"},
		{binaryInput("FP32", "[1,2]", -8), pair, "8 bytes are left"},
		{binaryInput("FP32", "[1,2]", 8), pair + "x", "ends with 1 bytes"},
		{binaryInput("FP32", "[1,2]", 7), pair[:7], "not a whole number of FP32"},
		{binaryInput("FP32", "[2,2]", 8), pair, "do not fill"},
		{binaryInput("INT32", "[1,2]", 8), pair, "datatype"},
		{binaryInput("FP32", "[1,2]", 8), packed([]float32{1, float32(math.NaN())}), "value 2 is NaN"},
		{binaryInput("FP64", "[1,2]", 16), packed([]float64{1e99, 1}), "range"},
		{binaryInput("BYTES", "[1]", 6), packed("1 0")[:6], "element 1"},
		{binaryInput("BYTES", "[2]", 9), packed("1 0") + "xx", "element 2"},
		{binaryInput("FP32", "[1,2]", 8) + `,"outputs":[{"name":"output","parameters":{"classification":2}}]`, pair, "classification"},
		{`"inputs":[{"datatype":"FP32","shape":[2],"data":[1,0],"parameters":{"binary_data_size":8}}]`, pair, "both"},
		{`"inputs":[{"datatype":"FP32","shape":[2],"parameters":{"shared_memory_region":"r"}}]`, "", "shared memory"},
	} {
		if status, text := ask(server, binaryRequest("{"+c.head+"}", c.tail)); status != 400 || !strings.Contains(text, c.want) {
			t.Errorf("%s: got %d %s, want %s", c.head, status, text, c.want)
		}
	}
	for _, length := range []string{"-1", "3", "two"} {
		request := binaryRequest("{}", "")
		request.Header.Set(headerLength, length)
		if status, text := ask(server, request); status != 400 || !strings.Contains(text, "the body has 2 bytes") {
			t.Errorf("length %s: got %d %s", length, status, text)
		}
	}
}

func compressed(coding, text string) []byte {
	var content bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&content)
	if coding == "deflate" {
		w = zlib.NewWriter(&content)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return content.Bytes()
}

func TestCompressedRequests(t *testing.T) {
	server := newServer(t, "", decodePairs, limits)
	longest := "5 6" + strings.Repeat(" ", int(limits.BodyBytes)-3)
	for _, coding := range []string{"gzip", "deflate"} {
		whole := compressed(coding, "5 6")
		for _, c := range []struct {
			coding string
			body   []byte
			status int
			want   string
		}{
			{coding, whole, 200, `{"value":[5,6]}`},
			{strings.ToUpper(coding), compressed(coding, longest), 200, `{"value":[5,6]}`},
			{coding, compressed(coding, longest+" "), 413, "1048576 bytes"},
			{coding, whole[:len(whole)-2], 400, "unexpected EOF"},
			{coding, []byte("5 6 is not compressed"), 400, "invalid header"},
			{"br", whole, 415, "send gzip, deflate or none"},
		} {
			request := httptest.NewRequest("POST", "/predict", bytes.NewReader(c.body))
			request.Header.Set("Content-Encoding", c.coding)
			if status, text := ask(server, request); status != c.status || !strings.Contains(text, c.want) {
				t.Errorf("%s: got %d %s, want %d with %s", c.coding, status, text, c.status, c.want)
			}
		}
	}
}

func FuzzBinaryInfer(f *testing.F) {
	f.Add("{"+binaryInput("FP32", "[1,2]", 8)+"}", packed([]float32{1, 0}))
	f.Add("{"+binaryInput("BYTES", "[1]", 7)+`,"outputs":[{"name":"label","parameters":{"binary_data":true}}]}`, packed("1 0"))
	server := newServer(f, "softmax", decodePairs, limits)
	f.Fuzz(func(t *testing.T, head, tail string) {
		status, text := ask(server, binaryRequest(head, tail))
		var answer struct{ Error string }
		if err := json.NewDecoder(strings.NewReader(text)).Decode(&answer); err != nil || (status == 200) != (answer.Error == "") || status >= 500 {
			t.Error(status, text, err)
		}
	})
}
