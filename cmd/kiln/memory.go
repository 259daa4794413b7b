package main

import (
	"os"
	"runtime/debug"
)

// collectSoonIfLarge keeps the heap from doubling while it holds copies of a large model. They have no pointers, so collecting costs little.
func collectSoonIfLarge(model string) {
	const largeBytes, percent = 32 << 20, 20
	if info, err := os.Stat(model); err == nil && info.Size() > largeBytes && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
