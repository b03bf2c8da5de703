package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
)

func (s *session) showCommand() *cobra.Command {
	var request app.ShowRequest
	cmd := &cobra.Command{
		Use:   "show [ID]",
		Short: "List the recent runs and recordings, or show one",
		Long: `List the recent runs and recordings, or show one run's tests, or one timeline.

ID is a run's id, a trace id, the start of either, or a recording's name. A recording ends with the list of
its parts, of which e2e can take one.`,
		Example: `  testwright show
  testwright show checkout
  testwright show checkout --part 2
  testwright show 4bf92f35 --include network,backend-logs`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if len(ids) > 1 {
				return diag.New("show takes one id, but was given %d", len(ids)).Hint("quote a name that has spaces")
			}
			request.ID = strings.Join(ids, "")
			return s.runShow(cmd, request)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&request.Include, "include", nil, "show only events of these `KINDS`: "+strings.Join(app.EventGroups, ", "))
	flags.IntVar(&request.Part, "part", 0, "show only part `N` of a recording")
	flags.IntVar(&request.LastNActions, "last-n-actions", 0, "show only the last `N` actions, and what followed them")
	flags.StringVar(&request.URLFilter, "url-filter", "", "show only what happened at addresses that contain `PATTERN`; * is any text")
	flags.IntVar(&request.Limit, "limit", 0, "list `N` runs, or in text N tests of a run (default 20)")
	completeWith(cmd, "include", app.EventGroups...)
	return cmd
}

// succeeded begins the JSON of each of show's answers.
type succeeded struct {
	Success  bool     `json:"success"`
	Warnings []string `json:"warnings"`
}

func (s *session) runShow(cmd *cobra.Command, request app.ShowRequest) error {
	flags := cmd.Flags()
	if err := cmp.Or(mustBePositive(flags, "limit", request.Limit), mustBePositive(flags, "part", request.Part),
		mustBePositive(flags, "last-n-actions", request.LastNActions)); err != nil {
		return err
	}
	env, _, err := s.project()
	if err != nil {
		return err
	}
	result, err := app.Show(env, request)
	if err != nil {
		return err
	}
	head := succeeded{true, result.Warnings}
	switch {
	case result.Timeline != nil:
		return s.finish(struct {
			succeeded
			Parts []app.Part `json:"parts,omitzero"`
			*timeline.Timeline
		}{head, result.Parts, result.Timeline}, result.Warnings, false, func() {
			printTimeline(s.stdout, result.Timeline)
			printParts(s.stdout, result.Parts, result.Timeline.RunID)
		})
	case result.Run != nil:
		return s.finish(struct {
			succeeded
			*app.ShownRun
		}{head, result.Run}, result.Warnings, false, func() { printRun(s.stdout, result.Run, cmp.Or(request.Limit, app.DefaultShowLimit)) })
	}
	return s.finish(struct {
		succeeded
		Runs []app.ListedRun `json:"runs"`
	}{head, result.Runs}, result.Warnings, false, func() { printRuns(s.stdout, result.Runs) })
}
