package handwritten

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/timeline"
)

const titleSeparator = " > "

// memories are the files of fingerprints, one beside each spec. Tests that use an element alike share its entry.
type memories struct {
	redact func(string) string

	mu     sync.Mutex
	bySpec map[string]*heal.Memory
	// noticed has the elements that this command saw first, so that only one test pays for reading their page.
	noticed []heal.Remembered
	err     error
}

func (m *memories) of(spec string) *heal.Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bySpec == nil {
		m.bySpec = map[string]*heal.Memory{}
	}
	if m.bySpec[spec] == nil {
		memory, err := heal.ReadMemory(spec + heal.MemorySuffix)
		m.bySpec[spec], m.err = cmp.Or(memory, &heal.Memory{}), cmp.Or(m.err, err)
	}
	return m.bySpec[spec]
}

// recall returns what a test saw for a key or, for a test that is new or renamed, what another one did.
func (m *memories) recall(spec, test, key string) (entry *heal.Remembered, isOwn bool) {
	elements := m.of(spec).Elements
	for i := range elements {
		if e := &elements[i]; e.Key == key {
			if slices.Contains(e.Tests, test) {
				return e, true
			}
			entry = cmp.Or(entry, e)
		}
	}
	return entry, false
}

func isSame(a heal.Remembered) func(heal.Remembered) bool {
	return func(b heal.Remembered) bool { return a.Key == b.Key && heal.SameElement(a.Fingerprint, b.Fingerprint) }
}

// complete gives an entry its neighbours: from an entry for the same element, or else from the page.
func (m *memories) complete(spec string, entry heal.Remembered, fromPage func(*heal.Remembered)) heal.Remembered {
	stored := m.of(spec).Elements
	m.mu.Lock()
	noticed := m.noticed
	m.mu.Unlock()
	for _, known := range [][]heal.Remembered{stored, noticed} {
		if at := slices.IndexFunc(known, isSame(entry)); at >= 0 {
			return known[at]
		}
	}
	fromPage(&entry)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noticed = append(m.noticed, entry)
	return entry
}

// graveTrouble describes the first fault of the application that the last passing run did not have. A spec that
// has never passed cannot tell a new exception from a usual one, and goes by the server's errors alone.
func (m *memories) graveTrouble(spec string, troubles []timeline.Event) string {
	for _, trouble := range troubles {
		memory := m.of(spec)
		counts := trouble.Type == timeline.Request || len(memory.Elements) > 0
		if counts && !slices.Contains(memory.Errors, m.redact(heal.Signature(trouble))) {
			return m.redact(heal.DescribeTrouble(trouble))
		}
	}
	return ""
}

// updated returns the files that the attempts of a passing run really change, by path.
func (m *memories) updated(passed []*attempt) map[string]*heal.Memory {
	bySpec := map[string][]*attempt{}
	for _, a := range passed {
		if a.spec != "" {
			bySpec[a.spec] = append(bySpec[a.spec], a)
		}
	}
	changed := map[string]*heal.Memory{}
	for _, spec := range slices.Sorted(maps.Keys(bySpec)) {
		old := m.of(spec)
		if memory := m.merged(spec, old, bySpec[spec]); !bytes.Equal(memory.Text(), old.Text()) {
			changed[spec+heal.MemorySuffix] = memory
		}
	}
	return changed
}

func (m *memories) merged(spec string, old *heal.Memory, attempts []*attempt) *heal.Memory {
	memory := &heal.Memory{Errors: slices.Clone(old.Errors)}
	isOver := replaced(spec, attempts)
	for _, entry := range old.Elements {
		entry.Tests = slices.DeleteFunc(slices.Clone(entry.Tests), isOver)
		memory.Elements = append(memory.Elements, entry)
	}
	for _, a := range attempts {
		for _, trouble := range a.troubles {
			memory.Errors = append(memory.Errors, m.redact(heal.Signature(trouble)))
		}
		for _, entry := range a.seen {
			entry = m.redacted(entry) // again, since a password is known only once its test has ended
			at := slices.IndexFunc(memory.Elements, isSame(entry))
			if at < 0 {
				at, entry.Tests = len(memory.Elements), nil
				memory.Elements = append(memory.Elements, entry)
			}
			memory.Elements[at].Tests = sortedSet(append(memory.Elements[at].Tests, a.name))
		}
	}
	memory.Errors = sortedSet(memory.Errors)
	memory.Elements = slices.DeleteFunc(memory.Elements, func(e heal.Remembered) bool { return len(e.Tests) == 0 })
	slices.SortStableFunc(memory.Elements, func(a, b heal.Remembered) int { return cmp.Compare(a.Key, b.Key) })
	return memory
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// replaced returns a test for the names whose old entries go: those that have just run, and those that the spec no
// longer has. One that was only filtered out of this run stays, as do all if the spec computes its titles.
func replaced(spec string, attempts []*attempt) func(name string) bool {
	text, err := os.ReadFile(spec)
	isWritten := func(name string) bool {
		parts := strings.Split(name, titleSeparator)
		title := parts[len(parts)-1]
		return bytes.Contains(text, []byte(title)) || strings.ContainsAny(title, `'"\`)
	}
	titlesAreLiteral := err == nil && !bytes.Contains(text, []byte("test(`")) &&
		!slices.ContainsFunc(attempts, func(a *attempt) bool { return !isWritten(a.name) })
	return func(name string) bool {
		return slices.ContainsFunc(attempts, func(a *attempt) bool { return a.name == name }) || titlesAreLiteral && !isWritten(name)
	}
}

func (m *memories) redacted(entry heal.Remembered) heal.Remembered {
	entry.Key, entry.Fingerprint = m.redact(entry.Key), heal.Redacted(entry.Fingerprint, m.redact)
	entry.Others, entry.Scopes = slices.Clone(entry.Others), slices.Clone(entry.Scopes)
	for i := range entry.Others {
		entry.Others[i] = heal.Redacted(entry.Others[i], m.redact)
	}
	for i := range entry.Scopes {
		entry.Scopes[i] = heal.Redacted(entry.Scopes[i], m.redact)
	}
	return entry
}
