package regen

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

// JSON has no comments. So a Postman collection keeps its header in its description, and in place of
// custom regions the header lists the generated requests: any other is a person's own.
const (
	rosterLead   = "Generated items:"
	rosterDigits = 6
)

var firstIndent = lazyre.New(`\n([ \t]+)"`)

// collection is the generated part of a Postman collection, and what a person has added to it.
type collection struct {
	tree   object
	added  []addition
	indent string
}

// addition is a request or a folder of a person's own.
type addition struct {
	// folder is the names that lead to it, and after is the name of the item before it.
	folder []string
	after  string
	item   any
}

func nameOf(item any) string { return as[string](as[object](item).get("name")) }

func itemsOf(folder any) []any { return as[[]any](as[object](folder).get("item")) }

func rosterEntry(folder []string, name string) string {
	return digest(strings.Join(append(slices.Clip(folder), name), "\x00"))[:rosterDigits]
}

func rosterOf(folder object, path []string) []string {
	var roster []string
	for _, item := range itemsOf(folder) {
		roster = append(roster, rosterEntry(path, nameOf(item)))
		roster = append(roster, rosterOf(as[object](item), append(slices.Clip(path), nameOf(item)))...)
	}
	return roster
}

// descriptionOf reads a description, which is text or an object that holds text.
func descriptionOf(value any) string {
	if holder, ok := value.(object); ok {
		value = holder.get("content")
	}
	return strings.ReplaceAll(as[string](value), "\r\n", "\n")
}

func withDescription(tree object, text string) object {
	return tree.with("info", as[object](tree.get("info")).with("description", strings.TrimSpace(text)))
}

// parseCollection fills in d from its text.
func (d *document) parseCollection(text string) error {
	value, err := decodeJSON(text)
	// A file of ours that no longer parses may hold a person's requests, which Force would drop.
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && strings.Contains(text, sourceLead) {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		return diag.At(diag.Pos{File: d.path, Line: line}, "this is not valid JSON: %w", err).Hint("mend the file, or delete it")
	}
	c := &collection{tree: as[object](value), indent: "  "}
	if m := firstIndent.FindStringSubmatch(text); m != nil {
		c.indent = m[1]
	}
	d.collection = c

	lines := strings.Split(descriptionOf(as[object](c.tree.get("info")).get("description")), "\n")
	trimmed := map[int]string{}
	for i, line := range lines {
		trimmed[i] = strings.TrimSpace(line)
	}
	head, own, err := readHeader(d.path, trimmed, len(lines))
	if head == nil {
		return err
	}
	var description []string
	for i, line := range lines {
		if roster, ok := strings.CutPrefix(trimmed[i], rosterLead); ok && i > own[0] {
			head.roster = append(head.roster, strings.Fields(roster)...)
		} else if !slices.Contains(own, i) {
			description = append(description, line)
		}
	}
	unseen := map[string]int{}
	for _, entry := range head.roster {
		unseen[entry]++
	}
	d.head, c.tree = head, withDescription(c.takeAdditions(c.tree, nil, unseen), strings.Join(description, "\n"))
	return nil
}

// takeAdditions returns a folder without the items that the roster lacks.
func (c *collection) takeAdditions(folder object, path []string, unseen map[string]int) object {
	generated, previous := []any{}, ""
	for _, item := range itemsOf(folder) {
		name := nameOf(item)
		entry := rosterEntry(path, name)
		switch {
		case unseen[entry] <= 0:
			c.added = append(c.added, addition{path, previous, item})
		case itemsOf(item) != nil:
			generated = append(generated, c.takeAdditions(as[object](item), append(slices.Clip(path), name), unseen))
		default:
			generated = append(generated, item)
		}
		unseen[entry]--
		previous = name
	}
	return folder.with("item", generated)
}

// text puts the collection together again.
func (c *collection) text(head *header) string {
	tree := c.tree
	for _, a := range c.added {
		tree = a.putInto(tree, a.folder)
	}
	if head != nil {
		description := descriptionOf(as[object](tree.get("info")).get("description"))
		tree = withDescription(tree, description+"\n\n"+head.text(postmanJSON)+rosterLead+" "+strings.Join(head.roster, " "))
	}
	return encodeJSON(tree, c.indent) + "\n"
}

// putInto puts the item back after the one that it followed. If that or its folder is gone, it goes last.
func (a addition) putInto(folder object, path []string) object {
	items := slices.Clone(itemsOf(folder))
	find := func(name string) int {
		return slices.IndexFunc(items, func(item any) bool { return nameOf(item) == name })
	}
	at := len(items)
	if len(path) > 0 {
		if i := find(path[0]); i >= 0 && itemsOf(items[i]) != nil {
			items[i] = a.putInto(as[object](items[i]), path[1:])
			return folder.with("item", items)
		}
	} else if i := find(a.after); i >= 0 || a.after == "" {
		at = i + 1
	}
	// Of two items with one name, the first is read as the generated one.
	at = max(at, find(nameOf(a.item))+1)
	return folder.with("item", slices.Insert(items, at, a.item))
}

// withTree returns c with another generated part. Postman's id stays, so that importing it replaces the old one.
func (c *collection) withTree(tree object) *collection {
	const id = "_postman_id"
	if value := as[object](c.tree.get("info")).get(id); value != nil {
		tree = tree.with("info", as[object](tree.get("info")).with(id, value))
	}
	return &collection{tree: tree, added: c.added, indent: c.indent}
}

// holds reports whether c has all that a person has added to other.
func (c *collection) holds(other *collection) bool {
	return !slices.ContainsFunc(other.added, func(a addition) bool {
		return !slices.ContainsFunc(c.added, func(b addition) bool { return sameMeaning("", a.item, b.item) })
	})
}
