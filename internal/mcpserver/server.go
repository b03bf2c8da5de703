// Package mcpserver serves testwright's commands as MCP tools: arguments in, JSON out. A tool is one
// file that calls addTool, and one line in Serve. Jobs, progress, paging and failures come with it.
package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

// defaultPatience leaves room under the 45 s that we promise; clients give up at 60 s.
const defaultPatience = 40 * time.Second

// Options is what a server is given.
type Options struct {
	Version string
	// Root is the project root, absolute. Paths are relative to it, and must stay under it.
	Root string
	// Offline, unless nil, overrides the configuration.
	Offline *bool
	// Getenv reads the environment's share of the configuration.
	Getenv func(string) string
	// Notice, unless nil, takes lines for the person who runs the server, from any goroutine.
	Notice func(line string)
	// Unit does the work of generate_unit_tests.
	Unit func(context.Context, app.Env, app.UnitRequest) (*app.UnitResult, error)
	// Patience is how long a call waits for its result before it answers with a job. Zero means 40 s.
	Patience time.Duration
}

type server struct {
	Options
	mcp  *mcp.Server
	jobs *jobs
	// atExit holds what tools must do when the server ends, such as saving a recording.
	atExit []func()
}

// Serve speaks MCP, one JSON message to a line, until in ends or ctx is cancelled. It returns once
// every job has cleaned up.
func Serve(ctx context.Context, options Options, in io.Reader, out io.Writer) error {
	options.Patience = cmp.Or(options.Patience, defaultPatience)
	s := &server{Options: options, jobs: newJobs(ctx)}
	defer func() {
		s.jobs.stop()
		for _, finish := range s.atExit {
			finish()
		}
	}()
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "testwright", Version: options.Version}, &mcp.ServerOptions{
		Instructions: "testwright writes tests by running the code, so their expected values are observed. " +
			"Paths are relative to the project root, " + options.Root + ". " +
			"When a result has a job_id, call get_job for the rest.",
		// Left nil, this would advertise logging, which the protocol has deprecated.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	err := errors.Join(
		s.addGenerateUnitTests(), s.addRecordingTools(), s.addGeneratingTools(), s.addTimelineTools(),
		s.addPlayTest(), s.addGetJob(),
	)
	if err != nil {
		return err
	}
	return s.mcp.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: keepOpen{out}})
}

type keepOpen struct{ io.Writer }

func (keepOpen) Close() error { return nil }

// addTool offers work as a tool, with schemas made from In and Out. Each call runs as a job.
// The configuration is read for each call, so that an edit needs no restart.
func addTool[In, Out any](s *server, tool *mcp.Tool, work func(context.Context, app.Env, *config.Config, In) (*Out, error)) error {
	input, err := inputSchema[In]()
	if err != nil {
		return err
	}
	output, err := outputSchema[Out]()
	if err != nil {
		return err
	}
	tool.InputSchema, tool.OutputSchema = input, output
	// The SDK's typed handlers answer bad arguments in plain text, and ours must be JSON like any failure.
	s.mcp.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arguments, err := decodeArguments[In](request.Params.Arguments, input)
		if err != nil {
			return failure(err), nil
		}
		settings, err := config.Load(s.Root, s.Getenv)
		if err != nil {
			return failure(err), nil
		}
		job := s.jobs.start(func(ctx context.Context, progress func(done, total int, what string)) (any, error) {
			env := app.Env{Root: s.Root, Dir: s.Root, Contained: true, Store: settings.Store, Progress: progress, Notice: s.Notice}
			return work(ctx, env, settings, arguments)
		})
		if err := job.await(ctx, request, s.Patience); err != nil {
			// The client never learnt the job's id, so nobody else could stop it.
			job.cancel()
			return nil, err
		}
		return job.answer(1), nil
	})
	return nil
}

// offline gives a flag on the server's command line the last word.
func (s *server) offline(configured config.Shared) bool {
	return orConfigured(s.Offline, configured.Offline)
}

func orConfigured[T any](given *T, configured T) T {
	if given != nil {
		return *given
	}
	return configured
}

func failure(err error) *mcp.CallToolResult {
	return toolResult(mustEncode(diag.FailureOf(err)), true)
}

// toolResult carries the JSON as text too, for clients from before structured content.
func toolResult(object json.RawMessage, failed bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(object)}},
		StructuredContent: object,
		IsError:           failed,
	}
}

// encode leaves < and > as they are, since a model reads the text and the code is full of them.
func encode(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// mustEncode is for values made only of strings, integers and JSON, which always encode.
func mustEncode(value any) json.RawMessage {
	encoded, err := encode(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
