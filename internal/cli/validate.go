package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

func (s *session) validateCommand() *cobra.Command {
	var schema string
	cmd := &cobra.Command{
		Use:   "validate PATH... | --schema NAME",
		Short: "Check scenarios, suites, .ox.test files and the configuration",
		Long: `Check scenarios, mapping files, suites, .ox.test files and testwright.yaml, by file, folder or
scenario id. It reports every error with its place, and writes and runs nothing.

Exit status: 0 if all are valid, warnings or not; 2 if any is invalid.`,
		Example: `  testwright validate scenarios/
  testwright validate --schema scenario > scenario.schema.json
  testwright validate --schema config > testwright.schema.json`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			switch printsSchema := cmd.Flags().Changed("schema"); {
			case printsSchema && len(sources) > 0:
				return diag.New("both a path and --schema were given").Hint("use one or the other")
			case printsSchema:
				text, err := app.ValidateSchema(schema, flagMeanings(cmd.Root()))
				s.stdout.write(string(text))
				return err
			case len(sources) == 0:
				return diag.New("nothing to validate was given").Hint("name a file or a folder, as in `testwright validate scenarios/`")
			}
			return s.runValidate(cmd, sources)
		},
	}
	cmd.Flags().StringVar(&schema, "schema", "", "print the JSON Schema `NAME`, for editors: "+strings.Join(app.ValidateSchemas(), ", "))
	completeWith(cmd, "schema", app.ValidateSchemas()...)
	return cmd
}

// flagMeanings explains an option as its flag's help does.
func flagMeanings(root *cobra.Command) config.Explain {
	return func(section, option string) string {
		for _, command := range root.Commands() {
			flag := command.Flag(strings.ReplaceAll(option, "_", "-"))
			if flag != nil && (section == "" || section == command.Name()) {
				_, meaning := pflag.UnquoteUsage(flag)
				return meaning
			}
		}
		return ""
	}
}

func (s *session) runValidate(cmd *cobra.Command, sources []string) error {
	env, _, err := s.project()
	if err != nil {
		return err
	}
	result, err := app.Validate(cmd.Context(), env, sources)
	if err != nil {
		return err
	}
	if !result.Success {
		s.exit = exitBadInput
	}
	return s.finish(result, result.Warnings, false, func() {
		if !result.Success {
			s.stderr.line("%s", prose(result.Error, ""))
		}
		for _, file := range result.Files {
			s.reportValidated(file)
		}
	})
}

func (s *session) reportValidated(file app.ValidatedFile) {
	out := s.stdout
	switch {
	case len(file.Errors) > 0:
		out.line("%s %s: %s", out.paint(red, "invalid"), file.Path, count(len(file.Errors), "error"))
	case file.Steps == 0:
		out.line("%s   %s", out.paint(green, "valid"), file.Path)
	case len(file.Unmapped) > 0:
		out.line("%s   %s: %s, %s; unmapped: %s", out.paint(yellow, "valid"), file.Path, count(file.Steps, "step"), count(file.Checks, "check"), strings.Join(file.Unmapped, ", "))
	default:
		out.line("%s   %s: %s, %s", out.paint(green, "valid"), file.Path, count(file.Steps, "step"), count(file.Checks, "check"))
	}
}
