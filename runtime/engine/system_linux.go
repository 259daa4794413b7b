package engine

import "syscall"

const hasHugePages = true

func adviseHugePages(memory []byte) {
	const hugePages = 14                   // MADV_HUGEPAGE
	_ = syscall.Madvise(memory, hugePages) // only advice: small pages work too
}

// yieldCore lets another thread have the core, if one is waiting for it.
func yieldCore() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
