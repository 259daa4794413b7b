package weights

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

func mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	raw, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	return raw, nil
}

// isFileBacked reports whether the system can read some memory again from a file. A program
// that a packer has expanded into plain memory would get zeros for the pages that it dropped.
func isFileBacked(raw []byte) bool {
	maps, _ := os.ReadFile("/proc/self/maps") // without it, nothing is dropped
	for line := range strings.Lines(string(maps)) {
		var start, end, inode uintptr
		var other string
		_, err := fmt.Sscanf(line, "%x-%x %s %s %s %d", &start, &end, &other, &other, &other, &inode)
		if err == nil && start <= addressOf(raw) && addressOf(raw)+uintptr(len(raw)) <= end {
			return inode != 0
		}
	}
	return false
}

// dropPages takes out of the process the pages that lie wholly within some file-backed memory.
func dropPages(raw []byte) {
	page := os.Getpagesize()
	if skip := int(-addressOf(raw) % uintptr(page)); len(raw) >= skip+page {
		_ = syscall.Madvise(raw[skip:][:(len(raw)-skip)/page*page], syscall.MADV_DONTNEED) // only advice
	}
}
