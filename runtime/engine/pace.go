package engine

import "time"

// pace tells whether calls follow each other so closely that helpers should
// spin between them. Its times are from clock.
type pace struct {
	start, end time.Duration // of the last call
	score      int           // rises with each close call, and falls with the others
}

const (
	closeGaps  = 4 // a gap of more than this many calls' time costs more to spin through than sharing saves
	briskScore = 4 // so that a few calls that arrive together by chance do not count
	topScore   = 2 * briskScore
)

var epoch = time.Now()

// clock reads only the monotonic clock, which takes half as long as time.Now.
func clock() time.Duration { return time.Since(epoch) }

// begin notes the start of a call, and says whether the pace is brisk.
func (p *pace) begin(now time.Duration) (brisk bool) {
	if now-p.end <= min(idleTime, closeGaps*(p.end-p.start)) {
		p.score = min(p.score+1, topScore)
	} else {
		p.score = max(p.score-2, 0)
	}
	p.start = now
	return p.score >= briskScore
}

func (p *pace) finish(now time.Duration) { p.end = now }
