package vec

import (
	"crypto/sha256"
	"encoding/binary"
)

// Fingerprint is equal for programs with the same code, so that layers of one
// shape can share a kernel.
func (p *Program) Fingerprint() [sha256.Size]byte {
	var text []byte
	add := func(numbers ...int) {
		for _, n := range numbers {
			text = binary.AppendVarint(text, int64(n))
		}
	}
	add(p.Args)
	for i := range p.Code {
		in := &p.Code[i]
		add(int(in.Op), int(in.Dst), int(in.Args[0]), int(in.Args[1]), int(in.Args[2]), int(in.Args[3]), in.Imm)
		if in.Op == Begin {
			add(int(in.Loop.Kind), in.Loop.Count)
		}
		if in.Accesses() {
			add(in.Address.Arg, in.Address.Offset.Const)
			for _, step := range in.Address.Offset.Steps {
				add(int(step))
			}
		}
	}
	return sha256.Sum256(text)
}
