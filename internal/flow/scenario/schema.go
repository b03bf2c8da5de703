package scenario

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

// SchemaNames are the files that Schema describes.
var SchemaNames = []string{"scenario", actionMappings, checkMappings}

type schema = map[string]any

// Schema returns a JSON Schema for editors. Like the reader, it lets unknown keys pass.
func Schema(name string) ([]byte, error) {
	var root schema
	switch name {
	case "scenario":
		root = scenarioSchema()
	case actionMappings:
		root = mappingsSchema("step", "steps", schema{"postman": requestSchema("tests"), "restclient": requestSchema("expect")})
	case checkMappings:
		root = mappingsSchema("check", "checks", schema{"postman": codeSchema("code"), "restclient": codeSchema("expect")})
	default:
		return nil, diag.New("there is no schema %q", name).Hint("the schemas are %s", strings.Join(SchemaNames, ", "))
	}
	// Draft 7 is the one that every editor knows.
	root["$schema"], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", "testwright "+name, definitions()
	encoded, err := json.MarshalIndent(root, "", "  ")
	return append(encoded, '\n'), err
}

func typed(types, description string) schema {
	return schema{"type": strings.Fields(types), "description": description}
}

func scalarSchema(description string) schema { return typed("string number boolean null", description) }

func anything(description string) schema { return schema{"description": description} }

func defined(name string) schema { return schema{"$ref": "#/definitions/" + name} }

func listOf(item schema, description string) schema {
	return schema{"type": "array", "items": item, "description": description}
}

func oneOrMany(item schema, description string) schema {
	return schema{"anyOf": []schema{{"type": "array", "items": item}, {"type": "null"}, item}, "description": description}
}

func record(properties schema, required ...string) schema {
	s := schema{"type": "object", "properties": properties}
	if len(required) > 0 {
		s["required"] = required
	}
	return s
}

// suggesting offers the built-in names and allows any other, which a mapping may define.
func suggesting(names []string, description string) schema {
	return schema{"anyOf": []schema{{"enum": slices.Compact(slices.Sorted(slices.Values(names)))}, {"type": "string"}}, "description": description}
}

func scenarioSchema() schema {
	retention := schema{"enum": append(each(retentions, func(word string) any { return word }), true, false)}
	steps := listOf(defined("step"), "What the test does, in order.")
	steps["minItems"] = 1
	return record(schema{
		"format_version": schema{"type": "integer", "maximum": formatVersion},
		"scenario_id":    schema{"type": []string{"string", "number"}, "pattern": `^([^./\\:][^/\\:]*)?$`, "description": "Names the generated file."},
		"title":          scalarSchema("The test's name."),
		"description":    scalarSchema("For the reader of the test."),
		"spec_ref":       scalarSchema("The requirement that it covers."),
		"tags":           typed("object array string", "Labels for --tag, such as module: [loan]."),
		"base_url":       typed("string object", "The address to use when BASE_URL is not set."),
		"systems":        typed("object", "The address of each named system."),
		"preconditions": schema{"properties": schema{
			"role":         scalarSchema("Names the variables that login reads: ADMIN_USERNAME and ADMIN_PASSWORD for admin."),
			"testdata_ref": scalarSchema("A record in which other references are also looked for."),
		}},
		"testdata":            anything("Inline test data, or the file that holds it."),
		"datasets":            typed("object", "The file of each dataset that is not in testdata/."),
		"params":              typed("object", "Named values for ${name}, which an including step may override."),
		"rows":                typed("array string object", "Runs the test once for each row: a list of mappings, or a CSV file."),
		"steps":               steps,
		"assertions":          oneOrMany(defined("check"), "Checked after the last step."),
		"artifacts":           record(schema{"trace": retention, "video": retention, "screenshot": retention}),
		"viewport":            record(schema{"width": schema{"type": "integer"}, "height": schema{"type": "integer"}}, "width", "height"),
		"storage_state":       typed("string", "A file of cookies and storage to start from."),
		"ignore_https_errors": defined("flag"),
		"actions_only":        defined("flag"),
		"auto_open":           defined("flag"),
		"console":             record(schema{"errors": defined("flag"), "warnings": defined("flag"), "allowed": typed("array string", "Regular expressions for lines that may appear.")}),
		"fingerprints":        typed("object", "What a recording saw of each element, for healing."),
	}, "steps")
}

func definitions() schema {
	locator := schema{
		"role": scalarSchema("An ARIA role, such as button."), "name": scalarSchema("With role, the accessible name."),
		"label": scalarSchema("A field's label."), "text": anything("The text on the element."),
		"placeholder": scalarSchema("A field's placeholder."), "testid": scalarSchema("The data-testid."),
		"exact": defined("flag"), "has_text": scalarSchema("Keeps the matches that contain this text."),
		"nth": typed("integer string", "One match, counted from 0; -1 is the last."), "within": anything("The element to search inside."),
		"frame": anything("The iframe that it is in."),
	}
	params := schema{
		"selector": anything("A Playwright selector."), "target": schema{"properties": locator, "description": "An element by role, label or text."},
		"testdata_ref": anything("Test data, as in loanTestData.member."), "value": anything("What to enter or select."),
		"path": anything("A path at the system."), "url": anything("A path, or a whole address."), "method": anything("The HTTP method."),
		"headers": anything("By name."), "body": anything("A mapping is sent as JSON."), "endpoint": anything("Picks a request by its path, which may hold {id}."),
		"expected": anything("The value to expect."), "field": anything("A dotted path in JSON, or a column."), "variable": anything("Where to keep the value."),
		"table": anything("A table."), "condition": anything("Picks rows: a mapping, or what follows WHERE."), "query": anything("SQL."),
	}
	for key, property := range locator {
		params[key] = anything(descriptionOf(property))
	}
	for _, relation := range relations {
		params[relation.names[0]] = anything("In place of expected.")
	}
	return schema{
		"flag":   schema{"type": []string{"boolean", "string"}},
		"time":   schema{"type": []string{"number", "string"}, "minimum": 0, "pattern": `^[0-9]|\$\{|\{\{`, "description": "Milliseconds, or a number with a unit, as in 3s."},
		"params": schema{"properties": params},
		"step": schema{"type": []string{"object", "string"}, "minProperties": 1, "properties": schema{
			"action": suggesting(actionNames, "A built-in action, or one from action-mappings.yaml."), "params": defined("params"),
			"description": scalarSchema("The step's title."), "system": scalarSchema("The named system that it addresses."),
			"include": typed("string object", "Another scenario, by path or id."), "with": typed("object", "Values for the included scenario."),
			"checks":  oneOrMany(defined("check"), "What must hold after this step."),
			"capture": typed("object array", "Values to keep, each used later as ${name}."),
			"timeout": defined("time"), "wait": anything("Milliseconds to wait after the action."),
			"part_of_login": typed("boolean", "Marks the first steps as a login, which runs apart and leaves its session."),
			"dialogs":       anything("How to answer the dialogs that it brings up."), "tab": schema{"type": "integer", "minimum": 0}, "opens": schema{"type": "integer", "minimum": 0},
		}},
		"check": schema{"type": []string{"object", "string"}, "minProperties": 1, "properties": schema{
			"check": suggesting(checkNames, "A built-in check, or one from assertion-mappings.yaml."), "params": defined("params"),
			"type": scalarSchema("ui or api; it has no effect."), "description": scalarSchema("The check's title."), "timeout": defined("time"),
			"when": anything("The number, id or action of the step after which it is checked."), "critical": defined("flag"), "earlier": defined("flag"),
		}},
	}
}

func descriptionOf(property any) string {
	description, _ := property.(schema)["description"].(string)
	return description
}

func codeSchema(key string) schema {
	s := record(schema{key: typed("string number", "{{x}} stands for the parameter x."), "imports": typed("array string", "Page objects, by class.")}, key)
	s["type"] = []string{"object", "string"}
	return s
}

func requestSchema(expectKey string) schema {
	return record(schema{
		"method": typed("string", "The HTTP method."), "url": typed("string", "A path."), "body": anything("A mapping is sent as JSON."),
		expectKey: typed("string number", "What must hold of the response."),
	}, "method", "url")
}

func mappingsSchema(item, itemsKey string, formats schema) schema {
	items := listOf(defined(item), "What the name stands for, in every format.")
	items["minItems"] = 1
	properties := schema{"playwright": codeSchema("code"), itemsKey: items, "params": typed("array object", "Its parameters, or their defaults.")}
	maps.Copy(properties, formats)
	one := record(properties)
	one["anyOf"] = each([]string{"steps", "checks", "assertions", "playwright", "postman", "restclient"}, func(key string) schema { return schema{"required": []string{key}} })
	return schema{
		"type": "object", "propertyNames": schema{"pattern": mappingName.String()},
		"properties":           schema{"format_version": schema{"type": "integer", "maximum": formatVersion}},
		"additionalProperties": schema{"anyOf": []schema{items, one}},
	}
}
