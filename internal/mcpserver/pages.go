package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// pageSize is in bytes of JSON: some 17,000 tokens of code, under common clients' limits.
	pageSize = 60_000
	// pageReserve is kept free on each page for the fields that describe the paging.
	pageReserve = 1_000
	// A field up to this size is never cut, and is on the first page.
	smallField = 1_000
)

// paginate encodes a result, and splits a long one by its top-level fields. Joining a string's or a
// list's parts in page order gives the field back. An object or one item of a list is never cut,
// even if it is longer than a page.
func paginate(result any, jobID string) (pages []json.RawMessage, failed bool, err error) {
	whole, err := encode(result)
	if err != nil {
		return nil, true, fmt.Errorf("cannot write the result as JSON: %w", err)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(whole, &fields); err != nil {
		return nil, true, err
	}
	failed = string(fields["success"]) != "true"
	if len(whole) <= pageSize {
		return []json.RawMessage{whole}, failed, nil
	}
	var b book
	b.turn()
	// After the small fields comes text, because the code matters more than the lists that describe it.
	rank := func(name string) int {
		switch value := fields[name]; {
		case len(value) <= smallField:
			return 0
		case value[0] == '"':
			return 1
		}
		return 2
	}
	for _, name := range slices.SortedFunc(maps.Keys(fields), func(x, y string) int {
		return cmp.Or(rank(x)-rank(y), strings.Compare(x, y))
	}) {
		b.add(name, fields[name])
	}
	return b.bind(!failed, jobID), failed, nil
}

// A book is the pages while they are being filled.
type book struct {
	pages []map[string]any
	room  int // bytes left on the last page
}

func (b *book) turn() {
	b.pages, b.room = append(b.pages, map[string]any{}), pageSize-pageReserve
}

// take makes room for a part of a field, and returns the page that it goes on.
func (b *book) take(name string, size int) map[string]any {
	const punctuation = len(`"":[],`)
	if size+len(name)+punctuation > b.room && len(b.pages[len(b.pages)-1]) > 0 {
		b.turn()
	}
	page := b.pages[len(b.pages)-1]
	if page[name] == nil {
		size += len(name) + punctuation
	}
	b.room -= size
	return page
}

func (b *book) add(name string, value json.RawMessage) {
	var text string
	var items []json.RawMessage
	switch {
	case len(value) > pageSize-2*pageReserve && json.Unmarshal(value, &text) == nil:
		for _, piece := range pieces(text) {
			page := b.take(name, len(mustEncode(piece)))
			before, _ := page[name].(string)
			page[name] = before + piece
		}
	case len(value) > smallField && json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			page := b.take(name, len(item)+len(","))
			before, _ := page[name].([]json.RawMessage)
			page[name] = append(before, item)
		}
	default:
		b.take(name, len(value))[name] = value
	}
}

// pieces cuts text after each line, and within a very long line between characters.
func pieces(text string) []string {
	var all []string
	for line := range strings.Lines(text) {
		for piece := range slices.Chunk([]rune(line), smallField) {
			all = append(all, string(piece))
		}
	}
	return all
}

func (b *book) bind(success bool, jobID string) []json.RawMessage {
	bound := make([]json.RawMessage, len(b.pages))
	later := map[string]any{}
	for i, page := range slices.Backward(b.pages) {
		continued := slices.Sorted(maps.Keys(later))
		maps.Copy(later, page)
		page["success"], page["job_id"], page["page"], page["pages"] = success, jobID, i+1, len(b.pages)
		if page["warnings"] == nil {
			page["warnings"] = []string{}
		}
		if len(continued) > 0 {
			page["continued"] = continued
			page["note"] = fmt.Sprintf("This is page %d of %d. The fields named in continued are cut or missing here: "+
				"call get_job with this job_id and page %d, and append their parts in order.", i+1, len(b.pages), i+2)
		}
		bound[i] = mustEncode(page)
	}
	return bound
}
