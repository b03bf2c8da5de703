package cli

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestProgressInALogIsAFewLines(t *testing.T) {
	var out strings.Builder
	now := time.Unix(0, 0)
	p := newProgress(&console{out: &out})
	p.now = func() time.Time { return now }
	for done := range 101 {
		if done == 60 {
			now = now.Add(logSilence)
		}
		p.update(done, 100, "f\x1b")
	}
	p.clear()
	expect(t, strings.Fields(out.String()), strings.Fields(`[0/100] f\x1b [25/100] f\x1b [50/100] f\x1b [60/100] f\x1b [75/100] f\x1b [100/100] f\x1b`))
}

func TestProgressOnATerminalIsOneLineThatNeverWraps(t *testing.T) {
	var out strings.Builder
	p := newProgress(&console{out: &out, columns: func() int { return 12 }})
	p.update(0, 0, "ab")
	p.update(1, 2, "価格の計算")
	p.notice("installing")
	p.update(0, 0, "c")
	p.clear()
	p.clear()
	expect(t, out.String(), "ab\r  \r[1/2] 価格\r          \rinstalling\nc\r \r")
}

func TestColour(t *testing.T) {
	expect(t, wantsColour(func(name string) string { return map[string]string{"NO_COLOR": "1"}[name] }), false)
	expect(t, wantsColour(func(string) string { return "" }), runtime.GOOS != "windows")
	expect(t, (&console{colour: true}).paint(red, "a\x1b"), "\x1b[31ma\\x1b\x1b[0m")
}
