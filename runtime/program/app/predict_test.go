package app

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"kiln/runtime/data"
	"kiln/runtime/model/modeltest"
)

// prices is a doubler that was trained on numbers from 1 to 9, whose mean was 5.
func prices(t *testing.T) Bundle {
	bundle := doubler(t)
	m, _, err := newSession(bundle).open()
	if err != nil {
		t.Fatal(err)
	}
	x := &m.Encoding().Table.Columns[0]
	x.Mean, x.Seen = 5, &data.Seen{Low: 1, High: 9}
	bundle.Weights = modeltest.Weights(t, m.Encoding()).Encode()
	return bundle
}

func TestPredictAndTheServerAnswerAlike(t *testing.T) {
	const (
		cents   = "id,x\na,100\nb,200\nc,300\n"
		refusal = `{"error":"body: column \"x\" is unlike training's: 100% of its values are such as \"100\", where training had 1 to 9; correct the file, or give --allow-drift"}`
	)
	for _, c := range []struct {
		table        string
		allow, fails bool
		want         []string
	}{
		{"id,x\na,1\n,\nc,3\n,\n", false, false, []string{`{"value":2}`, `{"value":10,"unusual":["x"]}`, `{"value":6}`}},
		{"id,x\na,1\nb\nc,300\n", false, true, []string{`{"value":2}`, `{"error":"body:3: the row has 1 cells, but the table has 2 columns"}`, `{"value":600,"unusual":["x"]}`}},
		{cents, false, true, []string{refusal}},
		{cents, true, false, []string{`{"value":200,"unusual":["x"]}`, `{"value":400,"unusual":["x"]}`, `{"value":600,"unusual":["x"]}`}},
	} {
		want := strings.Join(c.want, "\n") + "\n"
		var stdout, stderr bytes.Buffer
		s := newSession(prices(t))
		s.stdin, s.stdout, s.stderr = strings.NewReader(c.table), bufio.NewWriter(&stdout), &stderr
		status := s.run([]string{"net", "predict", "--json", fmt.Sprint("--allow-drift=", c.allow)})
		got := strings.ReplaceAll(regexp.MustCompile(`"source":"[^"]*",`).ReplaceAllString(stdout.String(), ""), "stdin", "body")
		if got != want || (status != 0) != c.fails || (stderr.Len() > 0) != c.fails {
			t.Errorf("predict %q: status %d\n%s%s", c.table, status, &stdout, &stderr)
		}

		m, _, err := s.open()
		if err != nil {
			t.Fatal(err)
		}
		serve := &serveCommand{MaxMemory: leastMemory, MaxBody: 1 << 20, MaxSamples: 10, Timeout: time.Minute, AllowDrift: c.allow}
		recorder := httptest.NewRecorder()
		serve.server(m, "").ServeHTTP(recorder, httptest.NewRequest("POST", "/predict", strings.NewReader(c.table)))
		if recorder.Body.String() != want || (recorder.Code == 400) != c.fails {
			t.Errorf("serve %q: status %d\n%s", c.table, recorder.Code, recorder.Body)
		}
	}
}

func TestTextKeepsAFaultyRowsPlace(t *testing.T) {
	var stdout, stderr bytes.Buffer
	s := newSession(prices(t))
	s.stdin, s.stdout, s.stderr = strings.NewReader("x\n1\n2 usd\n300\n"), bufio.NewWriter(&stdout), &stderr
	want := "stdin:2\t2\nstdin:3\terror: column \"x\": \"2 usd\" is not a number; correct it, or empty the cell\nstdin:4\t600\tunusual: x\n"
	if status := s.run([]string{"net", "predict"}); status != 1 || stdout.String() != want {
		t.Errorf("status %d\n%s%s", status, &stdout, &stderr)
	}
}
