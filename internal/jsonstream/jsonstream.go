// Package jsonstream reads JSON of any size in little memory, and says where a fault is.
//
// encoding/json holds a whole value before it decodes or skips it, and one string of a HAR file may be
// most of the file.
package jsonstream

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/testwright/testwright/internal/diag"
)

const (
	bufferSize = 64 << 10
	maxDepth   = 1000
	maxKey     = 256 // bytes; the rest of a longer key is dropped
	maxWord    = 400 // bytes of a number
)

// A Reader gives one value after another. Each method reads one whole value, and takes null for an empty one.
// After a fault they all do nothing, and Err has it.
type Reader struct {
	in    *bufio.Reader
	pos   diag.Pos // of the next byte
	depth int
	key   string // the latest, for messages
	text  []byte
	err   error
}

// New reads UTF-8, or UTF-16 with a byte order mark. The name is for messages.
func New(in io.Reader, name string) *Reader {
	decoded := transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	return &Reader{in: bufio.NewReaderSize(decoded, bufferSize), pos: diag.Pos{File: name, Line: 1, Column: 1}}
}

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

// Fail stops the reading, unless a fault has done so already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Pos is where the next value starts.
func (r *Reader) Pos() diag.Pos {
	r.Peek()
	return r.pos
}

// window returns some of the bytes that come next, or none after a fault. The end of the input is one.
func (r *Reader) window() []byte {
	if r.err != nil {
		return nil
	}
	switch _, err := r.in.Peek(1); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		r.Fail(diag.At(r.pos, "the file ends here, before its JSON is complete").Hint("it was cut short; export it again"))
	case err != nil:
		r.Fail(diag.At(r.pos, "cannot read the file: %w", err))
	}
	window, _ := r.in.Peek(r.in.Buffered()) // that many are there
	return window
}

// advance passes the start of the window.
func (r *Reader) advance(passed []byte) {
	for _, c := range passed {
		if c == '\n' {
			r.pos.Line, r.pos.Column = r.pos.Line+1, 1
		} else if c&0xC0 != 0x80 { // the later bytes of a character are no columns
			r.pos.Column++
		}
	}
	_, _ = r.in.Discard(len(passed)) // they are in the buffer
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// Peek returns the first byte of the next value, or 0 after a fault.
func (r *Reader) Peek() byte {
	for window := r.window(); len(window) > 0; window = r.window() {
		n := 0
		for n < len(window) && isSpace(window[n]) {
			n++
		}
		if n == 0 {
			return window[0]
		}
		r.advance(window[:n])
	}
	return 0
}

// takes passes the next byte if it is c.
func (r *Reader) takes(c byte) bool {
	if r.Peek() != c {
		return false
	}
	r.advance([]byte{c})
	return true
}

// invalid does not quote the text, which may be a secret.
func (r *Reader) invalid(wanted string) { r.Fail(diag.At(r.pos, "invalid JSON: expected %s", wanted)) }

// begins passes the byte that opens a value of the kind wanted, or else a null.
func (r *Reader) begins(opening byte, wanted string) bool {
	if r.takes(opening) {
		return true
	}
	at := r.pos
	if isNull := r.Peek() == 'n'; r.skipped() && !isNull {
		r.mismatch(at, wanted)
	}
	return false
}

func (r *Reader) skipped() bool {
	key := r.key
	r.Skip()
	r.key = key
	return r.err == nil
}

func (r *Reader) mismatch(at diag.Pos, wanted string) {
	if r.key == "" {
		r.Fail(diag.At(at, "expected %s", wanted))
	}
	r.Fail(diag.At(at, "expected %s in %q", wanted, r.key))
}

// members calls read for each thing before the closing bracket.
func (r *Reader) members(closing byte, read func()) {
	if r.depth++; r.depth > maxDepth {
		r.Fail(diag.At(r.pos, "the JSON is nested more than %d deep", maxDepth))
	}
	key := r.key
	for first := true; r.err == nil && !r.takes(closing); first = false {
		if !first && !r.takes(',') {
			r.invalid("a comma or " + string(rune(closing)))
		}
		read()
		r.key = key
	}
	r.depth--
}

// Object calls member with each key. member must read the value.
func (r *Reader) Object(member func(key string)) {
	if !r.begins('{', "an object") {
		return
	}
	r.members('}', func() {
		if r.Peek() != '"' {
			r.invalid("a key in double quotes")
		}
		if r.key, _ = r.String(maxKey); !r.takes(':') {
			r.invalid("a colon")
			return
		}
		member(r.key)
	})
}

// Array calls item for each item, which it must read.
func (r *Reader) Array(item func()) {
	if r.begins('[', "a list") {
		r.members(']', item)
	}
}

// Number also takes a number in quotes.
func (r *Reader) Number() float64 {
	at, text := r.Pos(), ""
	switch r.Peek() {
	case '{', '[':
		text = "not a number"
	case '"':
		text, _ = r.String(maxWord)
	default:
		text = r.word()
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil && text != "null" && text != "" {
		r.mismatch(at, "a number")
	}
	return number
}

// word reads a number, true, false or null.
func (r *Reader) word() string {
	at := r.Pos()
	r.text = r.text[:0]
	for window := r.window(); len(window) > 0 && len(r.text) < maxWord; window = r.window() {
		if isSpace(window[0]) || strings.IndexByte(`,:[]{}"`, window[0]) >= 0 {
			break
		}
		r.text = append(r.text, window[0])
		r.advance(window[:1])
	}
	if !json.Valid(r.text) {
		r.Fail(diag.At(at, "invalid JSON: expected a value"))
	}
	return string(r.text)
}

// Skip passes a value of any kind.
func (r *Reader) Skip() {
	switch r.Peek() {
	case '{':
		r.Object(func(string) { r.Skip() })
	case '[':
		r.Array(r.Skip)
	case '"':
		r.String(0)
	default:
		r.word()
	}
}

// End checks that only white space is left, and returns the first fault.
func (r *Reader) End() error {
	for r.err == nil {
		next, err := r.in.Peek(1)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			r.Fail(diag.At(r.pos, "cannot read the file: %w", err))
		case isSpace(next[0]):
			r.advance(next)
		default:
			r.invalid("the end of the file")
		}
	}
	return r.err
}
