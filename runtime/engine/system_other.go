//go:build !linux

package engine

const hasHugePages = false

func adviseHugePages([]byte) {}

func yieldCore() {}
