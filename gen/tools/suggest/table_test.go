package suggest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data/datatest"
	"kiln/runtime/data/tables"
)

func labelled(t *testing.T, labels ...string) string {
	text := "x,y\n"
	for i := range 8 * len(labels) {
		text += fmt.Sprintf("%d.5,%s\n", i%len(labels), labels[i%len(labels)])
	}
	return datatest.File(t, "t.csv", text)
}

func TestCodesAreClassesAsTheyAreSpelled(t *testing.T) {
	var postcodes []string
	for i := range 30 {
		postcodes = append(postcodes, fmt.Sprintf("%05d", 2100+7*i))
	}
	for _, codes := range [][]string{{"1.1", "1.10", "007", "7"}, {"1.1", "1.10", "1.2"}, postcodes} {
		if net, text := suggested(t, Request{Path: labelled(t, codes...)}); !slices.Equal(net.Classes, codes) {
			t.Errorf("want the classes %q in\n%s", codes, text)
		}
	}
}

func TestAPaddedTargetThatCouldBeEitherIsAskedAbout(t *testing.T) {
	var bearings []string
	for i := range 90 {
		bearings = append(bearings, fmt.Sprintf("%03d", 4*i))
	}
	_, err := Spec(Request{Path: labelled(t, bearings...)})
	datatest.Refused(t, err, "--task regress or --task classify")
}

func TestNAIsAClassOnlyIfTheUserSaysSo(t *testing.T) {
	path := labelled(t, "NA", "EU", "APAC")
	_, err := Spec(Request{Path: path})
	datatest.Refused(t, err, `"NA", in 8 rows, could be a class or a missing label`)
	if net, _ := suggested(t, Request{Path: path, Labels: tables.Exact}); !slices.Equal(net.Classes, []string{"APAC", "EU", "NA"}) {
		t.Errorf("classes %q", net.Classes)
	}
}

func TestAFewColumnsOfManyCategoriesGetNoDropout(t *testing.T) {
	text := "area,size,price\n"
	for i := range 200 {
		text += fmt.Sprintf("0%d,%d.5,%d.25\n", 1000+i%40, i%7, i)
	}
	_, spec := suggested(t, Request{Path: datatest.File(t, "t.csv", text)})
	if !strings.Contains(spec, "area: {category: {values: 40}}") || strings.Contains(spec, "dropout") {
		t.Error(spec)
	}
}

func TestANewHeadLearnsAScaledTarget(t *testing.T) {
	from := datatest.Folder(t, map[string][]byte{importedSpec: []byte("input: {shape: [1]}\nlayers:\n  - dense: {units: 4, activation: relu}\n  - dense: {units: 1}\n")})
	if net, text := suggested(t, Request{Path: labelled(t, "50.5", "51.5", "52.5"), From: from}); net.Data.ScaleTarget == nil || !*net.Data.ScaleTarget {
		t.Error(text)
	}
}
