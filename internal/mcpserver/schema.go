package mcpserver

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/testwright/testwright/internal/diag"
)

// An envelope holds the fields that any tool's answer may have, besides or in place of its own.
type envelope struct {
	Success  bool     `json:"success"`
	Error    string   `json:"error,omitempty" jsonschema:"When success is false: the place and the cause."`
	Hint     string   `json:"hint,omitempty" jsonschema:"What to try next."`
	Warnings []string `json:"warnings"`
	Status   string   `json:"status,omitempty" jsonschema:"running or cancelled for a job; otherwise what became of the file."`
	JobID    string   `json:"job_id,omitempty" jsonschema:"Pass this to get_job for the result, or for its further pages."`
	Progress string   `json:"progress,omitempty"`
	Page     int      `json:"page,omitempty"`
	Pages    int      `json:"pages,omitempty"`
	// Continued is how a client tells a field that was cut from one that is whole.
	Continued []string `json:"continued,omitempty" jsonschema:"The fields of which later pages hold more."`
	Note      string   `json:"note,omitempty"`
}

// inputSchema describes In, whose pointers tell an absent argument from a zero. Besides the
// description in a field's jsonschema tag, it takes the enum and minimum tags.
func inputSchema[In any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return nil, err
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some models' tool APIs refuse an object without
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[In]()) {
		if field.Anonymous {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		// Some models' tool APIs refuse a list of types. A null is still taken, as absent.
		if len(property.Types) > 0 {
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
		for _, value := range strings.Fields(field.Tag.Get("enum")) {
			property.Enum = append(property.Enum, value)
		}
		if minimum, err := strconv.ParseFloat(field.Tag.Get("minimum"), 64); err == nil {
			property.Minimum = &minimum
		}
	}
	return schema, nil
}

// outputSchema describes Out. Only success is required, because clients check a failure, a
// running job and a page against the same schema.
func outputSchema[Out any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[Out](nil)
	if err != nil {
		return nil, err
	}
	shared, err := jsonschema.For[envelope](nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(schema.Properties, shared.Properties)
	schema.Required, schema.AdditionalProperties = []string{"success"}, nil
	return schema, nil
}

// decodeArguments checks names, types and minimums. Whether a value is among its enum is left to
// package app, so that the command line and MCP refuse it in the same words.
func decodeArguments[In any](raw json.RawMessage, schema *jsonschema.Schema) (In, error) {
	var arguments In
	var given map[string]json.RawMessage
	if len(raw) == 0 {
		raw = json.RawMessage("{}")
	}
	if json.Unmarshal(raw, &given) != nil {
		return arguments, diag.New("the arguments must be a JSON object").Hint("name each argument")
	}
	known := slices.Sorted(maps.Keys(schema.Properties))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		if property == nil {
			return arguments, diag.New("unknown argument %.80q", name).
				Hint("the nearest known argument is %q", diag.Nearest(name, known))
		}
		var number *float64
		if property.Minimum != nil && json.Unmarshal(given[name], &number) == nil && number != nil && *number < *property.Minimum {
			return arguments, diag.New("%s must be at least %v, not %v", name, *property.Minimum, *number).
				Hint("leave it out to get the default")
		}
	}
	err := json.Unmarshal(raw, &arguments)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path to the field may begin with the names of embedded structs.
		for name := range strings.SplitSeq(wrong.Field, ".") {
			if property := schema.Properties[name]; property != nil {
				return arguments, diag.New("%s must be of type %s, not %.60s", name, property.Type, given[name]).
					Hint("%s", property.Description)
			}
		}
	}
	return arguments, err
}
