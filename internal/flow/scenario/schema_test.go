package scenario

import (
	"encoding/json"
	"os"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/testkit"
)

var resolvedSchemas = sync.OnceValues(func() (map[string]*jsonschema.Resolved, error) {
	resolved := map[string]*jsonschema.Resolved{}
	for _, name := range SchemaNames {
		var parsed jsonschema.Schema
		text, err := Schema(name)
		if err == nil {
			err = json.Unmarshal(text, &parsed)
		}
		if err == nil {
			resolved[name], err = parsed.Resolve(nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return resolved, nil
})

func meetsSchema(name, text string) error {
	schemas, err := resolvedSchemas()
	if err != nil {
		return err
	}
	root, problems := tree.ParseYAML(&tree.File{Text: text})
	if len(problems) > 0 {
		return problems
	}
	var instance any
	encoded, _ := json.Marshal(plainValue(root))
	if err := json.Unmarshal(encoded, &instance); err != nil {
		return err
	}
	return schemas[name].Validate(instance)
}

func TestTheExampleMappingsMeetTheirSchemas(t *testing.T) {
	for _, name := range []string{actionMappings, checkMappings} {
		text, err := os.ReadFile(testkit.Path("examples/scenarios/" + name + ".yaml"))
		testkit.Must(t, err)
		testkit.Must(t, meetsSchema(name, string(text)))
	}
}

func TestTheSchemaRefusesWhatTheReaderDoes(t *testing.T) {
	for _, text := range []string{
		"title: a", "steps: []", "steps: [5]", "steps: [{action: [a]}]", "steps: [{action: back, timeout: soon}]",
		"steps: [back]\nscenario_id: ../a", "steps: [back]\nartifacts: {trace: maybe}", "steps: [back]\nassertions: [{url: /a, timeout: -1}]",
	} {
		if meetsSchema("scenario", text) == nil || read(t, text, nil).err == nil {
			t.Errorf("the schema or the reader accepts %s", text)
		}
	}
}
