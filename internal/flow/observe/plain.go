package observe

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
)

// encoding/json would lose two things of a flow: the references in a text, which are not UTF-8, and the types
// of its values. So a flow goes to and from plain maps and lists here. The keys are the names of its fields.

// referenceMark sets off a reference. A text that has one is stored as the list of its pieces.
var referenceMark = string(flow.Ref(flow.Env, "")[:1])

// plain leaves out zero fields, and places in files.
func plain(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Pointer:
		return plain(v.Elem())
	case reflect.Interface:
		return plainValue(v.Interface())
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			return strings.Split(v.String(), referenceMark)
		}
	case reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = plain(v.Index(i))
		}
		return items
	case reflect.Struct:
		members := map[string]any{}
		for field, value := range v.Fields() {
			if !value.IsZero() && field.Type != reflect.TypeFor[diag.Pos]() && (value.Kind() != reflect.Slice || value.Len() > 0) {
				members[field.Name] = plain(value)
			}
		}
		return members
	}
	return v.Interface()
}

// valueTypes are those of a flow.Value, by the one key of the object that stands for it.
var valueTypes = map[string]reflect.Type{
	"text": reflect.TypeFor[flow.Text](), "number": reflect.TypeFor[flow.Number](), "boolean": reflect.TypeFor[bool](),
	"list": reflect.TypeFor[[]flow.Value](), "object": reflect.TypeFor[flow.Object](),
}

func plainValue(value flow.Value) any {
	for name, kind := range valueTypes {
		if reflect.TypeOf(value) == kind {
			return map[string]any{name: plain(reflect.ValueOf(value))}
		}
	}
	return nil
}

// fill undoes plain. Numbers must be json.Numbers.
func fill(into reflect.Value, stored any) error {
	members, isObject := stored.(map[string]any)
	items, isList := stored.([]any)
	switch kind := into.Kind(); {
	case kind == reflect.Interface && stored == nil:
		return nil
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return fill(into.Elem(), stored)
	case kind == reflect.Slice && isList:
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			if err := fill(into.Index(i), item); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.String && isList:
		var pieces []string
		err := fill(reflect.ValueOf(&pieces).Elem(), stored)
		into.SetString(strings.Join(pieces, referenceMark))
		return err
	case isObject && (kind == reflect.Struct || kind == reflect.Interface):
		return fillMembers(into, members)
	}
	text, _ := json.Marshal(stored) // it came from JSON
	return json.Unmarshal(text, into.Addr().Interface())
}

func fillMembers(into reflect.Value, members map[string]any) error {
	for name, member := range members {
		var place reflect.Value
		if into.Kind() == reflect.Struct {
			place = into.FieldByName(name)
		} else if kind := valueTypes[name]; kind != nil {
			place = reflect.New(kind).Elem()
		}
		if !place.CanSet() {
			return fmt.Errorf("it has the unknown key %q", name)
		}
		if err := fill(place, member); err != nil {
			return err
		}
		if into.Kind() == reflect.Interface {
			into.Set(place)
		}
	}
	return nil
}
