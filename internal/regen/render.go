package regen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

// Render returns what a first write of f would hold.
func Render(ctx context.Context, f File, o Options) (string, error) {
	fresh, err := render(ctx, f, o, nil)
	if err != nil {
		return "", err
	}
	return o.finalText(ctx, fresh), nil
}

// render makes the new version of a file. The old one may be nil.
func render(ctx context.Context, f File, o Options, old *document) (*document, error) {
	fresh, err := compose(f)
	if err != nil {
		return nil, err
	}
	generated := old != nil && old.head != nil
	if generated && old.collection == nil && slices.Equal(old.lines, fresh.lines) {
		old.sum = fresh.hash()
	}
	switch {
	case generated && old.head.hash == fresh.hash() && !old.edited():
		// The file has this very text, formatted as its owner likes it, so no formatter need be started.
		fresh.lines, fresh.regions, fresh.read = old.lines, old.regions, old.read
	case fresh.collection == nil:
		fresh = o.formatted(ctx, fresh)
	}
	fresh.head.hash = fresh.hash()
	if generated && f.RunNote == "" && old.head.hash == fresh.head.hash && old.head.note != "" {
		fresh.head.note = old.head.note
	}
	return fresh, ctx.Err()
}

// compose gives the generated text a header, still without its hash, and a place for custom code.
func compose(f File) (*document, error) {
	lang, err := languageOf(f.Path)
	if err != nil {
		return nil, err
	}
	body := strings.Trim(strings.ReplaceAll(strings.TrimPrefix(f.Body, bom), "\r\n", "\n"), "\n")
	head := &header{source: f.Source, note: oneLine(f.RunNote), hash: strings.Repeat("0", hashDigits)}
	if lang == postmanJSON {
		value, _ := decodeJSON(body)
		tree := as[object](value)
		if tree.get("info") == nil {
			return nil, diag.At(diag.Pos{File: f.Path}, "only a Postman collection can be written as JSON").
				Hint("give the output its language's usual extension, such as .py, .ts or .http")
		}
		head.roster = rosterOf(tree, nil)
		return &document{path: f.Path, lang: lang, head: head, collection: &collection{tree: tree, indent: "  "}}, nil
	}
	lines := strings.SplitAfterN(body+"\n", "\n", mostMarkers+1)
	markers := strings.Join(lines[:leadingMarkers(lines)], "")
	fresh, err := parse(f.Path, lang, markers+head.text(lang)+"\n"+strings.TrimLeft((body + "\n")[len(markers):], "\n"))
	if err != nil {
		return nil, fmt.Errorf("the generated text is faulty: %w", err)
	}
	if len(fresh.regions) == 0 {
		fresh.regions = []region{{at: len(fresh.lines), lines: lang.emptyRegion()}}
	}
	return fresh, nil
}

// formatted returns d as the project's formatter leaves it.
func (o Options) formatted(ctx context.Context, d *document) *document {
	text := d.String()
	formatted := o.format(ctx, d, text)
	if formatted == text {
		return d
	}
	doc, err := parse(d.path, d.lang, formatted)
	if err != nil || doc.head == nil {
		o.warn("%s is left unformatted: the formatter's output is not the file", d.path)
		return d
	}
	return doc
}

func (o Options) format(ctx context.Context, d *document, text string) string {
	formatted, err := format(ctx, d.path, o.Root, d.lang, text)
	if err == nil {
		return formatted
	}
	if ctx.Err() == nil {
		o.warn("%s is left unformatted: %v", d.path, err)
	}
	return text
}

// finalText is what goes into the file. A collection has no layout of its own, so it is formatted last.
func (o Options) finalText(ctx context.Context, d *document) string {
	if d.collection == nil {
		return d.String()
	}
	return o.format(ctx, d, d.String())
}
