// Package source finds a locator's call in a Playwright suite's files, and edits it. It never writes a file.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// An Edit replaces bytes of a file as it is on the disk.
type Edit struct {
	Path       string
	Start, End int
	Text       string
}

// Overlaps reports whether two edits cannot both be made.
func (e Edit) Overlaps(other Edit) bool {
	return e != other && e.Path == other.Path && e.Start < other.End && other.Start < e.End
}

// A Spot is a byte of a file as it is on the disk, so it is the same in every run.
type Spot struct {
	Path         string
	Offset, Line int
}

// Files are a suite's sources as a run sees them. They are safe for concurrent use.
type Files struct {
	root string

	mu      sync.Mutex
	onDisk  map[string]string
	applied []Edit
	seen    map[string]*file
	suites  map[string][]string // by test folder
}

// New takes the project root, outside which nothing is edited.
func New(root string) *Files {
	return &Files{root: root, onDisk: map[string]string{}, seen: map[string]*file{}, suites: map[string][]string{}}
}

// A file has the edits of the current run.
type file struct {
	path, onDisk, text string
	edits              []Edit
	lines              []int // where each begins
	outline            *outline
}

// Apply says which edits the next run has, and returns the files that they change.
func (s *Files) Apply(edits []Edit) []heal.Change {
	s.mu.Lock()
	s.applied, s.seen = edits, map[string]*file{}
	s.mu.Unlock()
	return s.Changes(edits)
}

// Changes returns the files that some edits change, in order of their paths.
func (s *Files) Changes(edits []Edit) []heal.Change {
	s.mu.Lock()
	defer s.mu.Unlock()
	var changes []heal.Change
	for _, path := range slices.Sorted(maps.Keys(s.onDisk)) {
		if own := editsOf(path, edits); len(own) > 0 {
			changes = append(changes, heal.Change{Path: path, Before: s.onDisk[path], After: edited(s.onDisk[path], own)})
		}
	}
	return changes
}

func editsOf(path string, edits []Edit) []Edit {
	own := slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Path != path })
	slices.SortFunc(own, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	return slices.Compact(own)
}

func edited(text string, edits []Edit) string {
	for _, e := range slices.Backward(edits) {
		text = text[:e.Start] + e.Text + text[e.End:]
	}
	return text
}

var lineEnd = regexp.MustCompile("\r\n|[\n\r\u2028\u2029]")

func (s *Files) open(path string) (*file, error) {
	if f := s.seen[path]; f != nil {
		return f, nil
	}
	if path == "" {
		return nil, errors.New("the locator is built outside the suite's own files")
	}
	if _, known := s.onDisk[path]; !known {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("the source could not be read: %w", err)
		}
		s.onDisk[path] = string(data)
	}
	f := &file{path: path, onDisk: s.onDisk[path], edits: editsOf(path, s.applied), lines: []int{0}}
	f.text = edited(f.onDisk, f.edits)
	for _, end := range lineEnd.FindAllStringIndex(f.text, -1) {
		f.lines = append(f.lines, end[1])
	}
	s.seen[path] = f
	return f, nil
}

// isOwn reports whether a file is the project's to edit.
func (s *Files) isOwn(path string) bool {
	rel, err := filepath.Rel(s.root, path)
	return err == nil && filepath.IsLocal(rel) && !slices.Contains(strings.Split(filepath.ToSlash(rel), "/"), "node_modules")
}

// Spot places a site of the current run.
func (s *Files) Spot(site runners.Site) Spot {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, err := s.open(site.File)
	if err != nil {
		return Spot{Path: site.File, Line: site.Line}
	}
	return f.spot(f.offset(site))
}

func (f *file) offset(site runners.Site) int {
	return f.advance(f.lines[min(max(site.Line, 1), len(f.lines))-1], site.Column-1)
}

// advance goes on from a byte by some UTF-16 units.
func (f *file) advance(from, units int) int {
	for i, r := range f.text[from:] {
		if units <= 0 {
			return from + i
		}
		units -= utf16.RuneLen(r)
	}
	return len(f.text)
}

// units is a byte's offset as the outline counts.
func (f *file) units(offset int) (units int) {
	for _, r := range f.text[:offset] {
		units += utf16.RuneLen(r)
	}
	return units
}

// original maps an offset to the file on the disk. One inside an edit maps to its start.
func (f *file) original(offset int) int {
	for _, e := range f.edits {
		if offset <= e.Start {
			break
		}
		if offset < e.Start+len(e.Text) {
			return e.Start
		}
		offset -= len(e.Text) - (e.End - e.Start)
	}
	return offset
}

func (f *file) spot(offset int) Spot {
	offset = f.original(offset)
	return Spot{Path: f.path, Offset: offset, Line: 1 + strings.Count(f.onDisk[:offset], "\n")}
}

func (f *file) written(s span) string { return f.text[f.advance(0, s.Start):f.advance(0, s.End)] }

func (f *file) edit(s span, text string) Edit {
	return Edit{Path: f.path, Start: f.original(f.advance(0, s.Start)), End: f.original(f.advance(0, s.End)), Text: text}
}

// callAt finds the call that a stack frame points at. With no method, any will do.
func (s *Files) callAt(node string, site runners.Site, method string) (*file, *call, error) {
	f, err := s.open(site.File)
	if err == nil {
		err = parse(node, f)
	}
	if err != nil {
		return nil, nil, err
	}
	if f.outline.Error != "" {
		return nil, nil, fmt.Errorf("%s could not be parsed: %s", filepath.Base(f.path), f.outline.Error)
	}
	// A source map may be out by a little, and the frame of an optional call is at its bracket.
	at := f.units(f.offset(site))
	for i, c := range f.outline.Calls {
		if (method == "" || c.Method == method) && c.ReceiverEnd <= at && at <= c.Start+len(c.Method) {
			return f, &f.outline.Calls[i], nil
		}
	}
	return nil, nil, errRunTime
}

// IsCaught reports whether the code around a use carries on when that fails.
func (s *Files) IsCaught(use runners.Use) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, c, err := s.callAt(use.Node, use.Site, "")
	return err == nil && c.Caught
}
