package config

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/testwright/testwright/internal/diag"
)

// maxFileSize is in bytes, and hundreds of times a file that sets every option.
const maxFileSize = 256 << 10

// A file is testwright.yaml while it is being read.
type file struct {
	path     string
	sections []section
	anchors  []ast.Node
}

func readFile(path string, sections []section) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	f := file{path: path, sections: sections}
	tree, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return f.syntaxError(err, text)
	}
	var body ast.Node
	for _, document := range tree.Docs {
		switch document.Body.(type) {
		case nil, *ast.NullNode, *ast.DirectiveNode, *ast.CommentGroupNode:
			continue
		}
		if body != nil {
			return diag.At(f.pos(document.Body), "a second YAML document starts here").Hint("remove the --- line above it")
		}
		body = document.Body
	}
	if body == nil {
		return nil
	}
	f.anchors = ast.Filter(ast.AnchorType, body)
	return f.readSection(sections[0], body)
}

// readText returns the file as UTF-8 with plain newlines, or "" if there is no file.
func readText(path string) (string, error) {
	at := diag.Pos{File: path}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(path); err == nil {
			return "", diag.At(at, "is a link to a file that does not exist")
		}
		return "", nil
	}
	switch {
	case err != nil:
		return "", diag.New("cannot read the configuration: %w", err)
	case !info.Mode().IsRegular():
		return "", diag.At(at, "is not a regular file")
	case info.Size() > maxFileSize:
		return "", diag.At(at, "is larger than the limit of %d KiB", maxFileSize>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", diag.New("cannot read the configuration: %w", err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimLeft(decode(data), "\ufeff"))
	for line := range strings.Lines(text) {
		at.Line++
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", diag.At(at, "this line is not UTF-8 text").Hint("save the file as UTF-8")
		}
	}
	return text, nil
}

// decode understands UTF-16 with a byte order mark, which is what > writes in Windows PowerShell.
func decode(data []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	}
	if order == nil || len(data)%2 != 0 {
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func (f file) syntaxError(err error, text string) error {
	at, message := diag.Pos{File: f.path}, err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		position := syntax.GetToken().Position
		at.Line, at.Column, message = position.Line, position.Column, syntax.GetMessage()
	}
	problem := diag.At(at, "invalid YAML: %s", message)
	// Text pasted from a web page looks right and has these.
	if before, _, found := strings.Cut(text, "\u00a0"); found {
		return problem.Hint("line %d has a no-break space, which YAML does not take for a space", strings.Count(before, "\n")+1)
	}
	return problem.Hint("write each option once, as `name: value`, indented with spaces")
}

func (f file) pos(node ast.Node) diag.Pos {
	// A block mapping's own token is its first colon.
	if mapping, ok := node.(*ast.MappingNode); ok && !mapping.IsFlowStyle && len(mapping.Values) > 0 {
		node = mapping.Values[0].Key
	}
	position := node.GetToken().Position
	return diag.Pos{File: f.path, Line: position.Line, Column: position.Column}
}

// plain follows anchors and aliases to the value itself.
func (f file) plain(node ast.Node) (ast.Node, error) {
	if alias, ok := node.(*ast.AliasNode); ok {
		name := alias.Value.GetToken().Value
		for _, anchor := range f.anchors {
			if anchor.(*ast.AnchorNode).Name.GetToken().Value == name && anchor.GetToken().Position.Offset < alias.Start.Position.Offset {
				node = anchor
			}
		}
		if node == alias {
			return nil, diag.At(f.pos(alias), "no anchor &%s comes before this alias", name).Hint("quote text that starts with *")
		}
	}
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	if tagged, ok := node.(*ast.TagNode); ok {
		if !strings.HasPrefix(tagged.Start.Value, "!!") {
			return nil, diag.At(f.pos(tagged), "the tag %s is not supported", tagged.Start.Value).Hint("write the value itself")
		}
		node = tagged.Value
	}
	return node, nil
}

func (f file) readSection(s section, node ast.Node) error {
	node, err := f.plain(node)
	if err != nil || node == nil || node.Type() == ast.NullType {
		return err
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return diag.At(f.pos(node), "expected lines of `name: value`%s, not %s", s.where(), describe(node)).
			Hint("a colon needs a space after it, and a section's options are indented under it")
	}
	// Sections wait for the top level wherever they stand, because they override it.
	var commands []func() error
	for _, entry := range mapping.Values {
		name := entry.Key.GetToken().Value
		if option := s.find(name); option != nil {
			if err := f.readOption(*option, entry.Value); err != nil {
				return err
			}
			continue
		}
		i := slices.IndexFunc(f.sections, func(other section) bool { return other.name == name })
		if s.name != "" || i < 1 {
			return f.unknownKey(s, name, f.pos(entry.Key))
		}
		commands = append(commands, func() error { return f.readSection(f.sections[i], entry.Value) })
	}
	for _, read := range commands {
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}

func (f file) readOption(o option, node ast.Node) error {
	at := f.pos(node)
	node, err := f.plain(node)
	if err != nil {
		return err
	}
	if node == nil || node.Type() == ast.NullType {
		return nil
	}
	if o.isList() {
		return f.readList(o, node, at)
	}
	text, ok := spelling(node)
	if !ok {
		return diag.At(at, "%s must be %s, not %s", o.name, o.wants(), describe(node))
	}
	if err := o.set(text, filepath.Dir(f.path)); err != nil {
		return diag.At(at, "%s %w", o.name, err)
	}
	return nil
}

// readList takes a single value for a list of one.
func (f file) readList(o option, node ast.Node, at diag.Pos) error {
	nodes := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		nodes = list.Values
	} else if text, ok := spelling(node); ok && len(o.oneOf) > 0 {
		if err := o.set(text, ""); err != nil {
			return diag.At(at, "%s %w", o.name, err)
		}
		return nil
	}
	var items []string
	for _, item := range nodes {
		value, err := f.plain(item)
		if err != nil {
			return err
		}
		text, ok := spelling(value)
		if !ok {
			return diag.At(f.pos(item), "%s must be %s, and this item is not text", o.name, o.wants()).
				Hint("quote an item that has a colon or starts with a bracket")
		}
		items = append(items, text)
	}
	if err := o.setList(items, filepath.Dir(f.path)); err != nil {
		return diag.At(at, "%s %w", o.name, err)
	}
	return nil
}

// spelling gives a single value as it was written, as in the environment, so 010 is ten and 3.10 is not 3.1.
func spelling(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return node.GetToken().Value, true
	}
	return "", false
}

func (f file) unknownKey(s section, name string, at diag.Pos) error {
	if slices.Contains(s.once, name) {
		return diag.At(at, "%q cannot be configured, because it describes a single run", name).
			Hint("pass --%s on the command line", strings.ReplaceAll(name, "_", "-"))
	}
	problem := diag.At(at, "unknown key %q%s", name, s.where())
	var known []string
	for _, option := range s.options {
		known = append(known, option.name)
	}
	if s.name == "" {
		for _, command := range f.sections[1:] {
			if command.find(name) != nil {
				return problem.Hint("indent it under `%s:`", command.name)
			}
			known = append(known, command.name)
		}
	}
	// The name is in the error itself, which is all that some callers show.
	return diag.At(at, "%w; the nearest known key is %q", problem.Cause, diag.Nearest(name, known)).
		Hint("the keys here are %s", strings.Join(known, ", "))
}

func (s section) where() string {
	if s.name == "" {
		return ""
	}
	return " under " + s.name
}

func describe(node ast.Node) string {
	switch node.Type() {
	case ast.SequenceType:
		return "a list"
	case ast.MappingType, ast.MappingValueType:
		return "a mapping"
	}
	return "a single value"
}
