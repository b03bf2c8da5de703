package regen

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// This file defines which differences between collections are only Postman's own spelling. As with
// canonical.go, a change to what it returns needs a new formatVersion.

var (
	// What Postman, its API and Newman add when they export.
	bookkeeping = strings.Fields(`_ id uid schema _exporter_id _collection_link createdAt updatedAt lastUpdatedBy
		disableBodyPruning`)
	defaultTypes = strings.Fields("text string default any text/javascript")
)

func sameMeaning(key string, a, b any) bool {
	return reflect.DeepEqual(meaning(key, a), meaning(key, b))
}

// meaning gives the value of a member one spelling. It is nil if the member might as well be left out.
func meaning(key string, value any) any {
	switch {
	case slices.Contains(bookkeeping, key), strings.HasPrefix(key, "_postman"),
		key == "type" && slices.Contains(defaultTypes, as[string](value)),
		key == "disabled" && !as[bool](value):
		return nil
	case key == "description":
		value = strings.TrimSpace(descriptionOf(value))
	case key == "url":
		value = urlMeaning(value)
	case key == "exec":
		if lines := scriptLines(value); len(lines) > 0 {
			return lines
		}
		return nil
	}
	switch v := value.(type) {
	case object:
		return objectMeaning(v)
	case []any:
		return listMeaning(key, v)
	case string:
		if v == "" {
			return nil
		}
		return strings.ReplaceAll(v, "\r\n", "\n")
	}
	return value
}

func objectMeaning(o object) any {
	var members object
	for _, m := range o {
		if value := meaning(m.key, m.value); value != nil {
			members = append(members, member{m.key, value})
		}
	}
	if members == nil {
		return nil
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	return members
}

func listMeaning(key string, list []any) any {
	// Postman exports an empty script for each tab that was opened, and an empty variable for each that a script set.
	essential := map[string]string{"event": "script", "variable": "value"}[key]
	var items []any
	for _, item := range list {
		if item = meaning("", item); essential == "" || as[object](item).get(essential) != nil {
			items = append(items, item)
		}
	}
	if items == nil {
		return nil
	}
	if essential != "" {
		slices.SortStableFunc(items, func(a, b any) int { return cmp.Compare(labelOf(key, a), labelOf(key, b)) })
	}
	return items
}

// labels name the member by which each item of a list is known.
var labels = map[string]string{"item": "name", "event": "listen", "variable": "key", "header": "key"}

func labelOf(key string, item any) string { return as[string](as[object](item).get(labels[key])) }

// joined reads what may be text or a list of texts.
func joined(value any, separator string) string {
	list, ok := value.([]any)
	if !ok {
		return as[string](value)
	}
	parts := make([]string, len(list))
	for i, part := range list {
		parts[i] = as[string](part)
	}
	return strings.Join(parts, separator)
}

func scriptLines(exec any) (lines []any) {
	for line := range strings.Lines(strings.TrimRight(joined(exec, "\n"), "\r\n")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// urlMeaning puts an address together from its parts, which are what Postman sends.
func urlMeaning(value any) any {
	url, ok := value.(object)
	if !ok {
		return object{{"address", value}}
	}
	part := func(before, key, after string) string {
		if text := joined(url.get(key), map[string]string{"host": ".", "path": "/"}[key]); text != "" {
			return before + text + after
		}
		return ""
	}
	address := part("", "protocol", "://") + part("", "host", "") + part(":", "port", "") + part("/", "path", "")
	var annotated []any
	separator := "?"
	for _, item := range as[[]any](url.get("query")) {
		parameter := as[object](item)
		address += separator + as[string](parameter.get("key")) + "=" + as[string](parameter.get("value"))
		if separator = "&"; as[bool](parameter.get("disabled")) || descriptionOf(parameter.get("description")) != "" {
			annotated = append(annotated, parameter)
		}
	}
	if address == "" {
		address = as[string](url.get("raw"))
	}
	return object{{"address", address + part("#", "hash", "")}, {"query", annotated}, {"variable", url.get("variable")}}
}
