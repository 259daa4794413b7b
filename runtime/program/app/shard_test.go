package app

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data/datatest"
)

// complaint returns the standard error of a predict command, and its status.
func complaint(bundle Bundle, stdin, args string) (string, int) {
	var stderr bytes.Buffer
	s := newSession(bundle)
	s.stdin, s.stdout, s.stderr = strings.NewReader(stdin), bufio.NewWriter(io.Discard), &stderr
	status := s.run(append([]string{"net", "predict"}, strings.Fields(args)...))
	return stderr.String(), status
}

func TestANegativeValueGetsItsFlagsOwnMessage(t *testing.T) {
	for args, want := range map[string]string{
		"--shard -1/3": `I counts from 0 to N-1, as in 0/8; but this is "-1/3"`,
		"--top -1":     "--top cannot be negative",
		"-k -1":        "--top cannot be negative",
		"--keep --csv": "expected string value",
		"-- -k -1":     "-1: no such file",
	} {
		if got, status := complaint(prices(t), "", args); !strings.Contains(got, want) || status == 0 {
			t.Errorf("predict %s: status %d and %q, want %q", args, status, got, want)
		}
	}
}

// reporters returns those of three shards that complain.
func reporters(t *testing.T, bundle Bundle, stdin, args string) (shards []int) {
	t.Helper()
	for i := range 3 {
		message, status := complaint(bundle, stdin, fmt.Sprintf("--shard %d/3 %s", i, args))
		if message != "" {
			shards = append(shards, i)
		}
		if (message != "") != (status == 1) {
			t.Errorf("%s: shard %d has status %d and says %q", args, i, status, message)
		}
	}
	return shards
}

func TestWhichShardsReportAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"good.csv": "x\n1\n2\n3\n", "empty.csv": "", "other.csv": "y\n1\n",
		"broken.csv": "x\n" + strings.Repeat("1\n", 300) + "\"2\n3\n4\n",
	})
	for args, want := range map[string][]int{
		"gone.csv good.csv":           {0},
		"good.csv empty.csv":          {1},
		"good.csv good.csv other.csv": {2},
		"--allow-drift broken.csv":    {0, 1, 2}, // each has lost rows
		"-":                           {0, 1, 2}, // each has its own
	} {
		if got := reporters(t, prices(t), "", args); !slices.Equal(got, want) {
			t.Errorf("%s is reported by shards %v, want %v", args, got, want)
		}
	}
}

func TestOneShardReportsThatAFileHasNoColumnsToKeep(t *testing.T) {
	t.Chdir(t.TempDir())
	objects := strings.Repeat(`{"input": [[[1]], [[0]], [[0]]]}`, 4)
	writeFiles(t, map[string]string{
		"four.npy":  string(datatest.Npy(t, "|u1", []int{4, 3, 1, 1}, make([]uint8, 12))),
		"four.json": objects, "red.png": picture(1, 255, 0, 0), "list.csv": "id,file\np,red.png\n",
	})
	for args, want := range map[string][]int{
		"--keep-all four.npy":          {0},
		"--keep id four.json":          {0},
		"--keep-all list.csv four.npy": {1},
		"--keep-all list.csv red.png":  {1},
		"--keep-all list.csv":          nil,
		"--keep-all -":                 {0, 1, 2}, // each has its own
	} {
		if got := reporters(t, colours(t), objects, args); !slices.Equal(got, want) {
			t.Errorf("%s is reported by shards %v, want %v", args, got, want)
		}
	}
}

func TestEveryShardHasTheFirstTablesHeader(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{"empty.csv": "", "a.csv": "id,x\n7,1\n", "b.csv": "x,id\n1,7\n"}
	for i := range 8 {
		files[fmt.Sprintf("many/%da.csv", i)], files[fmt.Sprintf("many/%db.csv", i)] = files["a.csv"], files["b.csv"]
	}
	writeFiles(t, files)
	const header, row = "id,x,prediction,unusual,error\n", "7,1,2,,\n"
	for args, want := range map[string]string{
		"--shard 0/2 many":                  header + strings.Repeat(row, 8),
		"--shard 1/2 many":                  header + strings.Repeat(row, 8),
		"--shard 1/2 a.csv b.csv":           header + row,
		"--shard 2/3 a.csv b.csv":           header,
		"--shard 2/3 empty.csv a.csv b.csv": header + row,
	} {
		if got, status := predicted(prices(t), "", "--keep-all "+args); got != want || status != 0 {
			t.Errorf("predict %s: status %d\n%s", args, status, got)
		}
	}
}
