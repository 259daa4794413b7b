package engine

import "syscall"

const hasHugePages = true

func adviseHugePages(memory []byte) {
	const hugePages = 14                   // MADV_HUGEPAGE
	_ = syscall.Madvise(memory, hugePages) // only advice: small pages work too
}
