package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/testwright/testwright/internal/diag"
)

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	problem := diag.New("unknown command %q", args[0])
	if strings.ContainsAny(args[0], `./\`) {
		return problem.Hint("to write unit tests for it, run `testwright unit %s`", args[0])
	}
	var known []string
	for _, command := range root.Commands() {
		if command.IsAvailableCommand() {
			known = append(known, command.Name())
		}
	}
	return problem.Hint("the nearest command is %q; see `testwright --help`", diag.Nearest(args[0], known))
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return diag.New("%s takes no arguments, but was given %q", cmd.Name(), args[0]).Hint("%s", seeHelp(cmd))
	}
	return nil
}

func seeHelp(cmd *cobra.Command) string {
	return "see `" + cmd.CommandPath() + " --help`"
}

// flagError rewords pflag's errors, which quote the Go function that failed to parse the value.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		// The flag may be right and the command mistyped.
		if !cmd.HasParent() && cmd.Flags().NArg() > 0 {
			return unknownCommand(cmd, cmd.Flags().Args())
		}
		name := unknown.GetSpecifiedShortnames()
		if name == "" {
			name = unknown.GetSpecifiedName()
		}
		return diag.New("%w", err).Hint("the nearest flag is --%s; %s", nearestFlag(cmd, name), seeHelp(cmd))
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		wants := map[string]string{
			"bool":     "true or false",
			"int":      "a whole number",
			"int64":    "a whole number",
			"duration": "a duration with its unit, such as 90s or 5m",
		}
		if want, ok := wants[invalid.GetFlag().Value.Type()]; ok {
			return diag.New("--%s must be %s, not %q", invalid.GetFlag().Name, want, invalid.GetValue()).Hint("%s", seeHelp(cmd))
		}
	}
	return diag.New("%w", err).Hint("%s", seeHelp(cmd))
}

// nearestFlag prefers a flag that name abbreviates: by edits alone, --func is nearer to --env.
func nearestFlag(cmd *cobra.Command, name string) string {
	var all, longer []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		all = append(all, flag.Name)
		if strings.HasPrefix(flag.Name, name) {
			longer = append(longer, flag.Name)
		}
	})
	if len(longer) > 0 {
		return diag.Nearest(name, longer)
	}
	return diag.Nearest(name, all)
}

func asksForJSON(args []string) bool {
	asked := false
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			asked, _ = strconv.ParseBool(value)
		}
		asked = asked || arg == "--json"
	}
	return asked
}

// mustBePositive refuses a typed zero too, which further in would silently mean the default.
func mustBePositive[T ~int | ~int64](flags *pflag.FlagSet, name string, value T) error {
	if flags.Changed(name) && value <= 0 {
		return diag.New("--%s must be above zero, not %v", name, value).Hint("leave it out to get the default")
	}
	return nil
}
