package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// Every option meets every kind of value, so an option of a new type cannot slip past the schema.
func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	text, err := Schema(func(string, string) string { return "" })
	var parsed jsonschema.Schema
	if err == nil {
		err = json.Unmarshal(text, &parsed)
	}
	schema, unresolved := parsed.Resolve(nil)
	if err != nil || unresolved != nil {
		t.Fatal(err, unresolved)
	}
	root := t.TempDir()
	agree := func(document string) (isRead bool) {
		var instance any
		if err := json.Unmarshal([]byte(document), &instance); err != nil {
			t.Fatal(err)
		}
		_, refused := load(t, root, document, nil)
		// The reader also takes true for the text "true", which no editor should offer.
		if invalid := schema.Validate(instance); (refused == nil) != (invalid == nil) && (refused != nil || !strings.Contains(document, "true")) {
			t.Errorf("%s\nthe reader: %v\nthe schema: %v", document, refused, invalid)
		}
		return refused == nil && schema.Validate(instance) == nil
	}
	values := []string{`true`, `"off"`, `0`, `7`, `-7`, `1.5`, `"1m30s"`, `"0s"`, `"words"`, `["words"]`, `[["words"]]`, `{"a": 1}`}
	for _, s := range sectionsOf(new(Config)) {
		set := func(key, value string) bool {
			document := fmt.Sprintf(`{%q: %s}`, key, value)
			if s.name != "" {
				document = fmt.Sprintf(`{%q: %s}`, s.name, document)
			}
			return agree(document)
		}
		for _, key := range append(slices.Clone(s.once), "unheard_of") {
			set(key, "1")
		}
		for _, o := range s.options {
			tried, accepted := slices.Clone(values), false
			for _, word := range o.oneOf {
				tried = append(tried, `"`+word+`"`, `["`+word+`"]`)
			}
			for _, value := range tried {
				accepted = set(o.name, value) || accepted
			}
			if !accepted || !set(o.name, "null") {
				t.Errorf("%s cannot be set, or cannot be left empty", s.variable(o))
			}
		}
	}
}
