package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// A log gets a line at the start and after each quarter of the work.
	logSteps = 4
	// It also gets one after this long a silence, which some CI systems take for a hang.
	logSilence = 30 * time.Second
)

// progress shows how far the work is: one redrawn line on a terminal, a few plain lines elsewhere.
type progress struct {
	mu     sync.Mutex
	out    *console
	now    func() time.Time
	drawn  int // the width of the live line, in columns at most
	step   int
	logged time.Time
}

func newProgress(out *console) *progress {
	return &progress{out: out, now: time.Now, step: -1}
}

func (p *progress) update(done, total int, what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	text, step := escape(what), 0
	if total > 0 {
		text, step = fmt.Sprintf("[%d/%d] %s", done, total, text), done*logSteps/total
	}
	if p.out.columns != nil {
		// A line that wraps cannot be redrawn, and some terminals wrap at the last column.
		p.draw(fit(text, p.out.columns()-1))
	} else if step > p.step || p.now().Sub(p.logged) >= logSilence {
		p.step, p.logged = max(step, p.step), p.now()
		p.out.line("%s", text)
	}
}

func (p *progress) notice(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.draw("", 0)
	p.out.line("%s", prose(line, "  "))
}

// clear removes the live line, to make way for other output.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.draw("", 0)
}

// draw wipes the old line with spaces, which works on terminals without escape sequences too.
func (p *progress) draw(text string, width int) {
	if p.drawn > 0 {
		text = "\r" + strings.Repeat(" ", p.drawn) + "\r" + text
	}
	if text != "" {
		p.out.write(text)
	}
	p.drawn = width
}

// fit cuts text to the columns, counting as two every character that might be wide.
func fit(text string, columns int) (fitted string, width int) {
	const firstWide = 0x1100
	for i, r := range text {
		next := width + 1
		if r >= firstWide {
			next++
		}
		if next > columns {
			return text[:i], width
		}
		width = next
	}
	return text, width
}
