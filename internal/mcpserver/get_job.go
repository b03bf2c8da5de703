package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/diag"
)

type jobArguments struct {
	JobID  string `json:"job_id" jsonschema:"The job_id from another tool's answer."`
	Page   int    `json:"page,omitempty" minimum:"1" jsonschema:"Which page of a long result to return. Default: 1."`
	Cancel bool   `json:"cancel,omitempty" jsonschema:"Stop the job if it is still running."`
}

func (s *server) addGetJob() error {
	input, err := inputSchema[jobArguments]()
	if err != nil {
		return err
	}
	output, err := outputSchema[envelope]()
	if err != nil {
		return err
	}
	s.mcp.AddTool(&mcp.Tool{
		Name:  "get_job",
		Title: "Get a job's result",
		Description: "Get the result of a call that answered with a job_id, in the shape of the tool that started it. " +
			"It waits up to 40 seconds; if status is still \"running\", call it again. " +
			"It also returns the further pages of a long result, and cancels a job.",
		InputSchema:  input,
		OutputSchema: output,
		Annotations:  &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
	}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arguments, err := decodeArguments[jobArguments](request.Params.Arguments, input)
		if err != nil {
			return failure(err), nil
		}
		return s.getJob(ctx, request, arguments)
	})
	return nil
}

func (s *server) getJob(ctx context.Context, request *mcp.CallToolRequest, arguments jobArguments) (*mcp.CallToolResult, error) {
	if arguments.JobID == "" {
		return failure(diag.New("'job_id' must be provided").Hint("take it from the answer of the tool that started the job")), nil
	}
	job := s.jobs.find(arguments.JobID)
	if job == nil {
		return failure(diag.New("there is no job %.40q", arguments.JobID).
			Hint("jobs end with the server, and it keeps the last %d; call the tool again", maxKept)), nil
	}
	if arguments.Cancel {
		job.cancel()
	}
	// Giving up on this request leaves the job running: its id is known, and can be asked for again.
	if err := job.await(ctx, request, s.Patience); err != nil {
		return nil, err
	}
	return job.answer(max(arguments.Page, 1)), nil
}
