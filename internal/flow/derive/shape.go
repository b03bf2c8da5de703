package derive

import (
	"slices"

	"github.com/testwright/testwright/internal/flow"
)

// mostKeys keeps the check of a very wide object readable.
const mostKeys = 30

// envelopeKeys name a wrapper around the real answer, which does not count towards the depth.
var envelopeKeys = []string{"data", "result", "results", "item", "items", "payload", "records", "rows", "edges", "node", "nodes", "attributes"}

// shapeOf returns what all the samples have in common, down to depth levels of objects. What was null,
// missing or of another type in one sample is not demanded of any.
func shapeOf(samples []flow.Value, depth int) flow.Shape {
	shape := flow.Shape{Type: typeOf(samples[0])}
	// A value that was always null says nothing of its type when it is set.
	if shape.Type == flow.Null || slices.ContainsFunc(samples, func(v flow.Value) bool { return typeOf(v) != shape.Type }) {
		return flow.Shape{Type: flow.AnyType}
	}
	if depth == 0 {
		return shape
	}
	switch shape.Type {
	case flow.Array:
		var items []flow.Value
		for _, sample := range samples {
			items = append(items, sample.([]flow.Value)...)
		}
		if len(items) > 0 {
			if item := shapeOf(items, depth); item.Type != flow.AnyType {
				shape.Item = &item
			}
		}
	case flow.Record:
		shape.Keys = commonKeys(samples, depth)
	}
	return shape
}

func commonKeys(objects []flow.Value, depth int) []flow.ShapeKey {
	first := objects[0].(flow.Object)
	if isDictionary(first) {
		return nil
	}
	var keys []flow.ShapeKey
	for i, field := range first {
		if len(keys) == mostKeys {
			break
		}
		values := valuesOf(objects, field.Name, i)
		if values == nil || isOpaque(field.Name) || slices.ContainsFunc(keys, func(k flow.ShapeKey) bool { return k.Name == field.Name }) {
			continue
		}
		below := depth - 1
		if wraps(first, field) {
			below = depth
		}
		keys = append(keys, flow.ShapeKey{Name: field.Name, Shape: shapeOf(values, below)})
	}
	return keys
}

// valuesOf returns nil if an object lacks the key. Most have it at the same place.
func valuesOf(objects []flow.Value, key string, place int) []flow.Value {
	values := make([]flow.Value, len(objects))
	for i, sample := range objects {
		object, at := sample.(flow.Object), place
		if at >= len(object) || object[at].Name != key {
			if at = slices.IndexFunc(object, func(f flow.Field) bool { return f.Name == key }); at < 0 {
				return nil
			}
		}
		values[i] = object[at].Value
	}
	return values
}

// wraps reports whether a field holds the real answer, and the rest of its object only describes it:
// {"cards": [...], "total": 2}. An object with an id of its own is a thing, and no wrapper.
func wraps(object flow.Object, field flow.Field) bool {
	if slices.Contains(envelopeKeys, field.Name) {
		return true
	}
	containers := 0
	for _, other := range object {
		if kind := typeOf(other.Value); kind == flow.Array || kind == flow.Record {
			containers++
		} else if other.Name == "id" {
			return false
		}
	}
	return containers == 1 && len(object) <= 4
}

// isDictionary recognises an object whose keys are ids or dates.
func isDictionary(object flow.Object) bool {
	opaque := 0
	for _, field := range object {
		opaque += btoi(isOpaque(field.Name) || field.Name == scalar(member(field.Value, "id")))
	}
	return 2*opaque > len(object)
}

func typeOf(value flow.Value) flow.JSONType {
	switch value.(type) {
	case bool:
		return flow.Boolean
	case flow.Number:
		return flow.Numeric
	case flow.Text:
		return flow.String
	case []flow.Value:
		return flow.Array
	case flow.Object:
		return flow.Record
	}
	return flow.Null
}
