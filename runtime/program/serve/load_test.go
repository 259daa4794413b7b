package serve_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"kiln/runtime/data"
	"kiln/runtime/model/modeltest"
	"kiln/runtime/program/serve"
)

func post(body string, length int) string {
	return fmt.Sprintf("POST /predict HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s", length, body)
}

// dial connects, and sends text as fast as the server takes it.
func dial(t *testing.T, address, text string) net.Conn {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	go func() { _, _ = io.WriteString(connection, text) }()
	return connection
}

func answerOn(connection net.Conn) (status int, body string) {
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		return 0, err.Error()
	}
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func wantPair(t *testing.T, connection net.Conn) {
	t.Helper()
	if status, body := answerOn(connection); status != 200 || body != `{"value":[5,6]}`+"\n" {
		t.Errorf("got %d %.200s", status, body)
	}
}

var memoryGauge = regexp.MustCompile(`\nkiln_request_memory_bytes (\S+)`)

func memoryInUse(server http.Handler) int64 {
	_, text := ask(server, httptest.NewRequest("GET", "/metrics", nil))
	bytes, _ := strconv.ParseFloat(memoryGauge.FindStringSubmatch(text)[1], 64)
	return int64(bytes)
}

// Each file is the number of KiB that decoding it takes.
func TestRequestsTogetherKeepToTheBudget(t *testing.T) {
	cost := func(file []byte) int64 {
		kib, _ := strconv.ParseInt(strings.TrimSpace(string(file)), 10, 64)
		return kib << 10
	}
	var decoding atomic.Int64
	server := serve.New(modeltest.New(t, data.Options{Shape: []int{2}, Outputs: 2}, nil), "", serve.Files{Memory: cost, Decode: func(file []byte, visit func(data.Sample) error) error {
		defer decoding.Add(-cost(file))
		if now := decoding.Add(cost(file)); now > limits.MemoryBytes {
			t.Errorf("%d bytes are being decoded", now)
		}
		time.Sleep(time.Millisecond)
		return decodePairs([]byte("5 6"), visit)
	}}, limits)
	var group sync.WaitGroup
	for i := range 60 { // few enough that their first pieces all fit, so none is turned away
		group.Go(func() {
			kib, padding := []int{1, 9000, 3000, 200, 11000}[i%5], []int{0, 50_000, 900_000}[i%3]
			var body io.Reader = strings.NewReader(strconv.Itoa(kib) + strings.Repeat(" ", padding))
			if i < 10 {
				body = io.MultiReader(body) // hides its length
			}
			status, text := ask(server, httptest.NewRequest("POST", "/predict", body))
			if tooLarge := kib == 11000; tooLarge && (status != 413 || !strings.Contains(text, "budget")) || !tooLarge && status != 200 {
				t.Errorf("%d KiB: got %d %s", kib, status, text)
			}
		})
	}
	group.Wait()
	if left := memoryInUse(server); left != 0 {
		t.Errorf("%d bytes were never given back", left)
	}
}

// The stalled clients want more memory than there is, and would keep it for an hour.
func TestStalledClientsMakeWayForOthers(t *testing.T) {
	blanks := func(n int) string { return strings.Repeat(" ", n) }
	for name, c := range map[string]struct {
		clients int
		text    string
	}{
		"before sending anything": {250, ""},
		"in long headers":         {30, "POST /predict HTTP/1.1\r\nX-Long: " + strings.Repeat("x", 40_000)},
		"in small bodies":         {150, post(blanks(60_000), 80_000)},
		"in large bodies":         {150, post(blanks(40_000), 1<<20)},
		"in a refused body":       {250, strings.Replace(post("", 100), "predict", "unknown", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			patient := limits
			patient.Time = time.Hour
			server := newServer(t, "", decodePairs, patient)
			address, stop, _ := listen(t, server)
			defer stop()
			for range c.clients {
				dial(t, address, c.text)
			}
			for memoryInUse(server) < limits.MemoryBytes/4 {
				time.Sleep(time.Millisecond)
			}
			for _, padding := range []int{0, 500_000} {
				wantPair(t, dial(t, address, post("5 6"+blanks(padding), 3+padding)))
			}
			if held := memoryInUse(server); held > limits.MemoryBytes {
				t.Errorf("the server holds %d bytes", held)
			}
		})
	}
}

func TestClientsThatDoNotReadTheirAnswersMakeWayForOthers(t *testing.T) {
	t.Parallel()
	const size, rows = 1 << 10, 700 // for an answer of 7 MB, which the system cannot take off the server's hands
	sample := make([]float32, size)
	for i := range sample {
		sample[i] = 0.1234567
	}
	server := serve.New(modeltest.New(t, data.Options{Shape: []int{size}, Outputs: size}, nil), "", cheap(func(_ []byte, visit func(data.Sample) error) error {
		for range rows {
			if err := visit(data.Sample{Values: sample}); err != nil {
				return err
			}
		}
		return nil
	}), serve.Limits{MemoryBytes: 20 << 20, BodyBytes: 1, Samples: rows, Time: time.Hour})
	address, stop, _ := listen(t, server)
	defer stop()
	if _, err := dial(t, address, post("x", 1)).Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if status, body := answerOn(dial(t, address, post("x", 1))); status != 200 || strings.Count(body, "\n") != rows {
		t.Errorf("got %d %.200s", status, body)
	}
}

func TestASlowClientIsAnsweredWhileMemoryIsFree(t *testing.T) {
	t.Parallel()
	address, stop, _ := listen(t, newServer(t, "", decodePairs, limits))
	defer stop()
	connection := dial(t, address, post("5", 3))
	time.Sleep(time.Second)
	_, _ = io.WriteString(connection, " 6")
	wantPair(t, connection)
}

func TestAStopAnswersEveryConnectionMadeBeforeIt(t *testing.T) {
	t.Parallel()
	address, stop, stopped := listen(t, newServer(t, "", decodePairs, limits))
	request := post("5 6", 3)
	idle, kept := dial(t, address, request), dial(t, address, request)
	wantPair(t, idle)
	wantPair(t, kept)
	// The requests are cut off at every place, and the last may not have been accepted yet.
	unsent := map[net.Conn]string{kept: request}
	for i := range 2 * len(request) {
		connection := dial(t, address, "")
		_, _ = io.WriteString(connection, request[:min(i, len(request))])
		unsent[connection] = request[min(i, len(request)):]
	}
	stop()
	time.Sleep(50 * time.Millisecond)
	for connection, rest := range unsent {
		_, _ = io.WriteString(connection, rest)
	}
	for connection := range unsent {
		wantPair(t, connection)
	}
	if err := <-stopped; err != nil {
		t.Error(err)
	}
	if _, err := idle.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the idle connection was left with %v", err)
	}
}

func TestEvenBrokenHTTPIsRefusedInJSON(t *testing.T) {
	address, stop, _ := listen(t, newServer(t, "", decodePairs, limits))
	defer stop()
	for request, want := range map[string]int{
		"hello\r\n\r\n":          400,
		"GET / HTTP/1.1\r\n\r\n": 400,
		"POST /predict HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: gzip\r\n\r\n": 501,
		"POST /predict HTTP/1.1\r\nHost: test\r\nExpect: more\r\n\r\n":            417,
		"GET / HTTP/1.1\r\nX-Long: " + strings.Repeat("x", 80_000) + "\r\n\r\n":   431,
	} {
		var answer struct{ Error string }
		if status, body := answerOn(dial(t, address, request)); status != want || json.Unmarshal([]byte(body), &answer) != nil || answer.Error == "" {
			t.Errorf("%.60q: got %d %s", request, status, body)
		}
	}
}

func BenchmarkASmallRequest(b *testing.B) {
	server := newServer(b, "softmax", func(_ []byte, visit func(data.Sample) error) error {
		return visit(data.Sample{Values: []float32{1, 0}})
	}, limits)
	request := httptest.NewRequest("POST", "/predict", strings.NewReader("x"))
	for b.Loop() {
		request.Body = io.NopCloser(strings.NewReader("x"))
		if status, text := ask(server, request); status != 200 {
			b.Fatal(status, text)
		}
	}
}
