package verify

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/testwright/testwright/internal/flow"
)

const everyItem = "[]"

// nullableKeys finds the keys that were null in one body and had a value in the other. It reports false if
// anything else is wrong: a key that is missing, of another type, or null each time is a fault.
func nullableKeys(shape flow.Shape, first, second string) (paths [][]string, ok bool) {
	var a, b any
	if json.Unmarshal([]byte(first), &a) != nil || json.Unmarshal([]byte(second), &b) != nil {
		return nil, false
	}
	inFirst, inSecond := faults(shape, a, nil), faults(shape, b, nil)
	for _, f := range slices.Concat(inFirst, inSecond) {
		same := func(other fault) bool { return slices.Equal(other.path, f.path) }
		if !f.isAboutNull || len(f.path) == 0 || slices.ContainsFunc(inFirst, same) && slices.ContainsFunc(inSecond, same) {
			return nil, false
		}
		paths = append(paths, f.path)
	}
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal), len(paths) > 0
}

type fault struct {
	path        []string
	isAboutNull bool
}

func faults(shape flow.Shape, value any, path []string) (found []fault) {
	if seen := typeOf(value); shape.Type != flow.AnyType && shape.Type != seen {
		return []fault{{path, seen == flow.Null || shape.Type == flow.Null}}
	}
	members, _ := value.(map[string]any)
	if items, isList := value.([]any); isList {
		members = map[string]any{}
		for i, item := range items {
			if members[strconv.Itoa(i)] = item; shape.Item != nil {
				found = append(found, faults(*shape.Item, item, append(slices.Clip(path), everyItem))...)
			}
		}
	}
	for _, key := range shape.Keys {
		at := append(slices.Clip(path), key.Name)
		if member, isThere := members[key.Name]; isThere {
			found = append(found, faults(key.Shape, member, at)...)
		} else {
			found = append(found, fault{path: at})
		}
	}
	return found
}

func typeOf(value any) flow.JSONType {
	switch value.(type) {
	case bool:
		return flow.Boolean
	case float64:
		return flow.Numeric
	case string:
		return flow.String
	case []any:
		return flow.Array
	case map[string]any:
		return flow.Record
	}
	return flow.Null
}

func withAnyType(shape flow.Shape, path []string) flow.Shape {
	if len(path) == 0 {
		return flow.Shape{Type: flow.AnyType}
	}
	if shape.Item != nil && path[0] == everyItem {
		shape.Item = new(withAnyType(*shape.Item, path[1:]))
	}
	shape.Keys = slices.Clone(shape.Keys)
	for i, key := range shape.Keys {
		if key.Name == path[0] {
			shape.Keys[i].Shape = withAnyType(key.Shape, path[1:])
		}
	}
	return shape
}
