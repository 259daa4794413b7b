package arrays

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

func TestLengthsAreUsedOrRefusedUnderAnyUsualName(t *testing.T) {
	rows := func(values ...int8) []byte { return datatest.Npy(t, "|i1", []int{2, 4}, values) }
	counts := func(values ...int8) []byte { return datatest.Npy(t, "|i1", []int{2}, values) }
	ragged, fixed := classifier, classifier
	fixed.Shape, ragged.Shape = []int{4}, []int{4}
	fixed.Inputs = []data.Port{{Name: "input", Type: data.Float32, Dims: []int{data.Batch, 4}}}
	ragged.Inputs = []data.Port{{Name: "input", Type: data.Float32, Dims: []int{data.Batch, data.Length}, MaxLength: 4}, countsPort("lengths", 4)}
	mask := rows(1, 1, 1, 0, 1, 0, 0, 0)
	for _, c := range []struct {
		network data.Options
		arrays  map[string][]byte
		want    string
	}{
		{ragged, map[string][]byte{"seq_len": counts(3, 1)}, "[3 1]"},
		{ragged, map[string][]byte{"Attention_Mask": mask, "lens": counts(3, 1)}, "[3 1]"},
		{ragged, map[string][]byte{"mask": mask, "lengths": counts(3, 2)}, "give different lengths"},
		{ragged, map[string][]byte{"padding_mask": rows(0, 0, 0, 1, 0, 1, 1, 1)}, "a 1 after a 0"},
		{ragged, map[string][]byte{"lengths": counts(3, 1), "x": rows(0, 5, 6, 7, 0, 0, 0, 8)}, "padded on the left"},
		{ragged, map[string][]byte{"lengths": counts(3, 1), "x": rows(0, 5, 6, 9, 0, 9, 8, 7)}, "[3 1]"},
		{fixed, map[string][]byte{"mask": mask}, "no input is ragged"},
		{fixed, map[string][]byte{"length": counts(4, 4)}, "[]"},
	} {
		arrays := map[string][]byte{"x": rows(5, 6, 7, 0, 8, 0, 0, 0), "y": counts(0, 1), "ids": counts(7, 8), "names": datatest.Npy(t, "|i1", []int{3}, []int8{1, 2, 3})}
		for name, array := range c.arrays {
			arrays[name] = array
		}
		content := datatest.Npz(t, 0, arrays)
		var lengths []int
		err := Read(bytes.NewReader(content), "f", data.NewEncoding(c.network), data.Limits{}, func(s data.Sample) error {
			if len(s.Values) > 4 {
				lengths = append(lengths, data.LengthOf(s.Values))
			}
			return nil
		})
		if got := fmt.Sprint(lengths, err); !strings.Contains(got, c.want) || c.want[0] == '[' && err != nil {
			t.Errorf("read %s, want %s", got, c.want)
		}
		set, openErr := open(t, datatest.File(t, "d.npz", content), c.network)
		if (openErr == nil) != (err == nil) || openErr == nil && !strings.HasSuffix(fmt.Sprint(set.Notes), `not read: "ids"]`) {
			t.Errorf("%s: opened %v, %v", c.want, set, openErr)
		}
	}
}

func TestABadTokenIsNamedByItsSample(t *testing.T) {
	x, lengths := datatest.Npy(t, "|i1", []int{2, 4}, []int8{1, 2, 3, 4, 1, 2, 9, 4}), datatest.Npy(t, "|i1", []int{2}, []int8{2, 3})
	ragged, fixed := classifier, classifier
	fixed.Shape, ragged.Shape = []int{4}, []int{4}
	fixed.Inputs = []data.Port{{Name: "ids", Type: data.Int64, Tokens: 5, Dims: []int{data.Batch, 4}}}
	ragged.Inputs = []data.Port{{Name: "ids", Type: data.Int64, Tokens: 5, Dims: []int{data.Batch, data.Length}, MaxLength: 4}, countsPort("lengths", 4)}
	for network, arrays := range map[*data.Options]map[string][]byte{&fixed: {"ids": x}, &ragged: {"ids": x, "lengths": lengths}} {
		err := Read(bytes.NewReader(datatest.Npz(t, 0, arrays)), "f", data.NewEncoding(*network), data.Limits{}, func(data.Sample) error { return nil })
		datatest.Refused(t, err, `sample 1: input "ids" has 9 at index 2`)
	}
}
