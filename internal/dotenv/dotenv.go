// Package dotenv reads files of environment variables. Values are often secrets, so no error quotes
// anything from the file.
package dotenv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

// MaxSize is the largest file that Read accepts, in bytes. No system passes on a much larger environment.
const MaxSize = 1 << 20

var (
	assignment = lazyre.New(`^(?:export[ \t]+)?([A-Za-z_][A-Za-z0-9_.-]*)[ \t]*=`)
	bareExport = lazyre.New(`^export(?:[ \t]+[A-Za-z_]\w*)+[ \t]*(?:#.*)?$`)
	reference  = lazyre.New(`^\$\{([A-Za-z_]\w*)(?::-([^}\n]*))?\}`)
	comment    = lazyre.New(`[ \t]#`)
)

// Read returns the file's variables as KEY=VALUE, in order of first appearance; a key's last value wins.
//
// A line may start with "export". A # at the start of a line or after a space begins a comment. Quoted
// values may span lines. Single quotes keep their text as it is; double quotes know \n, \r, \t, \", \\ and
// \$. Outside single quotes, ${NAME} and ${NAME:-default} stand for an earlier variable of the file, never
// for one of this process, whose secrets would otherwise reach the code under test.
func Read(path string) ([]string, error) {
	data, err := load(path)
	if err != nil {
		var pathErr *fs.PathError
		if errors.As(err, &pathErr) {
			err = pathErr.Err
		}
		return nil, diag.At(diag.Pos{File: path}, "cannot read the environment file: %w", err)
	}
	p := parser{path: path, rest: decode(data), line: 1, values: map[string]string{}}
	if at := strings.IndexByte(p.rest, 0); at >= 0 {
		p.take(at)
		return nil, p.fail("this is not text: it holds a NUL byte").Hint("save the file as UTF-8")
	}
	return p.all()
}

func load(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if len(data) > MaxSize {
		return nil, errors.New("it is larger than 1 MiB")
	}
	return data, err
}

// decode also reads UTF-16, which is what ">" writes in Windows PowerShell.
func decode(data []byte) string {
	text := string(data)
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 2 && order.Uint16(data) == 0xfeff {
			units := make([]uint16, len(data)/2)
			if binary.Read(bytes.NewReader(data), order, units) == nil {
				text = string(utf16.Decode(units))
			}
		}
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

type parser struct {
	path, rest string
	line       int
	values     map[string]string
}

func (p *parser) take(n int) string {
	taken := p.rest[:n]
	p.rest, p.line = p.rest[n:], p.line+strings.Count(taken, "\n")
	return taken
}

func (p *parser) skip(characters string) {
	p.take(len(p.rest) - len(strings.TrimLeft(p.rest, characters)))
}

func (p *parser) restOfLine() string {
	line, _, _ := strings.Cut(p.rest, "\n")
	return line
}

func (p *parser) fail(cause string) *diag.Error {
	return diag.At(diag.Pos{File: p.path, Line: p.line}, "%s", cause)
}

func (p *parser) all() ([]string, error) {
	var entries []string
	size := 0
	for {
		p.skip(" \t\n\f\u00a0\ufeff") // files joined with cat have a BOM in the middle
		if p.rest == "" {
			break
		}
		line := p.restOfLine()
		if line[0] == '#' || bareExport.MatchString(line) {
			p.take(len(line))
			continue
		}
		match := assignment.FindStringSubmatch(line)
		if match == nil {
			return nil, p.fail("expected KEY=VALUE").
				Hint("a name has letters, digits and underscores; put a value of several lines in quotes, and # before a comment")
		}
		p.take(len(match[0]))
		value, err := p.value()
		if err != nil {
			return nil, err
		}
		if size += len(value); size > MaxSize {
			return nil, p.fail("the values add up to more than 1 MiB")
		}
		if _, seen := p.values[match[1]]; !seen {
			entries = append(entries, match[1])
		}
		p.values[match[1]] = value
	}
	for i, key := range entries {
		entries[i] = key + "=" + p.values[key]
	}
	return entries, nil
}

func (p *parser) value() (string, error) {
	line := p.restOfLine()
	switch start := strings.TrimLeft(line, " \t"); {
	case strings.HasPrefix(start, `"`), strings.HasPrefix(start, "'"):
		p.skip(" \t")
		return p.quoted()
	case strings.HasPrefix(start, "“"), strings.HasPrefix(start, "‘"):
		return "", p.fail("the value starts with a typographic quote").Hint(`use " or '; if it is part of the value, put those around it`)
	}
	p.take(len(line))
	if at := comment.FindStringIndex(line); at != nil {
		line = line[:at[0]]
	}
	return p.expand(strings.Trim(line, " \t"), false)
}

func (p *parser) quoted() (string, error) {
	quote, end := p.rest[0], 1
	for ; end < len(p.rest) && p.rest[end] != quote; end++ {
		if quote == '"' && p.rest[end] == '\\' {
			end++
		}
	}
	const hint = "close the quote at the end of the value; a quote inside it needs the other kind around it"
	if end >= len(p.rest) {
		return "", p.fail("the value's quote is never closed").Hint(hint)
	}
	after, _, _ := strings.Cut(p.rest[end+1:], "\n")
	if trailing := strings.TrimLeft(after, " \t"); trailing != "" && trailing[0] != '#' {
		return "", p.fail("there is text after the quote that closes this value").Hint(hint)
	}
	value := p.rest[1:end]
	var err error
	if quote == '"' {
		value, err = p.expand(value, true)
	}
	p.take(end + 1 + len(after))
	return value, err
}

func (p *parser) expand(text string, escapes bool) (string, error) {
	var out strings.Builder
	for i := 0; i < len(text) && out.Len() <= MaxSize; i++ {
		if escapes && text[i] == '\\' && i+1 < len(text) {
			if at := strings.IndexByte(`nrt"\$`, text[i+1]); at >= 0 {
				out.WriteByte("\n\r\t\"\\$"[at])
				i++
				continue
			}
		}
		var match []string
		if text[i] == '$' {
			match = reference.FindStringSubmatch(text[i:])
		}
		if match == nil {
			out.WriteByte(text[i])
			continue
		}
		value, known := p.values[match[1]]
		if !known && !strings.Contains(match[0], ":-") {
			return "", p.fail("the value refers to a variable that no earlier line sets").
				Hint("set it above, give it a default with ${NAME:-default}, or use single quotes to keep the text")
		}
		if value == "" {
			value = match[2]
		}
		out.WriteString(value)
		i += len(match[0]) - 1
	}
	return out.String(), nil
}
