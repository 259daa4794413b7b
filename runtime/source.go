// Package runtime holds the source of the packages below it, which are all that
// generated code links. kiln carries this copy so that it needs no checkout.
package runtime

import "embed"

// A package cannot embed files from above its folder, so the module's pins are copied here.
//go:generate cp ../go.mod go.mod.txt
//go:generate cp ../go.sum go.sum.txt

// Source is this folder.
//
//go:embed *
var Source embed.FS
