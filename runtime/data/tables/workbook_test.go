package tables

import (
	"archive/zip"
	"bytes"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"kiln/runtime/data/sheets"
)

// workbookOf returns a file whose parts have the prefixes, names and slashes that the less usual programs give them.
func workbookOf(t *testing.T, sheet string) io.Reader {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"_rels/.rels", `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="/xl/Book.xml"/></Relationships>`},
		{"xl/_rels/book.xml.rels", `<Relationships><Relationship Id="s" Type="x/worksheet" Target="one.xml"/><Relationship Id="t" Type="x/sharedStrings" Target="../xl/Texts.xml"/></Relationships>`},
		{"xl/book.xml", "\ufeff<?xml version='1.0'?>\n<x:workbook><x:sheets><x:sheet name='R&amp;D' sheetId='1' r:id='s'/></x:sheets></x:workbook>"},
		{"xl/styles.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="&quot;day &quot;0"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
			<cellXfs><xf/><xf numFmtId="164"><alignment/></xf><xf numFmtId="14"/></cellXfs></styleSheet>`},
		{`xl\texts.xml`, `<sst><si><t>a</t></si><si><t/></si><si><r><rPr><b/></rPr><t>one &lt;</t></r><r><t xml:space="preserve"> two</t></r><rPh><t>guide</t></rPh></si></sst>`},
		{"xl/one.xml", `<x:worksheet><x:sheetData><x:row><x:c t="s"><x:v>0</x:v></x:c><x:c t="str"><x:v>b</x:v></x:c></x:row>` + sheet},
	} {
		member, err := archive.Create(part[0])
		if err == nil {
			_, err = io.WriteString(member, part[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return &file
}

func TestTheWaysInWhichAWorkbookStoresCells(t *testing.T) {
	const end = "</x:sheetData></x:worksheet>"
	for sheet, want := range map[string]string{
		`<row><c t="s"><v>2</v></c><c><v>1.50</v></c></row><row r="7"><c t="s"><v>1</v></c><c r="b7"><v>1E-2</v></c></row>` + end:    "2 one < two|1.5\n7 |0.01",
		"<row>\n <c s='1'>\n <v>45000</v>\n </c><!-- c --><c s='2'><v>45000</v></c></row><row><c s='2'/></row>" + end:                "2 45000|2023-03-15",
		`<row><c t="inlineStr"><is><t><![CDATA[&<]]>&#233;_x005F_x0041__xD83D__xDE00_</t></is></c><c s="9"><v>3</v></c></row>` + end: "2 &<é_x0041_😀|3",
		`<row><c t="str"><f>""</f><v></v></c><c><f t="shared" si="0"/><v>0</v></c></row>` + end:                                      "2 |0",
		`<row><c><v>1</v></c><c><v>2</v></c></row><row><c><v>8</v></c><c><v>3</v></c></row><row><c r="B4"><v>4</v></c></row></x:sheetData>
			<mergeCells><mergeCell ref="A2:A3"/></mergeCells></x:worksheet>`: "2 1|2\n3 1|3\n4 |4",
		`<row><c><v>1</v></c><c><v>2</v></c></row><row><c t="s"><v>3</v></c></row>` + end: "3 the workbook lacks the text of A3",
		`<row><c r="B2"><v>1</v></c><c r="A2"><v>1</v></c></row>` + end:                   `t: sheet "R&D": cell A2 is out of place`,
		`<row r="1"><c><v>1</v></c></row>` + end:                                          "row 1 is out of place",
		`<row><c t="str"><v>a &amp b</v></c></row>` + end:                                 "is not XML",
		`<row><c><v>1</v></c><c><v>2</v></c></row>`:                                       "it is cut short",
	} {
		if got := spellOut(workbookOf(t, sheet), "t", "a", "b"); !strings.HasSuffix(got, want) {
			t.Errorf("%s gives\n%s\nbut should give\n%s", sheet, got, want)
		}
	}
}

func TestAPlainNumberIsSpelledAsItIs(t *testing.T) {
	random, found := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		text := make([]byte, random.IntN(19))
		for i := range text {
			text[i] = "-..0000000012345999"[random.IntN(19)]
		}
		if sheets.IsPlainNumber(text) {
			found++
			if value, err := strconv.ParseFloat(string(text), 64); err != nil || sheets.Number(value, 64).Text != string(text) {
				t.Fatalf("%q is taken for plain", text)
			}
		}
	}
	if found < 1000 {
		t.Errorf("only %d are plain", found)
	}
}
