package heal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/choose"
)

// MemorySuffix is added to a test's file name for the file of its fingerprints.
const MemorySuffix = ".fingerprints.json"

const memoryFormat = 1

// Memory is what a test's elements looked like when it last passed.
type Memory struct {
	Format int `json:"format"`
	// Errors are the troubles that the application has even when it is healthy.
	Errors   []string     `json:"known_errors,omitempty"`
	Elements []Remembered `json:"elements"`
}

// Remembered is one element of a Memory.
type Remembered struct {
	// Key is the kind of step, its selector, and which such step it is. It has no line, so edits elsewhere keep it.
	Key string `json:"step"`
	// Tests and Scopes are for Playwright suites: the tests that use it, and the elements that it was sought inside.
	Tests []string `json:"tests,omitempty"`
	choose.Memory
	Scopes []element.Fingerprint `json:"scopes,omitempty"`
}

// ReadMemory reads a file of fingerprints. A missing file is an empty memory.
func ReadMemory(path string) (*Memory, error) {
	memory := &Memory{Format: memoryFormat}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return memory, nil
	}
	at := diag.Pos{File: path}
	if err != nil {
		return nil, diag.At(at, "cannot read the fingerprints: %w", errors.Unwrap(err))
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err = json.Unmarshal(data, memory)
	if memory.Format > memoryFormat {
		return nil, diag.At(at, "these fingerprints have format %d, and this testwright reads up to %d", memory.Format, memoryFormat).
			Hint("upgrade testwright")
	}
	if err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at.Line = 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		}
		return nil, diag.At(at, "cannot read the fingerprints: %w", err).Hint("delete the file; the next passing run writes it again")
	}
	return memory, nil
}

// Text is the file, with one line to an element so that a change makes a small diff.
func (m *Memory) Text() []byte {
	line := func(value any) string {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // only strings and numbers
		return strings.TrimSpace(out.String())
	}
	elements := make([]string, len(m.Elements))
	for i, entry := range m.Elements {
		elements[i] = "\n    " + line(entry)
	}
	text := "{\n  \"format\": " + line(memoryFormat) + ",\n"
	if len(m.Errors) > 0 {
		text += "  \"known_errors\": " + line(m.Errors) + ",\n"
	}
	return []byte(text + "  \"elements\": [" + strings.Join(elements, ",") + "\n  ]\n}\n")
}

func (m *Memory) find(key string) *choose.Memory {
	for i := range m.Elements {
		if m.Elements[i].Key == key {
			return &m.Elements[i].Memory
		}
	}
	return nil
}

func (m *Memory) add(key string, memory choose.Memory) {
	if m.find(key) == nil {
		m.Elements = append(m.Elements, Remembered{Key: key, Memory: memory})
	}
}

// differsFrom reports a real change. An error that comes only now and then stays known, and is no change.
func (m *Memory) differsFrom(old *Memory) bool {
	m.Errors = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Errors, old.Errors))))
	return !bytes.Equal(m.Text(), old.Text())
}

// SameElement ignores what changes from run to run, or with the data on the page.
func SameElement(a, b element.Fingerprint) bool {
	steady := func(f element.Fingerprint) string {
		if len(f.Text) > longText {
			f.Name, f.Text = "", ""
		}
		return choose.Steady(strings.Join(append([]string{f.Tag, f.Type, f.Role, f.Name, f.Text, f.ID, f.FieldName, f.TestID, f.Href, f.XPath}, f.Classes...), "\n"))
	}
	return steady(a) == steady(b)
}

// longText is in bytes. More is the content of a container.
const longText = 60

// Redacted keeps a secret that the page showed out of a file that is meant to be committed.
func Redacted(f element.Fingerprint, redact func(string) string) element.Fingerprint {
	f.Href, _, _ = strings.Cut(f.Href, "?")
	for _, text := range []*string{&f.Name, &f.Text, &f.Near, &f.Context, &f.Href, &f.Alt, &f.Title, &f.Placeholder} {
		if *text != "" {
			*text = redact(*text)
		}
	}
	return f
}
