//go:build !linux

package weights

import "os"

func mapFile(path string) ([]byte, error) { return os.ReadFile(path) }

func isFileBacked([]byte) bool { return false }

func dropPages([]byte) {}
