package scenario

import (
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// Span is where a target is written, so that a repair can replace those bytes and no others.
type Span struct {
	// File is absolute: the scenario, or an include, a mapping or test data that it uses.
	File string
	// Start and End are offsets in the file's bytes. They take in any quotes or brackets.
	Start, End int
	// Key is "selector" if the bytes are a whole target, which any selector or mapping can replace.
	// Otherwise they are only the value of that key, such as role or label.
	Key string
}

type writtenSelector struct {
	target *flow.Target
	node   *tree.Node
	key    string
}

// ReadWithSpans is Read, and also tells where each target of the flow is written. A target that nobody
// wrote, such as a field of the built-in login, has no span; nor has a selector of several lines.
func (r *Reader) ReadWithSpans(path string) (*flow.Flow, map[*flow.Target]Span, []string, error) {
	b := r.build(path)
	if len(b.problems) > 0 {
		return nil, nil, b.warnings, b.sortedProblems()
	}
	spans, contents := map[*flow.Target]Span{}, map[string][]byte{}
	for _, written := range b.selectors {
		file := written.node.File.Path
		if contents[file] == nil {
			contents[file], _ = r.readBytes(file)
		}
		if start, end, ok := written.node.Span(contents[file]); ok {
			spans[written.target] = Span{file, start, end, written.key}
		}
	}
	return b.flow, spans, b.warnings, nil
}
