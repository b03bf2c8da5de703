package testkit

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

// A Page is one Markdown file of the manual.
type Page struct {
	Path   string // a slash path in the repository
	Prose  string // all but the code blocks
	Blocks []Block
}

// A Block is fenced code.
type Block struct{ Language, Text string }

// Manual reads the README, the pages under docs/, and the READMEs of the examples.
func Manual(t testing.TB) (pages []Page) {
	t.Helper()
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/README.md"} {
		paths, err := fs.Glob(os.DirFS(Path(".")), pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			pages = append(pages, ReadPage(t, path))
		}
	}
	return pages
}

// ReadPage reads the page at a slash path in the repository.
func ReadPage(t testing.TB, path string) Page {
	t.Helper()
	data, err := os.ReadFile(Path(path))
	Must(t, err)
	page := Page{Path: path}
	var open *Block
	for line := range strings.Lines(string(data)) {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			open = &Block{Language: language}
		case isFence:
			page.Blocks, open = append(page.Blocks, *open), nil
		case open != nil:
			open.Text += line
		default:
			page.Prose += line
		}
	}
	if open != nil {
		t.Fatalf("%s ends inside a code block", path)
	}
	return page
}

// Block returns the text of the page's first block that holds part.
func (p Page) Block(t testing.TB, part string) string {
	t.Helper()
	for _, block := range p.Blocks {
		if strings.Contains(block.Text, part) {
			return block.Text
		}
	}
	t.Fatalf("%s has no code block with %q", p.Path, part)
	return ""
}

// Lines returns the block's lines, with those that a backslash continues joined.
func (b Block) Lines() []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(b.Text, "\\\n", " ")), "\n")
}
