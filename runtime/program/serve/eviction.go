package serve

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"
)

// A client may be as slow as the timeout allows, until another needs its memory.
// Then it is cut off if it is more than patience behind a steady pace.
const (
	bytesPerSecond = 1 << 20
	patience       = 500 * time.Millisecond
	sweepInterval  = 20 * time.Millisecond
)

var errEvicted = statusError{http.StatusRequestTimeout, errors.New("the body came slowly, and the server needed its memory; try again")}

// transfer is the state of an account that waits for its client.
type transfer struct {
	interrupt func()    // ends the wait; nil if there is none
	caughtUp  time.Time // when the client would have got this far, at the steady pace
	evicted   bool
}

// awaitClient starts a transfer.
func (a *account) awaitClient(interrupt func()) {
	a.budget.mutex.Lock()
	defer a.budget.mutex.Unlock()
	a.interrupt, a.caughtUp = interrupt, time.Now()
}

// moved credits the client with progress. It cannot get ahead, and then stall at leisure.
func (a *account) moved(bytes int) {
	a.budget.mutex.Lock()
	defer a.budget.mutex.Unlock()
	a.caughtUp = a.caughtUp.Add(min(time.Duration(bytes)*time.Second/bytesPerSecond, time.Since(a.caughtUp)))
}

// endTransfer reports whether the transfer was cut off.
func (a *account) endTransfer() (evicted bool) {
	a.budget.mutex.Lock()
	defer a.budget.mutex.Unlock()
	a.interrupt, a.arrived = nil, !a.connection
	return a.evicted
}

func (a *account) lags(now time.Time) bool {
	return a.interrupt != nil && !a.evicted && now.Sub(a.caughtUp) > patience
}

func (b *budget) evict(a *account) {
	a.evicted = true
	a.interrupt()
	if a.queued {
		b.decide(slices.IndexFunc(b.queue, func(c *claim) bool { return c.account == a }), errBusy)
	}
}

// evictLaggards cuts off every slow client.
func (b *budget) evictLaggards() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	now := time.Now()
	for a := range b.accounts {
		if a.lags(now) {
			b.evict(a)
		}
	}
	b.dispatch()
}

// sweepSoon keeps sweeps coming for as long as claims wait.
func (b *budget) sweepSoon() {
	if b.sweeping || len(b.queue) == 0 {
		return
	}
	b.sweeping = true
	time.AfterFunc(sweepInterval, func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.sweep(time.Now())
		b.sweeping = false
		b.sweepSoon()
	})
}

// sweep evicts as many slow clients as the waiting claims need, the largest first.
func (b *budget) sweep(now time.Time) {
	// Idle connections, and uploads that the server itself keeps waiting, make
	// way only when they reach into the room that is kept for modest claims.
	var slow, blameless []*account
	var blamelessBytes int64
	used := b.used // once the evicted have left
	for a := range b.accounts {
		switch {
		case a == b.senior:
			if a.lags(now) && len(b.queue) > 0 {
				b.evict(a)
			}
		case a.evicted:
			used -= a.held
		case !a.lags(now):
		case a.connection && a.held > modestUpload: // in the middle of long headers
			slow = append(slow, a)
		case a.connection:
			blameless, blamelessBytes = append(blameless, a), blamelessBytes+a.held
		case a.queued:
			blameless, blamelessBytes = append(blameless, a), blamelessBytes+a.held+connectionBytes
		default:
			slow = append(slow, a)
		}
	}
	largestFirst := func(a, b *account) int { return cmp.Or(cmp.Compare(b.held, a.held), a.caughtUp.Compare(b.caughtUp)) }
	slices.SortFunc(slow, largestFirst)
	slices.SortFunc(blameless, largestFirst)
	makeRoom := func(c *claim, victims []*account) (left []*account) {
		if used <= b.ceiling(c) {
			return victims
		}
		// Connections are accepted one by one, so some room is made for those behind.
		for ; used > b.ceiling(c)-b.modest && len(victims) > 0; victims = victims[1:] {
			used -= victims[0].held
			b.evict(victims[0])
		}
		return victims
	}
	for _, c := range slices.Clone(b.queue) {
		if c.total > b.ceiling(c) || c.account.evicted {
			continue
		}
		used += c.bytes
		if slow = makeRoom(c, slow); c.modest && blamelessBytes > b.bulk {
			blameless = makeRoom(c, blameless)
		}
	}
	b.dispatch()
}
