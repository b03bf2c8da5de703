package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
)

type object = map[string]any

type engine = func(context.Context, app.Env, app.UnitRequest) (*app.UnitResult, error)

// A client talks to a server over pipes, and holds every answer to the tool's output schema.
type client struct {
	t        *testing.T
	root     string
	session  *mcp.ClientSession
	schemas  map[string]*jsonschema.Resolved
	progress chan *mcp.ProgressNotificationParams
	// hangUp closes the server's input, and returns when Serve has.
	hangUp func() error
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, patience time.Duration, unit engine) *client {
	t.Helper()
	c := &client{t: t, root: t.TempDir(), schemas: map[string]*jsonschema.Resolved{}, progress: make(chan *mcp.ProgressNotificationParams, 100)}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		options := Options{Root: c.root, Getenv: func(string) string { return "" }, Unit: unit, Patience: patience}
		ended <- Serve(context.Background(), options, serverIn, serverOut)
		_ = serverOut.Close()
	}()
	c.hangUp = sync.OnceValue(func() error { _ = clientOut.Close(); return <-ended })
	t.Cleanup(func() { expect(t, c.hangUp(), nil) })
	c.session = must(mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			c.progress <- request.Params
		},
	}).Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil))
	for _, tool := range must(c.session.ListTools(t.Context(), nil)).Tools {
		var schema jsonschema.Schema
		expect(t, json.Unmarshal(must(json.Marshal(tool.OutputSchema)), &schema), nil)
		c.schemas[tool.Name] = must(schema.Resolve(nil))
	}
	return c
}

func (c *client) call(tool string, arguments any) object {
	c.t.Helper()
	result := must(c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments}))
	answer := result.StructuredContent.(object)
	expect(c.t, c.schemas[tool].Validate(answer), nil)
	expect(c.t, answer["success"], any(!result.IsError))
	text := result.Content[0].(*mcp.TextContent).Text
	var fromText object
	expect(c.t, json.Unmarshal([]byte(text), &fromText), nil)
	expect(c.t, fromText, answer)
	if len(text) > pageSize {
		c.t.Errorf("an answer of %d bytes", len(text))
	}
	return answer
}

func (c *client) generate(arguments object) object {
	c.t.Helper()
	return c.call("generate_unit_tests", arguments)
}

// collect asks for a job's result until there is one.
func (c *client) collect(arguments object) object {
	c.t.Helper()
	for {
		if answer := c.call("get_job", arguments); answer["status"] != "running" {
			return answer
		}
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got:\n%.2000s\nwant:\n%.2000s", fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// has checks some of an answer's fields. A nil stands for null or absent.
func has(t *testing.T, answer, want object) {
	t.Helper()
	for name, value := range want {
		expect(t, name+": "+string(mustEncode(answer[name])), name+": "+string(mustEncode(value)))
	}
}

func failsWith(t *testing.T, answer object, want string) {
	t.Helper()
	if got := fmt.Sprint(answer["error"], " | ", answer["hint"]); answer["success"] != false || !strings.Contains(got, want) {
		t.Errorf("got %v, want a failure with %q", answer, want)
	}
}

func function(name string, tests int) app.FunctionResult {
	code := "# " + name + "\n"
	result := app.FunctionResult{Success: true, FunctionName: name, TestCount: tests, TotalTestCases: tests, TestCode: code, PytestCode: &code}
	for i := range tests {
		result.TestCases = append(result.TestCases, app.TestCase{PathID: i, FunctionName: name, Inputs: object{"x": i}, PathConditions: []string{"x < 1"}})
	}
	return result
}

func resultOf(functions ...app.FunctionResult) *app.UnitResult {
	return &app.UnitResult{Success: true, Files: []app.UnitFile{{
		Source: "a.py", Path: "tests/test_a.py", Status: app.StatusPrinted, Framework: "pytest", Verified: true,
		Branches: app.Branches{Covered: 1, Total: 2}, Functions: functions, Code: "# the whole file\n",
	}}}
}

func returning(result *app.UnitResult, err error) engine {
	return func(context.Context, app.Env, app.UnitRequest) (*app.UnitResult, error) { return result, err }
}

func TestOnlyToolsAreAdvertised(t *testing.T) {
	c := connect(t, 0, nil)
	expect(t, string(mustEncode(c.session.InitializeResult().Capabilities)), `{"tools":{}}`)
}
