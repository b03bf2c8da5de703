package regen

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

const bom = "\ufeff"

var markerPattern = lazyre.New(`^CUSTOM CODE (START|END)\b`)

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
	// collection stands in for the lines and the regions of a Postman collection.
	collection *collection

	// These are worked out once, when first needed.
	sum  string
	read []statement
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
	if lang == postmanJSON {
		return d, d.parseCollection(text)
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")

	comments := map[int]string{}
	ends := map[int]int{} // from the line of each START to that of its END
	open, lastCode := -1, -1
	damaged := func(line int, what string) error {
		return diag.At(diag.Pos{File: path, Line: line + 1}, "%s", what).
			Hint("each custom region needs a CUSTOM CODE START line and then a CUSTOM CODE END line; regions do not nest")
	}
	for t := range tokensOf(lang, text) {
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

	d.lines = make([]string, 0, len(lines))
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
			d.preamble, d.lines = splitPreamble(d.lines)
		}
	}
	return d, nil
}

func onlyComments(lang language, lines []string) bool {
	return !slices.ContainsFunc(lex(lang, strings.Join(lines, "\n")), func(t token) bool { return t.kind != comment })
}

// String puts the file together again.
func (d *document) String() string {
	var text string
	if d.collection != nil {
		text = d.collection.text(d.head)
	} else {
		text = d.joinLines()
	}
	if d.bom {
		text = bom + text
	}
	if d.crlf {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func (d *document) joinLines() string {
	var b strings.Builder
	write := func(lines []string) {
		for _, line := range lines {
			b.WriteString(line)
			b.WriteByte('\n')
		}
	}
	done := leadingMarkers(d.lines)
	if len(d.regions) > 0 {
		done = min(done, d.regions[0].at)
	}
	write(d.preamble)
	write(d.lines[:done])
	if d.head != nil {
		b.WriteString(d.head.text(d.lang))
	}
	for _, r := range d.regions {
		write(d.lines[done:r.at])
		write(r.lines)
		done = r.at
	}
	write(d.lines[done:])
	return b.String()
}

// generated is the file with its header and generated part alone.
func (d *document) generated() string {
	if c := d.collection; c != nil {
		return (&collection{tree: c.tree, indent: c.indent}).text(d.head)
	}
	return (&document{lang: d.lang, head: d.head, lines: d.lines}).String()
}

// hash identifies the generated part, however it is formatted.
func (d *document) hash() string {
	if d.sum == "" {
		d.sum = digest(d.canonical())
	}
	return d.sum
}

func (d *document) canonical() string {
	switch d.lang {
	case postmanJSON:
		return encodeJSON(meaning("", d.collection.tree), "")
	case yaml:
		if text, ok := canonicalYAML(strings.Join(d.lines, "\n") + "\n"); ok {
			return text
		}
	}
	var b strings.Builder
	for _, s := range d.layout().all {
		b.WriteString(s.key)
	}
	return b.String()
}

// changedPercent says how much of base's generated part a person has changed to make d.
func (d *document) changedPercent(base *document) int {
	if d.collection != nil {
		return changedPercent(plain, strings.Split(base.canonical(), "\n"), strings.Split(d.canonical(), "\n"))
	}
	return changedPercent(d.lang, base.lines, d.lines)
}

// merged returns a generated part with the changes from base to fresh and the edits that d has.
func (d *document) merged(base, fresh *document) (*document, bool) {
	if d.collection != nil {
		tree, ok := mergeJSON("", base.collection.tree, d.collection.tree, fresh.collection.tree)
		return &document{collection: &collection{tree: as[object](tree)}}, ok
	}
	lines, ok := merge(d.lang, base.lines, d.lines, fresh.lines)
	if ok && d.lang == yaml {
		// Lines of two styles of indentation may not fit together.
		_, ok = canonicalYAML(strings.Join(lines, "\n"))
	}
	return &document{lang: d.lang, lines: lines}, ok
}

// holds reports whether d has all that a person has put into other's custom regions, or added to its requests.
func (d *document) holds(other *document) bool {
	if d.collection != nil {
		return d.collection.holds(other.collection)
	}
	return !slices.ContainsFunc(other.regions, func(r region) bool {
		return !r.empty() && !slices.ContainsFunc(d.regions, func(own region) bool {
			return slices.Equal(own.content(), r.content())
		})
	})
}

func (d *document) edited() bool {
	return d.hash() != d.head.hash || leadingBlanks(d.preamble) < len(d.preamble)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:hashDigits]
}
