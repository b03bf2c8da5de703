// Package tree reads YAML, JSON and CSV into one kind of tree, in which every scalar keeps its spelling
// and its place, and writes such a tree as YAML.
package tree

import (
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

// Kind is the type of a node.
type Kind byte

// The kinds.
const (
	String Kind = iota
	Number
	Bool
	Null
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"text", "a number", "true or false", "nothing", "a list", "a mapping"}[k]
}

// Node is a value. An alias shares the node of its anchor, so a node that was read is never changed.
type Node struct {
	Kind  Kind
	Text  string // of a scalar, as it was typed
	Items []*Node
	Pairs []Pair
	// Plain is a scalar without quotes.
	Plain bool
	// Block is a scalar written under | or >.
	Block bool
	// Expanded is for the tree's user, to mark a copy whose references it has resolved.
	Expanded bool

	File         *File
	Line, Column int
	// closeLine and closeColumn are the place of the bracket that ends a collection in flow style.
	closeLine, closeColumn int
}

// Pair is an entry of a mapping.
type Pair struct{ Key, Value *Node }

// IsScalar reports whether it is neither a list nor a mapping.
func (n *Node) IsScalar() bool { return n.Kind < List }

// Pos is where it starts.
func (n *Node) Pos() diag.Pos { return diag.Pos{File: n.File.Name, Line: n.Line, Column: n.Column} }

// Get returns the value of a key, or nil. The node may be nil, or no mapping.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, pair := range n.Pairs {
		if pair.Key.Text == key {
			return pair.Value
		}
	}
	return nil
}

// Keys lists a mapping's keys.
func (n *Node) Keys() []string {
	keys := make([]string, len(n.Pairs))
	for i, pair := range n.Pairs {
		keys[i] = pair.Key.Text
	}
	return keys
}

// Beside makes a node at the place of n.
func (n *Node) Beside(kind Kind, text string) *Node {
	return &Node{Kind: kind, Text: text, File: n.File, Line: n.Line, Column: n.Column}
}

var (
	// A number must come out of arithmetic as it went in, which 007, 1.10, +5 and 1e3 would not.
	plainNumber = lazyre.New(`^(0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]*[1-9])$`)
	jsonNumber  = lazyre.New(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
)

// IsNumber reports whether text is a number as JSON writes it.
func IsNumber(text string) bool { return jsonNumber.MatchString(text) }

// plainKind is the type of a scalar without quotes.
func plainKind(text string) Kind {
	switch {
	case text == "true" || text == "false":
		return Bool
	case text == "" || text == "null" || text == "~":
		return Null
	case text[0] <= '9' && plainNumber.MatchString(text):
		return Number
	}
	return String
}
