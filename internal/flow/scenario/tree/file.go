package tree

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/testwright/testwright/internal/diag"
)

// maxFileSize is in bytes. A recording of a thousand steps prints as less than a tenth of it.
const maxFileSize = 16 << 20

// File is the text that a tree was read from.
type File struct {
	Path string // absolute
	Name string // for messages
	Text string // UTF-8 with plain newlines, and no byte order mark
}

// ReadBytes returns the content of a regular file of a sane size.
func ReadBytes(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
	}
	return os.ReadFile(path)
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// NewFile decodes UTF-8, or UTF-16 with a byte order mark.
func NewFile(path, name string, data []byte) *File {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		decoder := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder()
		if decoded, err := io.ReadAll(decoder.Reader(bytes.NewReader(data))); err == nil {
			data = decoded
		}
	}
	text := strings.TrimLeft(string(data), "\ufeff")
	if strings.Contains(text, "\r") {
		text = newlines.Replace(text)
	}
	return &File{Path: path, Name: name, Text: text}
}

// checkEncoding finds the first byte that is not text.
func (f *File) checkEncoding() *Problem {
	if utf8.ValidString(f.Text) && !strings.Contains(f.Text, "\x00") {
		return nil
	}
	for offset, r := range f.Text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(f.Text[offset:], "\ufffd") {
			line, column := f.placeOf(offset)
			return f.Problem(line, column, "this is not UTF-8 text").Hint("save the file as UTF-8")
		}
	}
	return nil
}

func (f *File) placeOf(offset int) (line, column int) {
	before := f.Text[:min(offset, len(f.Text))]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

func (f *File) line(number int) string {
	for line := range strings.Lines(f.Text) {
		if number--; number == 0 {
			return strings.TrimSuffix(line, "\n")
		}
	}
	return ""
}

// Problem is an error at a place in the file.
func (f *File) Problem(line, column int, format string, args ...any) *Problem {
	return &Problem{
		Pos:     diag.Pos{File: f.Name, Line: line, Column: column},
		Message: fmt.Sprintf(format, args...),
		Excerpt: excerpt(f.line(line), line, column),
	}
}

// Problem is an error at the node.
func (n *Node) Problem(format string, args ...any) *Problem {
	return n.File.Problem(n.Line, n.trueColumn(), format, args...)
}

// trueColumn undoes a slip of the parser, which moves a plain scalar right by the spaces that end its line.
func (n *Node) trueColumn() int {
	line := strings.TrimRight(n.File.line(n.Line), " \t")
	if before, ok := strings.CutSuffix(line, n.Text); ok && n.Plain {
		return min(n.Column, utf8.RuneCountInString(before)+1)
	}
	return n.Column
}
