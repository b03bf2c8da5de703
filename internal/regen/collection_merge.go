package regen

import "slices"

// mergeJSON applies to ours, the person's version of a member of a collection, the changes from base to
// theirs. A nil value is a member that is not there.
func mergeJSON(key string, base, ours, theirs any) (any, bool) {
	switch {
	case sameMeaning(key, base, theirs), sameMeaning(key, ours, theirs):
		return ours, true
	case sameMeaning(key, base, ours):
		return theirs, true
	case ours == nil || theirs == nil:
		return nil, false
	case key == "exec":
		return mergeScripts(scriptLines(base), scriptLines(ours), scriptLines(theirs))
	case labels[key] != "":
		return mergeLists(key, as[[]any](base), as[[]any](ours), as[[]any](theirs))
	case key != "url" && as[object](ours) != nil && as[object](theirs) != nil:
		return mergeObjects(as[object](base), as[object](ours), as[object](theirs))
	}
	return nil, false
}

func mergeObjects(base, ours, theirs object) (any, bool) {
	merged := object{}
	for _, m := range slices.Concat(ours, theirs) {
		if merged.index(m.key) >= 0 {
			continue
		}
		value, ok := mergeJSON(m.key, base.get(m.key), ours.get(m.key), theirs.get(m.key))
		if !ok {
			return nil, false
		}
		if value != nil {
			merged = append(merged, member{m.key, value})
		}
	}
	return merged, true
}

// mergeLists merges lists whose items have labels, as objects with those for keys.
func mergeLists(key string, base, ours, theirs []any) (any, bool) {
	var labelled [3]object
	var order [3][]piece
	for i, list := range [][]any{base, ours, theirs} {
		for _, item := range list {
			// The space keeps a label such as "id" from being read as one of Postman's own keys.
			label := " " + labelOf(key, item)
			if labelled[i].index(label) >= 0 {
				return nil, false
			}
			labelled[i], order[i] = append(labelled[i], member{label, item}), append(order[i], piece{key: label})
		}
	}
	value, ok := mergeObjects(labelled[0], labelled[1], labelled[2])
	merged := as[object](value)
	// Only for requests does the order matter.
	if ok && key == "item" {
		var pieces []piece
		pieces, ok = mergePieces(order[0], order[1], order[2])
		keys := keysOf(pieces)
		slices.SortStableFunc(merged, func(a, b member) int { return slices.Index(keys, a.key) - slices.Index(keys, b.key) })
	}
	items := []any{}
	for _, m := range merged {
		items = append(items, m.value)
	}
	return items, ok
}

func mergeScripts(base, ours, theirs []any) (any, bool) {
	texts := func(lines []any) (texts []string) {
		for _, line := range lines {
			texts = append(texts, as[string](line))
		}
		return texts
	}
	lines, ok := merge(javascript, texts(base), texts(ours), texts(theirs))
	merged := []any{}
	for _, line := range lines {
		merged = append(merged, line)
	}
	return merged, ok
}
