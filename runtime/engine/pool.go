package engine

import (
	"runtime"
	"sync"
)

// framePool lends frames to callers: one for each core, since no more callers
// than that can run, and the others wait. A sync.Pool finds a frame without
// contention, but forgets them, and a frame is costly to make; so there is a list too.
type framePool struct {
	create func() *Frame
	recent sync.Pool
	mutex  sync.Mutex
	all    []*Frame
	turn   int // spreads the waiting callers over the frames
}

func (p *framePool) get() *Frame {
	if f, ok := p.recent.Get().(*Frame); ok && f.lent.TryLock() {
		return f
	}
	f, free := p.choose()
	if !free {
		// A mutex lets a running caller go again, which spares short calls a
		// switch of goroutines, but starves nobody.
		f.lent.Lock()
	}
	return f
}

// choose lends a free frame or a new one, or else names one to wait for.
func (p *framePool) choose() (f *Frame, free bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, f := range p.all {
		if f.lent.TryLock() {
			return f, true
		}
	}
	if len(p.all) < runtime.GOMAXPROCS(0) {
		f := p.create()
		f.lent.Lock()
		p.all = append(p.all, f)
		return f, true
	}
	p.turn = (p.turn + 1) % len(p.all)
	return p.all[p.turn], false
}

func (p *framePool) put(f *Frame) {
	f.lent.Unlock()
	p.recent.Put(f)
}

// forget leaves the frames to the garbage collector.
func (p *framePool) forget() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.all = nil
}
