package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"kiln/runtime/data"
)

// budget is the memory of all connections and requests, which take from it
// before they allocate, and wait if there is too little.
//
// A request takes its memory in steps, so all could be left holding some and
// waiting for more. To prevent that, there is a reserve as large as any request
// may be, which one request at a time has to itself. The rest is common.
type budget struct {
	reserve, common int64
	bulk            int64 // of the common part, what may be filled by claims that are not modest
	modest          int64 // the most that a request holds and is still modest, once it has arrived

	mutex    sync.Mutex
	used     int64    // of the common part
	senior   *account // has the reserve
	queue    []*claim // in order of precedence
	accounts map[*account]struct{}
	sweeping bool
}

// modestUpload is the most that a connection, or a request that is still arriving, holds and is modest.
const modestUpload = 96 << 10

var errBusy = statusError{http.StatusServiceUnavailable, errors.New("the server is too busy; try again")}

func newBudget(bytes int64) *budget {
	common := bytes / 8 * 3
	return &budget{reserve: bytes - common, common: common, bulk: common / 4 * 3, modest: bytes / 64, accounts: map[*account]struct{}{}}
}

func (b *budget) inUse() int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.senior == nil {
		return b.used
	}
	return b.used + b.senior.held
}

// account is what one connection or one request holds. One goroutine uses it,
// and the budget's mutex guards it.
type account struct {
	budget     *budget
	connection bool // and so has no claim to the reserve, which it might never give back
	arrived    bool // a request whose body is all here
	held       int64
	queued     bool
	transfer
}

// claim is an account's wish for more.
type claim struct {
	account *account
	bytes   int64
	total   int64 // that the account will then hold
	modest  bool
	decided chan error
}

func (b *budget) open(a *account) *account {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	a.budget, b.accounts[a] = b, struct{}{}
	return a
}

// take adds to the account. If it cannot at once, it calls beforeWaiting, which may be nil.
func (a *account) take(ctx context.Context, bytes int64, beforeWaiting func()) error {
	b := a.budget
	if bytes > b.reserve-a.held {
		return fmt.Errorf("the request is %w: it needs %d bytes of memory, and the server's budget allows one request %d", data.ErrTooLarge, a.held+bytes, b.reserve)
	}
	c := a.ask(bytes)
	if c == nil {
		return nil
	}
	if len(c.decided) == 0 && beforeWaiting != nil {
		beforeWaiting()
	}
	select {
	case err := <-c.decided:
		return err
	case <-ctx.Done():
		b.withdraw(c)
		return errBusy
	}
}

// ask grants memory at once, or returns its claim in the queue.
func (a *account) ask(bytes int64) *claim {
	b := a.budget
	b.mutex.Lock()
	defer b.mutex.Unlock()
	total := a.held + bytes
	wish := claim{account: a, bytes: bytes, total: total, modest: total <= modestUpload || a.arrived && total <= b.modest}
	if b.grant(&wish, len(b.queue) == 0, a == b.senior) {
		return nil
	}
	c := new(wish)
	c.decided, a.queued = make(chan error, 1), true
	place, _ := slices.BinarySearchFunc(b.queue, c, precedence)
	b.queue = slices.Insert(b.queue, place, c)
	b.dispatch()
	b.sweepSoon()
	return c
}

// precedence orders a waiting claim and a new one. Modest claims lead. Then come
// requests that have arrived, in turn; and then uploads, the smallest and newest
// first, because a crowd of stalled ones may be waiting.
func precedence(waiting, c *claim) int {
	rank := func(c *claim) int {
		rank := 0
		if !c.modest {
			rank += 2
		}
		if !c.account.arrived {
			rank++
		}
		return rank
	}
	if rank(waiting) == rank(c) && (c.modest || c.account.arrived) {
		return -1
	}
	return cmp.Or(cmp.Compare(rank(waiting), rank(c)), cmp.Compare(waiting.total, c.total))
}

// ceiling is how full the common part may be, with a claim in it.
func (b *budget) ceiling(c *claim) int64 {
	if c.modest {
		return b.common
	}
	return b.bulk
}

// grant meets a claim if it can, from the parts that are open to it.
func (b *budget) grant(c *claim, common, reserve bool) bool {
	switch a := c.account; {
	case a == b.senior:
	case common && b.used+c.bytes <= b.ceiling(c):
		b.used += c.bytes
	case reserve && b.senior == nil && !a.connection:
		b.senior, b.used = a, b.used-a.held
	default:
		return false
	}
	c.account.held = c.total
	return true
}

// dispatch meets the claims that it now can. None may pass one that is waiting for the common part.
func (b *budget) dispatch() {
	blocked := false
	for i := 0; i < len(b.queue) && (!blocked || b.senior == nil); {
		if c := b.queue[i]; b.grant(c, !blocked, true) {
			b.decide(i, nil)
		} else {
			blocked = blocked || c.total <= b.ceiling(c)
			i++
		}
	}
}

// decide ends the wait of the queue's ith claim.
func (b *budget) decide(i int, err error) {
	c := b.queue[i]
	b.queue = slices.Delete(b.queue, i, i+1)
	c.account.queued, c.account.caughtUp = false, time.Now() // the wait was not the client's doing
	c.decided <- err
}

func (b *budget) withdraw(c *claim) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if i := slices.Index(b.queue, c); i >= 0 {
		b.decide(i, errBusy)
		b.dispatch()
	}
}

// give returns memory that nothing refers to any longer.
func (a *account) give(bytes int64) {
	b := a.budget
	if bytes > 4*b.modest {
		runtime.GC() // or the next large request would be allocated beside this one's remains
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if a.held -= bytes; a != b.senior {
		b.used -= bytes
	}
	b.dispatch()
}

func (a *account) close() {
	b := a.budget
	a.give(a.held)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.accounts, a)
	if a == b.senior {
		b.senior = nil
		b.dispatch()
	}
}
