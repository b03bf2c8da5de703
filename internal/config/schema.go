package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Explain gives the meaning of an option, or "". The top level is the section "".
type Explain func(section, option string) string

type object = map[string]any

// Schema returns the JSON Schema of testwright.yaml. It is made from the same structs that the file is
// read into, and leaves out only odd spellings, such as a number in quotes.
func Schema(explain Explain) ([]byte, error) {
	sections := sectionsOf(new(Config))
	top := sections[0].schema(explain)
	top["$schema"], top["title"] = "http://json-schema.org/draft-07/schema#", FileName
	for _, s := range sections[1:] {
		top["properties"].(object)[s.name] = s.schema(explain)
	}
	text, err := json.MarshalIndent(top, "", "  ")
	return append(text, '\n'), err
}

func (s section) schema(explain Explain) object {
	properties := object{}
	for _, o := range s.options {
		description := fmt.Sprintf("Takes %s. Its variable is %s.", o.wants(), s.variable(o))
		if meaning := explain(s.name, o.name); meaning != "" {
			description = strings.ToUpper(meaning[:1]) + meaning[1:] + ".\n" + description
		}
		schema := o.schema()
		schema["description"], properties[o.name] = description, schema
	}
	return object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
}

// schema always allows null, since a key without a value counts as not set.
func (o option) schema() object {
	switch o.fields[0].Interface().(type) {
	case bool:
		return object{"enum": []any{true, false, "yes", "no", "on", "off", 1, 0, nil}}
	case time.Duration:
		schema := object{"type": []string{"string", "null"}, "pattern": `^((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+$`}
		if o.kind == "positive" {
			schema["allOf"] = []object{{"pattern": "[1-9]"}}
		}
		return schema
	case int, int64:
		schema := object{"type": []string{"integer", "null"}}
		if o.kind == "positive" {
			schema["minimum"] = 1
		}
		return schema
	}
	text := object{"type": []string{"string", "number"}}
	if len(o.oneOf) > 0 {
		text = object{"enum": o.oneOf}
	}
	forms := []object{text, {"type": "null"}}
	if o.isList() {
		forms = append(forms, object{"type": "array", "items": text})
	}
	return object{"anyOf": forms}
}
