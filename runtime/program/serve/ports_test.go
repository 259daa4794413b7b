package serve_test

import (
	"bytes"
	"image"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
	"kiln/runtime/data/source"
	"kiln/runtime/model"
	"kiln/runtime/model/modeltest"
	"kiln/runtime/program/serve"
)

func serverOf(m *model.Model) *serve.Server {
	return serve.New(m, "c0ffee", cheap(func(file []byte, visit func(data.Sample) error) error {
		return source.Read(bytes.NewReader(file), "body", m.Encoding(), data.Limits{}, visit)
	}), limits)
}

type exchange struct {
	route, body string
	status      int
	want        string
}

func (e exchange) check(t *testing.T, server *serve.Server) {
	t.Helper()
	method, path, _ := strings.Cut(e.route, " ")
	if status, got := ask(server, httptest.NewRequest(method, path, strings.NewReader(e.body))); status != e.status || !strings.Contains(got, e.want) {
		t.Errorf("%s %.80q: got %d %s, want %d with %s", e.route, e.body, status, got, e.status, e.want)
	}
}

func TestEveryPortGoesByItsNameAndDatatype(t *testing.T) {
	server := serverOf(modeltest.WithPorts(t,
		[]data.Port{{Name: "ids", Type: data.Int64, Dims: []int{data.Batch, 2}, Tokens: 5}, {Name: "h", Type: data.Float32, Dims: []int{2, data.Batch}}},
		[]data.Port{{Name: "n", Type: data.Uint8, Dims: []int{data.Batch}}, {Name: "ok", Type: data.Bool, Dims: []int{data.Batch}}, {Name: "value", Type: data.Float32, Dims: []int{2, data.Batch}}}))
	request := func(ids string) string {
		return `{"inputs":[{"name":"h","datatype":"FP32","shape":[2,2],"data":[1,2,3,4]},{"name":"ids","datatype":"INT64","shape":[2,2],` + ids + `}]}`
	}
	const lines = `{"value":[1,3],"outputs":{"n":4,"ok":false,"value":[1,3]}}` + "\n" + `{"value":[2,4],"outputs":{"n":2,"ok":true,"value":[2,4]}}` + "\n"
	arrays := map[string][]byte{"ids": datatest.Npy(t, "|u1", []int{2, 2}, []uint8{4, 0, 2, 3}), "h": datatest.Npy(t, "<f4", []int{2, 2}, []float32{1, 2, 3, 4})}
	for _, e := range []exchange{
		{"GET /v2/models/echo", "", 200, `"inputs":[{"name":"ids","datatype":"INT64","shape":[-1,2]},{"name":"h","datatype":"FP32","shape":[2,-1]}]`},
		{inferPath, request(`"data":[4,0,2,3]`), 200, `[{"name":"n","datatype":"UINT8","shape":[2],"data":[4,2]},` +
			`{"name":"ok","datatype":"BOOL","shape":[2],"data":[false,true]},{"name":"value","datatype":"FP32","shape":[2,2],"data":[1,2,3,4]}]}`},
		{inferPath, request(`"data":[4,0,2,5]`), 400, `\"ids\" has 5 at index 3`},
		{inferPath, request(`"data":[4,0,2,1.00000001]`), 400, `\"ids\" has 1.00000001`},
		{"POST /predict", `{"ids": [[4, 0], [2, 3]], "h": [[1, 2], [3, 4]]}`, 200, lines},
		{"POST /predict", `{"ids": [4, 0], "h": [1, 3]} {"ids": [2, 3], "h": [2, 4]}`, 200, lines},
		{"POST /predict", string(datatest.Npz(t, 0, arrays)), 200, lines},
		{"POST /predict", `{"ids": [[4, 0], [2]], "h": [1, 3]}`, 400, "one length at each depth"},
		{"POST /predict", `{"ids": [[4, 0], [2, 3]], "h": [1, 3]}`, 400, `\"h\" has a batch of 1`},
		{"POST /predict", "1,2,3,4", 400, "an array of each name"},
	} {
		e.check(t, server)
	}
	head := strings.Replace(request(`"parameters":{"binary_data_size":32}`), "{", `{"parameters":{"binary_data_output":true},"outputs":[{"name":"n"},{"name":"ok"}],`, 1)
	ids := make([]byte, 32)
	ids[0], ids[16], ids[24] = 4, 2, 3
	binary := httptest.NewRequest("POST", "/v2/models/echo/infer", strings.NewReader(head+string(ids)))
	binary.Header.Set("Inference-Header-Content-Length", strconv.Itoa(len(head)))
	if _, got := ask(server, binary); !strings.HasSuffix(got, "]}\n\x04\x02\x00\x01") {
		t.Errorf("got %q", got)
	}
}

func TestEachSampleGoesToTheSizeThatItHas(t *testing.T) {
	at := func(height, width int) *model.Model {
		return modeltest.WithPorts(t, []data.Port{{Name: "x", Type: data.Float32, Dims: []int{data.Batch, 1, height, width}}},
			[]data.Port{{Name: "y", Type: data.Float32, Dims: []int{data.Batch, height}}})
	}
	m := at(1, 2)
	m.AddSize(at(3, 1))
	picture := func(width, height int) string {
		return string(datatest.PNG(t, image.NewGray(image.Rect(0, 0, width, height))))
	}
	for _, e := range []exchange{
		{"GET /v2/models/echo", "", 200, `"shape":[-1,1,-1,-1]`},
		{"POST /predict", picture(40, 30), 200, `{"value":0}`},
		{"POST /predict", picture(20, 40), 200, `{"value":[0,0,0]}`},
		{"POST /predict", `{"x": [1, 2]} {"x": [3, 4, 5]} {"x": [6]}`, 400, `{"value":1}` + "\n" + `{"value":[3,4,5]}` + "\n" + `{"error":`},
		{"POST /predict", string(datatest.Npy(t, "<f4", []int{1, 3, 1}, []float32{1, 2, 3})), 200, `{"value":[1,2,3]}`},
		{inferPath, infer("FP32", "[1,1,3,1]", "[1,2,3]"), 200, `"shape":[1,3],"data":[1,2,3]`},
		{inferPath, infer("FP32", "[1,1,2,2]", "[1,2,3,4]"), 400, "takes [batch, 1, 1, 2] or [batch, 1, 3, 1]"},
	} {
		e.check(t, serverOf(m))
	}
}
