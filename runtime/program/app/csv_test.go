package app

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	_ "kiln/runtime/data/sheets/json"
)

// predicted returns the standard output of a predict command, and its status.
func predicted(bundle Bundle, stdin, args string) (string, int) {
	var stdout, stderr bytes.Buffer
	s := newSession(bundle)
	s.stdin, s.stdout, s.stderr = strings.NewReader(stdin), bufio.NewWriter(&stdout), &stderr
	status := s.run(append([]string{"net", "predict"}, strings.Fields(args)...))
	return stdout.String(), status
}

func TestAnswersJoinBackToTheirRows(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"a.csv": "id,x\n007,1\n", "b.jsonl": `{"x":2,"id":12345678901234567890}`, "c.csv": "id,x,more\n9,1,0\n", "d.csv": "y\n1\n",
		"red.png": picture(1, 255, 0, 0), "red.json": `{"input": [[[1]], [[0]], [[0]]]}`, "list.csv": "id,file\np,red.png\nq,gone.png\nr,red.png\n",
	})
	for _, c := range []struct {
		bundle            Bundle
		stdin, args, want string
		status            int
	}{
		{prices(t), "", "--csv a.csv", "source,prediction,unusual,error\na.csv:2,2,,\n", 0},
		{prices(t), "", "--keep id a.csv b.jsonl", "id,prediction,unusual,error\n007,2,,\n12345678901234567890,4,,\n", 0},
		{
			prices(t), "", "--keep-all a.csv c.csv b.jsonl", "id,x,prediction,unusual,error\n007,1,2,,\n" +
				`9,1,,,"the first table has no column ""more"", so neither has the header; choose the columns with --keep"` + "\n12345678901234567890,2,4,,\n", 1,
		},
		{prices(t), "", "--keep ID --json a.csv", `{"source":"a.csv:2","columns":{"id":"007"},"value":2}` + "\n", 0},
		{prices(t), "", "--keep key a.csv", "key,prediction,unusual,error\n" + `,,,"a.csv: there is no column ""key""; the header has ""id"", ""x"""` + "\n", 1},
		{prices(t), "", "--keep-all d.csv a.csv", "id,x,prediction,unusual,error\n" + `,,,,"d.csv: there is no column ""x""; the header has ""y"""` + "\n007,1,2,,\n", 1},
		{prices(t), "", "--csv d.csv a.csv", "source,prediction,unusual,error\n" + `d.csv,,,"there is no column ""x""; the header has ""y"""` + "\na.csv:2,2,,\n", 1},
		{
			prices(t), "=x+1,error,x\n@SUM(A1),-2+3,-4\n\"a,b\",+1.5e3,one\n", "--keep-all",
			"'=x+1,error,x,prediction,unusual,model_error\n'@SUM(A1),'-2+3,-4,-8,x,\n" +
				`"a,b",+1.5e3,one,,,"column ""x"": ""one"" is not a number; correct it, or empty the cell"` + "\n", 1,
		},
		{colours(t), "", "--csv --top 2 red.png", "source,prediction,probability,prediction_2,probability_2,error\nred.png,red,1,green,0,\n", 0},
		{colours(t), "", "--csv red.json", "source,prediction,probability,error\nred.json[0],red,1,\n", 0},
		{colours(t), "", "--keep id red.png", "id,prediction,probability,error\n,,,\"red.png: this is not a table, so it has no columns to keep\"\n", 1},
		{
			colours(t), "", "--keep id list.csv", "id,prediction,probability,error\np,red,1,\n" +
				`q,,,"column ""file"": there is no file ""gone.png"" among the pictures near the table"` + "\nr,red,1,\n", 1,
		},
		{prices(t), "", "--shard 3/3 a.csv", "", 2},
	} {
		if got, status := predicted(c.bundle, c.stdin, c.args); got != c.want || status != c.status {
			t.Errorf("predict %s: status %d\n%s", c.args, status, got)
		}
	}
}

func TestShardsAnswerEachSampleOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{"long.csv": "x\n" + strings.Repeat("1\n2\nfaulty\n3\n", 9)}
	for i := range 30 {
		files[fmt.Sprintf("many/%d.csv", i)], files[fmt.Sprintf("few/%d.csv", i%6)] = "x\n1\n2\n", "x\n4\n"
	}
	writeFiles(t, files)
	for _, path := range []string{"long.csv", "many", "few"} {
		whole, _ := predicted(prices(t), "", path)
		want := slices.Sorted(strings.Lines(whole))
		var got []string
		for i := range 3 {
			part, _ := predicted(prices(t), "", fmt.Sprintf("--shard %d/3 %s", i, path))
			if got = slices.AppendSeq(got, strings.Lines(part)); len(got) != (i+1)*len(want)/3 {
				t.Errorf("%s: shard %d has\n%s", path, i, part)
			}
		}
		if slices.Sort(got); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: the shards give %q", path, got)
		}
	}
}

func TestTheServerTakesRowsInJSON(t *testing.T) {
	m, _, err := newSession(prices(t)).open()
	if err != nil {
		t.Fatal(err)
	}
	server := (&serveCommand{MaxMemory: leastMemory, MaxBody: 1 << 20, MaxSamples: 10, Timeout: time.Minute}).server(m, "")
	for body, want := range map[string]string{
		`{"id": "a", "x": 1.5}`:               `200 {"value":3}`,
		`[{"x": 1}, {"x": null}, {"X": "2"}]`: `200 {"value":2}` + "\n" + `{"value":10,"unusual":["x"]}` + "\n" + `{"value":4}`,
		`{"y": 1}`:                            `400 {"error":"body: there is no column \"x\"; the header has \"y\""}`,
	} {
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, httptest.NewRequest("POST", "/predict", strings.NewReader(body)))
		if got := fmt.Sprint(recorder.Code, " ", recorder.Body); got != want+"\n" {
			t.Errorf("%s gives %s", body, got)
		}
	}
}
