package serve_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"kiln/runtime/data"
	"kiln/runtime/model/modeltest"
	"kiln/runtime/program/serve"
)

var limits = serve.Limits{MemoryBytes: 16 << 20, BodyBytes: 1 << 20, Samples: 3, Time: time.Minute}

// decodePairs reads two numbers from each line.
func decodePairs(file []byte, visit func(data.Sample) error) error {
	for line := range strings.Lines(strings.TrimSpace(string(file))) {
		sample := make([]float32, 2)
		if _, err := fmt.Sscan(line, &sample[0], &sample[1]); err != nil {
			return err
		}
		if err := visit(data.Sample{Values: sample}); err != nil {
			return err
		}
	}
	return nil
}

func newServer(t testing.TB, activation string, decode serve.Decoder, limits serve.Limits) *serve.Server {
	options := data.Options{Shape: []int{1, 2}, Outputs: 2, Activation: activation, Classes: []string{"a", "<b>"}}
	return serve.New(modeltest.New(t, options, nil), "c0ffee", cheap(decode), limits)
}

func cheap(decode serve.Decoder) serve.Files {
	return serve.Files{Decode: decode, Memory: func([]byte) int64 { return 0 }}
}

func ask(server http.Handler, request *http.Request) (int, string) {
	recorder := httptest.NewRecorder()
	server.ServeHTTP(recorder, request)
	return recorder.Code, recorder.Body.String()
}

func infer(datatype, shape, values string) string {
	return fmt.Sprintf(`{"inputs":[{"name":"x","datatype":%q,"shape":%s,"data":%s}]}`, datatype, shape, values)
}

const inferPath = "POST /v2/models/echo/infer"

func TestRequests(t *testing.T) {
	server := newServer(t, "softmax", decodePairs, limits)
	for _, c := range []struct {
		route, body string
		status      int
		want        string
	}{
		{"POST /predict", "0.75 0.25", 200, `{"label":"a","probability":0.75}` + "\n"},
		{"POST /predict", "1 0\n0 1", 200, "1}\n" + `{"label":"\u003cb\u003e","probability":1}`},
		{"POST /predict", "1 0" + strings.Repeat(" ", 500_000), 200, `"label":"a"`},
		{"POST /predict?top=1", "1 0", 200, `"top":[{"label":"a","probability":1}]`},
		{"POST /predict?top=none", "1 0", 400, "top must be"},
		{"POST /predict", "", 400, `{"error":"the body is empty"}`},
		{"POST /predict", " ", 400, "no samples"},
		{"POST /predict", "cat", 400, `"error"`},
		{"POST /predict", "1 0\nNaN 0", 400, "sample 2"},
		{"POST /predict", strings.Repeat("1 0\n", 4), 413, "3 samples"},
		{"POST /predict", strings.Repeat(" ", 1<<20+1), 413, "1048576 bytes"},
		{"GET /predict", "", 405, `{"error":"\"/predict\" takes POST, not GET"}`},
		{"DELETE /v2/models/echo", "", 405, `{"error":`},
		{"GET /", "", 404, `{"error":"there is no route`},
		{"POST /v2/models/echo/generate", "", 404, `{"error":"there is no route`},
		{"HEAD /v2/health/live", "", 200, ""},
		{"GET /v2", "", 200, `"name":"kiln"`},
		{"GET /v2/health/live", "", 200, `{"live":true}`},
		{"GET /v2/health/ready", "", 200, `{"ready":true}`},
		{"GET /v2/models/echo/versions/1/ready", "", 200, `{"name":"echo","ready":true}`},
		{"GET /v2/models/echo", "", 200, `"inputs":[{"name":"input","datatype":"FP32","shape":[-1,1,2]}]`},
		{"GET /v2/models/other", "", 404, `this server has \"echo\"`},
		{"GET /v2/models/echo/versions/2", "", 404, "no version"},
		{inferPath, infer("FP32", "[2,1,2]", "[[[1,0]],[[0.75,0.25]]]"), 200, `{"name":"output","datatype":"FP32","shape":[2,2],"data":[1,0,0.75,0.25]}`},
		{inferPath, infer("FP64", "[2]", "[1,0]"), 200, `{"name":"label","datatype":"BYTES","shape":[1],"data":["a"]}`},
		{inferPath, infer("BYTES", "[1]", `["1 0"]`), 200, `"data":["a"]`},
		{inferPath, `{"id":"7","outputs":[{"name":"label"}],"inputs":[{"datatype":"BYTES","data":["MSAw"],"parameters":{"content_type":"base64"}}]}`, 200,
			`"id":"7","outputs":[{"name":"label","datatype":"BYTES","shape":[1],"data":["a"]}]}`},
		{inferPath, `{"outputs":[{"name":"age"}],"inputs":[{}]}`, 400, "no output named"},
		{inferPath, infer("FP32", "[1,3]", "[1,2,3]"), 400, "the network takes [batch, 1, 2]"},
		{inferPath, infer("FP32", "[4611686018427387904,2]", "[1,2]"), 400, "do not fill"},
		{inferPath, infer("FP32", "[0,2]", "[]"), 400, "no samples"},
		{inferPath, infer("FP32", "[1,2]", "[1,null]"), 400, "null"},
		{inferPath, infer("FP32", "[1,2]", `[1,"2"]`), 400, "numbers"},
		{inferPath, infer("FP32", "[1,2]", "[1,1e99]"), 400, "range"},
		{inferPath, infer("FP32", "[4,2]", "[1,0,1,0,1,0,1,0]"), 413, "3 samples"},
		{inferPath, infer("BOOL", "[1,2]", "[true,false]"), 400, "datatype"},
		{inferPath, `{"inputs":[]}`, 400, "the request has 0"},
		{inferPath, `{`, 400, "not an inference request"},
		{"GET /metrics", "", 200, `kiln_requests_total{endpoint="predict",code="413"} 2`},
		{"GET /metrics", "", 200, `kiln_model_info{hash="c0ffee",isa="echo"} 1`},
		{"GET /metrics", "", 200, "kiln_samples_total 12\n"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		status, body := ask(server, httptest.NewRequest(method, path, strings.NewReader(c.body)))
		if status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s %.60q: got %d %.400s; want %d with %s", c.route, c.body, status, body, c.status, c.want)
		}
	}
}

func TestRegressionAnswersWithValues(t *testing.T) {
	request := httptest.NewRequest("POST", "/v2/models/echo/infer", strings.NewReader(infer("FP32", "[1,2]", "[3,4]")))
	_, body := ask(newServer(t, "", decodePairs, limits), request)
	if want := `{"name":"value","datatype":"FP32","shape":[1,2],"data":[3,4]}`; !strings.Contains(body, want) {
		t.Error(body)
	}
}

func TestAFormsFilesArePredictedInOrder(t *testing.T) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("submit", "go")
	for _, content := range []string{"1 2", "3 4"} {
		file, _ := form.CreateFormFile("file", "pair.txt")
		_, _ = io.WriteString(file, content)
	}
	_ = form.Close()
	request := httptest.NewRequest("POST", "/predict", &body)
	request.Header.Set("Content-Type", form.FormDataContentType())
	if _, got := ask(newServer(t, "", decodePairs, limits), request); got != "{\"value\":[1,2]}\n{\"value\":[3,4]}\n" {
		t.Error(got)
	}
}

func TestABodyOfUnknownLengthIsCutOffAtTheLimit(t *testing.T) {
	body := io.MultiReader(strings.NewReader(strings.Repeat(" ", 2<<20)))
	if status, text := ask(newServer(t, "", decodePairs, limits), httptest.NewRequest("POST", "/predict", body)); status != 413 {
		t.Error(status, text)
	}
}

func listen(t *testing.T, server *serve.Server) (address string, stop context.CancelFunc, stopped <-chan error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- server.Serve(ctx, listener) }()
	return listener.Addr().String(), stop, done
}

// begin sends a request's head, and leaves the body of three bytes to the caller.
func begin(t *testing.T, address string) net.Conn {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	_, _ = io.WriteString(connection, "POST /predict HTTP/1.1\r\nHost: test\r\nContent-Length: 3\r\n\r\n")
	return connection
}

func TestABodyThatNeverComesTimesOut(t *testing.T) {
	brief := limits
	brief.Time = 300 * time.Millisecond
	address, stop, _ := listen(t, newServer(t, "", decodePairs, brief))
	defer stop()
	if response, _ := io.ReadAll(begin(t, address)); !bytes.HasPrefix(response, []byte("HTTP/1.1 408")) {
		t.Errorf("%q", response)
	}
}

func TestStalledClientsDelayNobodyAndAStopFinishesRequests(t *testing.T) {
	started, finish := make(chan bool), make(chan bool)
	address, stop, stopped := listen(t, newServer(t, "", func(file []byte, visit func(data.Sample) error) error {
		started <- true
		<-finish
		return decodePairs(file, visit)
	}, limits))
	var stalled []net.Conn
	for range 200 {
		stalled = append(stalled, begin(t, address))
	}
	connection := begin(t, address)
	_, _ = io.WriteString(connection, "5 6")
	<-started
	for _, other := range stalled {
		_ = other.Close()
	}
	stop()
	for {
		late, err := net.Dial("tcp", address)
		if err != nil {
			break
		}
		_ = late.Close()
	}
	close(finish)
	if response, _ := io.ReadAll(connection); !bytes.Contains(response, []byte(`{"value":[5,6]}`)) {
		t.Errorf("%q", response)
	}
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

func FuzzInfer(f *testing.F) {
	f.Add(infer("FP32", "[2,1,2]", "[[[1,0]],[[0.75,0.25]]]"))
	f.Add(infer("BYTES", "[1]", `["1 0"]`))
	server := newServer(f, "softmax", decodePairs, limits)
	f.Fuzz(func(t *testing.T, body string) {
		status, text := ask(server, httptest.NewRequest("POST", "/v2/models/echo/infer", strings.NewReader(body)))
		if (status == 200) == strings.HasPrefix(text, `{"error"`) || status >= 500 {
			t.Error(status, text)
		}
	})
}

func TestASmallRequestCannotAskForAHugeResponse(t *testing.T) {
	const size = 3 << 20
	wide := modeltest.New(t, data.Options{Shape: []int{size}, Outputs: size}, nil)
	server := serve.New(wide, "", cheap(func(_ []byte, visit func(data.Sample) error) error {
		return errors.Join(visit(data.Sample{Values: make([]float32, size)}), visit(data.Sample{Values: make([]float32, size)}))
	}), serve.Limits{MemoryBytes: 1 << 30, BodyBytes: 1, Samples: 3, Time: time.Minute})
	if status, text := ask(server, httptest.NewRequest("POST", "/predict", strings.NewReader("x"))); status != 413 || !strings.Contains(text, "1 samples") {
		t.Errorf("%d %.100s", status, text)
	}
}
