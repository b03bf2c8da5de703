package regen

import (
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

// language is the syntax of a generated file.
type language int

const (
	python language = iota
	javascript
	// plain has # comments and no strings that span lines. Its lines are compared as they are.
	plain
	// yaml is merged as plain is, but what Prettier does to it is no edit.
	yaml
	// postmanJSON is a collection. It is read as JSON, and never as lines.
	postmanJSON
)

func languageOf(path string) (language, error) {
	ext := filepath.Ext(strings.TrimSuffix(path, ".new"))
	switch strings.ToLower(ext) {
	case ".py":
		return python, nil
	case ".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx":
		return javascript, nil
	case ".http", ".rest", ".test":
		return plain, nil
	case ".yaml", ".yml":
		return yaml, nil
	case ".json":
		return postmanJSON, nil
	}
	return 0, diag.At(diag.Pos{File: path}, "cannot tell how to write a comment in a file with the extension %q", ext).
		Hint("give the output its language's usual extension, such as .py, .ts or .http")
}

func (l language) comment() string {
	if l == javascript {
		return "//"
	}
	return "#"
}

// gap is the blank lines that formatters want between top-level blocks.
func (l language) gap() []string {
	if l == python {
		return []string{"", ""}
	}
	return []string{""}
}

func (l language) emptyRegion() []string {
	return append(l.gap(), l.comment()+" CUSTOM CODE START", l.comment()+" CUSTOM CODE END")
}
