package tables_test

import (
	"encoding/csv"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kiln/runtime/data"
	_ "kiln/runtime/data/sheets/json"
	"kiln/runtime/data/tables"
)

func readTexts(content string) (got []string, err error) {
	err = tables.ReadTexts(strings.NewReader(content), "t", new(data.TextInput), data.Limits{}, func(row tables.TextRow) error {
		got = append(got, row.Texts...)
		return row.Err
	})
	return got, err
}

func checkTexts(t *testing.T, content string, want ...string) {
	t.Helper()
	if got, err := readTexts(content); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q gives %q, %v", content, got, err)
	}
}

func TestTextsAsPeopleWriteThem(t *testing.T) {
	checkTexts(t, "text\nhello\n# heading\ntext\n   \n\nbye\n\n\n", "hello", "# heading", "text", "   ", "", "bye")
	checkTexts(t, "text\r---\rHome | News\ra; b, c\r\"Hi\" she said\r5\" disk", "---", "Home | News", "a; b, c", `"Hi" she said`, `5" disk`)
	checkTexts(t, "text,id\n a ,1\n\ntext,id\nTotal,3\n", " a ", "text", "Total")
	checkTexts(t, "id, text\n1, a\n2, \" b, c\"\n", "a", " b, c")
	checkTexts(t, "Reviews\nid,stars,text\n1,5,a \n2,4,b\n", "a ", "b")
	checkTexts(t, "id\ttext\n1\t\"a\n2\t b\n", `"a`, " b")
}

func TestEveryTextOfATableComesBackAsItWas(t *testing.T) {
	parts := []string{" ", "text", "Total", "# ", "-", ",", ";", "|", "\t", `"`, "\n", "\r\n", "\r", "1", "a", "\u200b", "```"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		texts := make([]string, 2+random.IntN(5))
		column, lines, table := "text\n", "", [][]string{{"text", "id"}}
		for i := range texts {
			for range random.IntN(4) {
				texts[i] += parts[random.IntN(len(parts))]
			}
			object, _ := json.Marshal(map[string]string{"text": texts[i], "id": "a"})
			column += `"` + strings.ReplaceAll(texts[i], `"`, `""`) + "\"\n"
			lines, table = lines+string(object)+"\n", append(table, []string{texts[i], strconv.Itoa(i)})
		}
		checkTexts(t, column, texts...)
		checkTexts(t, lines, texts...)
		for _, separator := range ",;\t" {
			var file strings.Builder
			writer := csv.NewWriter(&file)
			writer.Comma = separator
			if err := writer.WriteAll(table); err != nil {
				t.Fatal(err)
			}
			if _, err := readTexts(file.String()); separator != '\t' || err == nil || !strings.Contains(err.Error(), "one row or several") {
				checkTexts(t, file.String(), texts...)
			}
		}
	}
}
