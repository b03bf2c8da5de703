package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

// maxCrashLog is in bytes.
const maxCrashLog = 16 << 20

func (s *session) unitCommand() *cobra.Command {
	var request app.UnitRequest
	var crashLog string
	cmd := &cobra.Command{
		Use:   "unit PATH... | --module NAME | --from-trace ID",
		Short: "Write unit tests for Python, JavaScript or TypeScript",
		Long: `Write unit tests for Python, JavaScript or TypeScript source files, or for every module in a folder.

It searches for inputs that take each branch, records what the code does with them, and runs the
finished tests before it saves them. Your code runs confined to a scratch folder.

Defaults come from TESTWRIGHT_UNIT_* variables, and then from the unit section of testwright.yaml.`,
		Example: `  testwright unit shop/pricing.py
  testwright unit shop/pricing.py --function Cart.total --out -
  testwright unit shop/pricing.py --crash-log error.log
  testwright unit --from-trace 4bf92f35
  testwright unit src/price.ts
  testwright unit src/ --check`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			request.Paths = paths
			return s.runUnit(cmd, request, crashLog)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Module, "module", "", "test the importable Python module `NAME`, in place of paths")
	flags.StringArrayVar(&request.Functions, "function", nil, "test only `NAME` or Class.method; repeatable (default: everything public)")
	flags.StringVar(&crashLog, "crash-log", "", "reproduce the traceback or stack trace in `FILE`; - is stdin")
	flags.StringVar(&request.FromTrace, "from-trace", "", "reproduce the crash in the backend logs of the trace `ID`; it needs no path")
	flags.BoolVar(&request.List, "list", false, "list the targets, and run nothing")

	flags.StringVar(&request.Out, "out", "", "write to `PATH`, a file or a folder; - prints (default: where the project keeps its tests)")
	flags.StringVar(&request.Framework, "framework", "", "write tests for `NAME`: pytest, unittest, jest, mocha or vitest (default: the project's)")
	flags.BoolVar(&request.DataDriven, "data-driven", false, "write tests of one shape as a table of cases")
	flags.IntVar(&request.MaxTests, "max-tests", 0, "keep the `N` most valuable tests of each function")
	flags.BoolVar(&request.Check, "check", false, "write nothing, and exit 1 if a file would change")
	flags.BoolVar(&request.Accept, "accept", false, "take the new values where tests written earlier now fail")
	flags.BoolVar(&request.Force, "force", false, "overwrite a file that a person wrote or edited")

	flags.StringVar(&request.Effort, "effort", "", "search at `LEVEL`: quick, normal (default) or deep")
	flags.DurationVar(&request.Timeout, "timeout", 0, "stop searching a module after `DURATION`, such as 90s")
	flags.Int64Var(&request.Seed, "seed", 0, "seed the search with `N`")
	flags.IntVar(&request.Jobs, "jobs", 0, "work on `N` targets at once (default: one for each core)")
	flags.StringVar(&request.Shard, "shard", "", "do only part `I/N` of the work, such as 2/4")

	flags.StringVar(&request.Python, "python", "", "run the code with the interpreter `EXE` (default: the project's)")
	flags.StringVar(&request.Node, "node", "", "run JavaScript with the Node.js at `EXE` (default: on PATH)")
	flags.StringVar(&request.Z3, "z3", "", "solve with the Z3 at `EXE`, or none (default: on PATH, else installed in the cache)")
	flags.StringVar(&request.EnvFile, "env", "", "give the code the environment variables in `FILE`")
	flags.StringVar(&request.Setup, "setup", "", "run `CODE` before the import, here and in the test file")

	completeWith(cmd, "framework", "pytest", "unittest", "jest", "mocha", "vitest")
	completeWith(cmd, "effort", "quick", "normal", "deep")
	return cmd
}

func (s *session) runUnit(cmd *cobra.Command, request app.UnitRequest, crashLog string) error {
	flags := cmd.Flags()
	if err := checkUnitFlags(flags, request); err != nil {
		return err
	}
	env, settings, err := s.project()
	if err != nil {
		return err
	}
	configureUnit(flags, &env, &request, settings.Unit)
	if request.Out == "-" {
		if request.Check {
			return diag.New("--check compares with a file, and --out - has none").Hint("give --out the file or folder to check")
		}
		request.Out, request.Print = "", true
	}
	if flags.Changed("crash-log") {
		request.CrashLog, request.CrashLogName, err = s.readInput(cmd.Context(), "crash-log", crashLog, maxCrashLog)
		if err != nil {
			return err
		}
		// Further in, an empty log would mean that none was given.
		if strings.TrimSpace(request.CrashLog) == "" {
			return diag.At(diag.Pos{File: request.CrashLogName}, "the crash log is empty").
				Hint("a traceback or stack trace is printed on stderr, so capture it with 2>&1")
		}
	}
	result, err := s.unit(cmd.Context(), env, request)
	if err != nil {
		return err
	}
	if result.Warnings == nil {
		result.Warnings = []string{}
	}
	return s.finish(result, result.Warnings, result.Failed(), func() {
		summary := s.stdout
		if request.Print && !request.List {
			printUnitCode(s.stdout, result.Files)
			summary = s.stderr
		}
		reportUnit(summary, result)
	})
}

func checkUnitFlags(flags *pflag.FlagSet, request app.UnitRequest) error {
	switch {
	case flags.Changed("from-trace") && request.FromTrace == "":
		return diag.New("--from-trace has no id").Hint("`testwright show` lists the runs")
	case len(request.Paths) == 0 && request.Module+request.FromTrace == "":
		return diag.New("no source was given").Hint("name a file or a folder, as in `testwright unit shop/pricing.py`, or use --module NAME")
	case len(request.Paths) > 0 && request.Module != "":
		return diag.New("both a path and --module were given").Hint("use one or the other")
	}
	return cmp.Or(
		mustBePositive(flags, "max-tests", request.MaxTests),
		mustBePositive(flags, "jobs", request.Jobs),
		mustBePositive(flags, "timeout", request.Timeout),
	)
}

func configureUnit(flags *pflag.FlagSet, env *app.Env, request *app.UnitRequest, settings config.Unit) {
	fallBack(flags, "offline", &env.Offline, settings.Offline)
	fallBack(flags, "python", &request.Python, settings.Python)
	fallBack(flags, "node", &request.Node, settings.Node)
	fallBack(flags, "z3", &request.Z3, settings.Z3)
	fallBack(flags, "framework", &request.Framework, settings.Framework)
	fallBack(flags, "data-driven", &request.DataDriven, settings.DataDriven)
	fallBack(flags, "max-tests", &request.MaxTests, settings.MaxTests)
	fallBack(flags, "effort", &request.Effort, settings.Effort)
	fallBack(flags, "timeout", &request.Timeout, settings.Timeout)
	fallBack(flags, "seed", &request.Seed, settings.Seed)
	fallBack(flags, "env", &request.EnvFile, settings.EnvFile)
	fallBack(flags, "setup", &request.Setup, settings.Setup)
	fallBack(flags, "jobs", &request.Jobs, settings.Jobs)
	fallBack(flags, "shard", &request.Shard, settings.Shard)
	fallBack(flags, "out", &request.Out, settings.Out)
}

func printUnitCode(out *console, files []app.UnitFile) {
	for _, file := range files {
		if file.Code == "" {
			continue
		}
		if len(files) > 1 {
			comment := "//"
			if strings.HasPrefix(file.Code, "#") || strings.HasSuffix(file.Source, ".py") {
				comment = "#"
			}
			out.line("%s ==> %s <==", comment, cmp.Or(file.Path, file.Source))
		}
		out.file(file.Code)
	}
}
