package regen

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

const bom = "\ufeff"

var markerPattern = regexp.MustCompile(`^CUSTOM CODE (START|END)\b`)

// document is a file taken apart. Its lines have no line endings.
type document struct {
	path      string
	lang      language
	bom, crlf bool
	// preamble is what a person put above the header, such as a licence.
	preamble []string
	head     *header
	// lines is the generated part, with any edits: all that is neither header nor custom region.
	lines   []string
	regions []region

	sum string
}

// region is a custom region, with its markers and the blank lines before it.
type region struct {
	// at is the index of the generated line that follows it; line is where it starts in the file.
	at, line int
	lines    []string
}

// content is what stands between the markers.
func (r region) content() []string {
	return r.lines[leadingBlanks(r.lines)+1 : len(r.lines)-1]
}

func (r region) empty() bool { return leadingBlanks(r.content()) == len(r.content()) }

func blank(line string) bool { return strings.TrimSpace(line) == "" }

func leadingBlanks(lines []string) int {
	n := 0
	for n < len(lines) && blank(lines[n]) {
		n++
	}
	return n
}

func parse(path string, lang language, text string) (*document, error) {
	d := &document{path: path, lang: lang, crlf: 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")}
	text, d.bom = strings.CutPrefix(text, bom)
	text = strings.ReplaceAll(text, "\r\n", "\n")
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")

	comments := map[int]string{}
	ends := map[int]int{} // from the line of each START to that of its END
	open, lastCode := -1, -1
	damaged := func(line int, what string) error {
		return diag.At(diag.Pos{File: path, Line: line + 1}, "%s", what).
			Hint("each custom region needs a CUSTOM CODE START line and then a CUSTOM CODE END line; regions do not nest")
	}
	for _, t := range lex(lang, text) {
		if t.kind != comment || !strings.HasPrefix(t.text, lang.comment()) {
			lastCode = t.endLine
			continue
		}
		words := strings.TrimSpace(strings.TrimLeft(t.text, lang.comment()))
		marker := markerPattern.FindStringSubmatch(words)
		switch {
		case marker == nil:
			if open < 0 && lastCode != t.line {
				comments[t.line] = words
			}
		case lastCode == t.line:
			return nil, damaged(t.line, marker[0]+" shares its line with code")
		case marker[1] == "START" && open >= 0:
			return nil, damaged(open, "CUSTOM CODE START has no END before the next START")
		case marker[1] == "START":
			open = t.line
		case open < 0:
			return nil, damaged(t.line, "CUSTOM CODE END has no START")
		default:
			ends[open], open = t.line, -1
		}
	}
	head, own, err := readHeader(path, comments, len(lines))
	if err != nil {
		return nil, err
	}
	if open >= 0 {
		return nil, damaged(open, "CUSTOM CODE START has no END")
	}
	d.head = head

	for i := 0; i < len(lines); i++ {
		end, starts := ends[i]
		switch {
		case starts:
			at := len(d.lines)
			for at > 0 && blank(d.lines[at-1]) {
				at--
			}
			d.regions = append(d.regions, region{at: at, line: i + 1, lines: slices.Concat(d.lines[at:], lines[i:end+1])})
			d.lines, i = d.lines[:at], end
		case !slices.Contains(own, i):
			d.lines = append(d.lines, lines[i])
		case i == own[0] && len(d.regions) == 0 && onlyComments(lang, d.lines):
			d.preamble, d.lines = d.lines, nil
		}
	}
	return d, nil
}

func onlyComments(lang language, lines []string) bool {
	return !slices.ContainsFunc(lex(lang, strings.Join(lines, "\n")), func(t token) bool { return t.kind != comment })
}

// String puts the file together again.
func (d *document) String() string {
	var b strings.Builder
	write := func(lines []string) {
		for _, line := range lines {
			b.WriteString(line + "\n")
		}
	}
	if d.bom {
		b.WriteString(bom)
	}
	write(d.preamble)
	if d.head != nil {
		head := *d.head
		head.note = oneLine(head.note)
		b.WriteString(head.text(d.lang))
	}
	done := 0
	for _, r := range d.regions {
		write(d.lines[done:r.at])
		write(r.lines)
		done = r.at
	}
	write(d.lines[done:])
	if d.crlf {
		return strings.ReplaceAll(b.String(), "\n", "\r\n")
	}
	return b.String()
}

// generated is the file with its header and generated part alone.
func (d *document) generated() string {
	return (&document{lang: d.lang, head: d.head, lines: d.lines}).String()
}

// hash identifies the generated part, however it is formatted.
func (d *document) hash() string {
	if d.sum == "" {
		var b strings.Builder
		for _, s := range statements(d.lang, d.lines) {
			b.WriteString(s.key)
		}
		d.sum = digest(b.String())
	}
	return d.sum
}

func (d *document) edited() bool {
	return d.hash() != d.head.hash || leadingBlanks(d.preamble) < len(d.preamble)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:hashDigits]
}
