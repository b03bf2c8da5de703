package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
)

func (s *session) doctorCommand() *cobra.Command {
	var typed config.Shared
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what testwright finds on this machine, and how to get what is missing",
		Long: `Look for everything that testwright needs, as the other commands would in this project, and say how
far your code is confined. It installs nothing.

Exit status: 0 if all is there or will be installed when needed; 1 if something is missing or broken.`,
		Example: `  testwright doctor
  testwright doctor --offline --json`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.runDoctor(cmd, typed) },
	}
	cmd.Flags().StringVar(&typed.Python, "python", "", "check the interpreter `EXE`")
	cmd.Flags().StringVar(&typed.Browser, "browser", "", "check the browser `EXE`")
	return cmd
}

func (s *session) runDoctor(cmd *cobra.Command, typed config.Shared) error {
	env, err := s.env()
	if err != nil {
		return err
	}
	override := func(configured *config.Shared) {
		typed.Offline = s.offline
		fallBack(cmd.Flags(), "offline", &typed.Offline, configured.Offline)
		fallBack(cmd.Flags(), "python", &typed.Python, configured.Python)
		fallBack(cmd.Flags(), "browser", &typed.Browser, configured.Browser)
		configured.Offline, configured.Python, configured.Browser = typed.Offline, typed.Python, typed.Browser
	}
	result, err := app.Doctor(cmd.Context(), env, app.DoctorRequest{Version: version(), Getenv: s.getenv, Override: override})
	if err != nil {
		return err
	}
	return s.finish(result, result.Warnings, result.Status != app.CheckOK, func() {
		s.stdout.line("testwright %s on %s, in %s\n", result.Version, result.Platform, result.Root)
		for _, check := range result.Checks {
			s.reportCheck(check)
		}
		s.stdout.line("\nconfinement: %s", result.Confinement)
	})
}

func (s *session) reportCheck(check app.DoctorCheck) {
	const columns = "%-9s  %-15s  "
	out, indent := s.stdout, fmt.Sprintf(columns, "", "")
	colour := map[string]style{app.CheckOK: green, app.CheckOnDemand: yellow, app.CheckMissing: red, app.CheckBroken: red}[check.Status]
	head := out.paint(colour, fmt.Sprintf(columns, strings.ReplaceAll(check.Status, "_", " "), check.Name))
	if !check.NeedsMending() {
		facts := slices.DeleteFunc([]string{check.Version, check.Path, check.Detail}, func(fact string) bool { return fact == "" })
		out.line("%s%s", head, strings.Join(facts, ", "))
		return
	}
	out.line("%s%s", head, prose(check.Detail, indent))
	out.line("%sneeded for: %s", indent, check.NeededFor)
	if check.Fix != "" {
		out.line("%srun: %s", indent, out.paint(bold, check.Fix))
	} else if check.Hint != "" {
		out.line("%shint: %s", indent, prose(check.Hint, indent))
	}
}
