package emit

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// goVersion is the oldest Go that compiles the runtime.
const goVersion = "1.26.0"

// Location is where a package lies in its module.
type Location struct {
	ImportPath string
	GoMod      []byte // to write into the folder, if no module encloses it
	Note       string // what the user must do before the package builds
}

// Locate finds the import path of dir, which need not exist yet. Outside any
// module, dir becomes one, named as the package is.
func Locate(dir, name string) (*Location, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	below := ""
	for root := absolute; ; root, below = filepath.Dir(root), path.Join(filepath.Base(root), below) {
		goMod := filepath.Join(root, "go.mod")
		if text, err := os.ReadFile(goMod); !errors.Is(err, fs.ErrNotExist) {
			if err != nil {
				return nil, err
			}
			return locateIn(goMod, text, below)
		}
		if root == filepath.Dir(root) {
			break
		}
	}
	// With a dot in it, the path cannot be that of a standard package.
	importPath := "local.invalid/" + name
	return &Location{
		ImportPath: importPath,
		GoMod:      fmt.Appendf(nil, "module %s\n\ngo %s\n", importPath, goVersion),
		Note:       fmt.Sprintf("%s is in no Go module, so it is now one of its own: run go mod tidy there, or generate inside your module", dir),
	}, nil
}

func locateIn(goMod string, text []byte, below string) (*Location, error) {
	file, err := modfile.ParseLax(goMod, text, nil)
	if err != nil {
		return nil, err
	}
	if file.Module == nil {
		return nil, fmt.Errorf("%s: there is no module line", goMod)
	}
	location := &Location{ImportPath: path.Join(file.Module.Mod.Path, below)}
	if file.Go == nil || version.Compare("go"+file.Go.Version, version.Lang("go"+goVersion)) < 0 {
		location.Note = fmt.Sprintf("%s: the package needs Go %s or later: run go get go@%[2]s", goMod, goVersion)
	}
	return location, module.CheckImportPath(location.ImportPath)
}
