package engine

import "sync"

// framePool lends frames to callers. A sync.Pool finds one without contention,
// but forgets them, and a frame is costly to make; so there is a list too.
type framePool struct {
	create func() *Frame
	recent sync.Pool
	mutex  sync.Mutex
	all    []*Frame
}

func (p *framePool) get() *Frame {
	if f, ok := p.recent.Get().(*Frame); ok && f.taken.CompareAndSwap(false, true) {
		return f
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, f := range p.all {
		if f.taken.CompareAndSwap(false, true) {
			return f
		}
	}
	f := p.create()
	f.taken.Store(true)
	p.all = append(p.all, f)
	return f
}

func (p *framePool) put(f *Frame) {
	f.taken.Store(false)
	p.recent.Put(f)
}

// forget leaves the frames to the garbage collector.
func (p *framePool) forget() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.all = nil
}
