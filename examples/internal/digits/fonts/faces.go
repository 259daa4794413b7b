package fonts

import (
	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-fonts/dejavu/dejavusansbold"
	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"codeberg.org/go-fonts/dejavu/dejavusansoblique"
	"codeberg.org/go-fonts/dejavu/dejavuserif"
	"codeberg.org/go-fonts/dejavu/dejavuserifbold"
	"codeberg.org/go-fonts/dejavu/dejavuserifcondenseditalic"
	"codeberg.org/go-fonts/latin-modern/lmmono10regular"
	"codeberg.org/go-fonts/latin-modern/lmmonolt10bold"
	"codeberg.org/go-fonts/latin-modern/lmroman10bold"
	"codeberg.org/go-fonts/latin-modern/lmroman10bolditalic"
	"codeberg.org/go-fonts/latin-modern/lmroman10regular"
	"codeberg.org/go-fonts/latin-modern/lmromandemi10regular"
	"codeberg.org/go-fonts/latin-modern/lmsans10boldoblique"
	"codeberg.org/go-fonts/latin-modern/lmsans10regular"
	"codeberg.org/go-fonts/liberation/liberationmonoitalic"
	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"codeberg.org/go-fonts/liberation/liberationsansbolditalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-fonts/liberation/liberationserifbold"
	"codeberg.org/go-fonts/liberation/liberationserifregular"
	"codeberg.org/go-fonts/stix/stix2textbold"
	"codeberg.org/go-fonts/stix/stix2textmediumitalic"
	"codeberg.org/go-fonts/stix/stix2textregular"
	"codeberg.org/go-fonts/stix/stix2textsemibold"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/goregular"
)

// Training holds 20 faces of the Go, DejaVu and Latin Modern families.
var Training = [][]byte{
	goregular.TTF, gobold.TTF, goitalic.TTF, gomono.TTF,
	gomonobolditalic.TTF,
	dejavusans.TTF, dejavusansbold.TTF, dejavusansoblique.TTF, dejavusansmono.TTF,
	dejavuserif.TTF, dejavuserifbold.TTF, dejavuserifcondenseditalic.TTF,
	lmroman10regular.TTF, lmroman10bold.TTF, lmroman10bolditalic.TTF, lmromandemi10regular.TTF,
	lmsans10regular.TTF, lmsans10boldoblique.TTF, lmmono10regular.TTF, lmmonolt10bold.TTF,
}

// Test holds 10 faces of two other families, Liberation and STIX.
var Test = [][]byte{
	liberationsansregular.TTF, liberationsansbolditalic.TTF, liberationserifregular.TTF, liberationserifbold.TTF,
	liberationmonoregular.TTF, liberationmonoitalic.TTF,
	stix2textregular.TTF, stix2textbold.TTF, stix2textmediumitalic.TTF, stix2textsemibold.TTF,
}
