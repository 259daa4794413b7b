package arrays

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/lazy"
)

var idxElements = map[byte]element{
	0x08: {'u', 1, true}, 0x09: {'i', 1, true}, 0x0b: {'i', 2, true},
	0x0c: {'i', 4, true}, 0x0d: {'f', 4, true}, 0x0e: {'f', 8, true},
}

func isIDX(content []byte) bool {
	return len(content) >= 4 && bytes.HasPrefix(content, []byte{0, 0}) && idxElements[content[2]].size > 0 && content[3] > 0
}

func parseIDX(content []byte) (*Array, error) {
	if !isIDX(content) {
		return nil, errors.New("not an IDX or NumPy file")
	}
	shape, rest := make([]int, content[3]), content[4:]
	if len(rest) < 4*len(shape) {
		return nil, errors.New("the file is cut short in its header")
	}
	for axis := range shape {
		if shape[axis], rest = int(int32(binary.BigEndian.Uint32(rest))), rest[4:]; shape[axis] < 0 {
			return nil, errors.New("the file's header is damaged")
		}
	}
	return newArray(shape, idxElements[content[2]], rest)
}

// idxName matches train-images-idx3-ubyte.gz, t10k-labels.idx1-ubyte and their kin.
var idxName = lazy.Regexp(`(?i)^(?:[^.].*)?(train|t10k|test)[-_.](images|labels)[-_.]idx\d[-_.][a-z0-9]+(?:\.gz)?$`)

// idxFiles lists a folder's files of one part and role, "images" or "labels".
// A file that is there both plain and gzipped counts once.
func idxFiles(folder string, part data.Part, role string) []string {
	entries, _ := os.ReadDir(folder) // an unreadable folder has none
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		match := idxName().FindStringSubmatch(name)
		if match != nil && !entry.IsDir() && strings.EqualFold(match[2], role) &&
			strings.EqualFold(match[1], "train") == (part == data.Training) &&
			!slices.Contains(names, strings.TrimSuffix(name, ".gz")) {
			names = append(names, name)
		}
	}
	return names
}

func idxFile(folder string, part data.Part, role string) (string, error) {
	switch names := idxFiles(folder, part, role); len(names) {
	case 0:
		prefix := map[data.Part]string{data.Training: "train", data.Test: "t10k"}[part]
		return "", fmt.Errorf("%s: there is no file named like %s-%s-idx*-ubyte", folder, prefix, role)
	case 1:
		return filepath.Join(folder, names[0]), nil
	default:
		return "", fmt.Errorf("%s: there are several sets of %s (%s); keep one to a folder", folder, role, data.List(names))
	}
}

// IsFolder reports whether the folder holds IDX files.
func IsFolder(folder string) bool {
	entries, _ := os.ReadDir(folder) // an unreadable folder has none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return idxName().MatchString(e.Name()) })
}
