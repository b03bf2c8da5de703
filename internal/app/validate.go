package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/author"
	"github.com/testwright/testwright/internal/flow/author/suite"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/flow/har"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/scenario"
)

// ValidateResult is what `validate` found.
type ValidateResult struct {
	// Success is false if a file is invalid. Error then has every problem as text.
	Success  bool            `json:"success"`
	Error    string          `json:"error,omitempty"`
	Hint     string          `json:"hint,omitempty"`
	Files    []ValidatedFile `json:"files"`
	Warnings []string        `json:"warnings"`
}

// ValidatedFile is the verdict on one file.
type ValidatedFile struct {
	Path     string              `json:"path"`
	Kind     string              `json:"kind"`   // scenario, mappings, oxtest, suite, recorder, config or har
	Status   string              `json:"status"` // valid or invalid
	Steps    int                 `json:"steps"`
	Checks   int                 `json:"checks"`
	Unmapped []string            `json:"unmapped"`
	Errors   []ValidationProblem `json:"errors"`
}

// ValidationProblem is one error. It may be in another file, which the validated one uses.
type ValidationProblem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	Excerpt string `json:"excerpt"`
}

// A validator knows one kind of file. A new kind is one more entry in validators.
type validator struct {
	kind string
	// find returns the files of this kind that a source stands for. Its error counts only if no kind finds any.
	find func(source string) ([]string, error)
	// read returns the file's flow, if it is a test, its warnings, and what is wrong.
	read func(path string) (*flow.Flow, []string, error)
}

func validators(ctx context.Context, env Env) []validator {
	reader := env.scenarioReader()
	imports := func(kind importKind) func(string) ([]string, error) {
		return func(source string) ([]string, error) {
			return slices.DeleteFunc([]string{source}, func(path string) bool { return importKindOf(path) != kind }), nil
		}
	}
	return []validator{{
		kind: "config",
		find: func(source string) ([]string, error) {
			return scenario.FilesUnder(source, func(path string) bool { return filepath.Base(path) == config.FileName }), nil
		},
		read: func(path string) (*flow.Flow, []string, error) {
			_, err := config.Load(filepath.Dir(path), func(string) string { return "" })
			return nil, nil, env.shown(err)
		},
	}, {
		kind: "mappings",
		find: func(source string) ([]string, error) { return scenario.FilesUnder(source, scenario.IsMappings), nil },
		read: func(path string) (*flow.Flow, []string, error) {
			warnings, err := reader.CheckMappings(path)
			return nil, warnings, err
		},
	}, {
		kind: "oxtest",
		find: func(source string) ([]string, error) {
			return scenario.FilesUnder(source, func(path string) bool { return strings.HasSuffix(path, oxtest.Suffix) }), nil
		},
		read: func(path string) (*flow.Flow, []string, error) {
			file, err := env.readOxtest(path)
			if err != nil {
				return nil, nil, err
			}
			return file.Flow, file.Warnings, nil
		},
	}, {
		kind: "suite",
		find: func(source string) ([]string, error) { return scenario.FilesUnder(source, env.isSuite), nil },
		read: func(path string) (*flow.Flow, []string, error) {
			tests, warnings, err := env.readSuite(path)
			for _, test := range tests {
				for _, line := range author.FreeForm(test) {
					warnings = append(warnings, fmt.Sprintf("%s: only a model can write %q", line.Pos, line.Text))
				}
			}
			return nil, warnings, err
		},
	}, {
		kind: "recorder",
		find: imports(recorderJSON),
		read: func(path string) (*flow.Flow, []string, error) {
			imported, err := env.readRecorderJSON(path)
			if err != nil {
				return nil, nil, err
			}
			return imported.Flow, imported.Warnings, nil
		},
	}, {
		kind: "har",
		find: imports(archiveHAR),
		read: func(path string) (*flow.Flow, []string, error) {
			f, err := env.archiveFlow(ctx, path, har.Options{}, derive.DefaultAssertions())
			if err != nil {
				return nil, nil, err
			}
			return f, f.Notes, nil
		},
	}, {
		kind: "scenario", find: reader.Find, read: reader.Read,
	}}
}

// A validation is one file and the validator that found it first.
type validation struct {
	validator
	path string
}

// Validate checks files without generating anything. A source is a file, a folder or a scenario's id.
func Validate(ctx context.Context, env Env, sources []string) (*ValidateResult, error) {
	work, err := findValidations(ctx, env, sources)
	if err != nil {
		return nil, err
	}
	result := &ValidateResult{Warnings: []string{}}
	var problems []string
	// A fault in a file that many scenarios use is told once.
	told := map[string]bool{}
	tell := func(list *[]string, message string) {
		if !told[message] {
			told[message], *list = true, append(*list, message)
		}
	}
	for _, v := range work {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		file := ValidatedFile{Path: env.relative(v.path), Kind: v.kind, Status: "valid", Unmapped: []string{}, Errors: []ValidationProblem{}}
		f, warnings, err := v.read(v.path)
		if f != nil {
			file.Steps, file.Unmapped = len(f.Steps), f.Unmapped()
			for _, step := range f.Steps {
				file.Checks += len(step.Checks)
			}
		}
		for _, warning := range warnings {
			tell(&result.Warnings, warning)
		}
		for _, p := range problemsIn(err, file.Path) {
			file.Status = "invalid"
			file.Errors = append(file.Errors, ValidationProblem{p.Pos.File, p.Pos.Line, p.Pos.Column, p.Message, p.Advice, p.Excerpt})
			tell(&problems, p.String())
		}
		result.Files = append(result.Files, file)
	}
	if result.Success = len(problems) == 0; !result.Success {
		result.Error, result.Hint = strings.Join(problems, "\n"), "correct these, and validate again"
	}
	return result, nil
}

func findValidations(ctx context.Context, env Env, sources []string) ([]validation, error) {
	var work []validation
	kinds, seen := validators(ctx, env), map[string]bool{}
	for _, source := range sources {
		path, err := env.resolve(source)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(path); err == nil || filepath.Base(source) != source {
			source = path
		}
		var failures []error
		found := false
		for _, kind := range kinds {
			paths, err := kind.find(source)
			failures, found = append(failures, err), found || len(paths) > 0
			for _, path := range slices.DeleteFunc(paths, func(path string) bool { return seen[path] }) {
				seen[path], work = true, append(work, validation{kind, path})
			}
		}
		if !found {
			return nil, errors.Join(failures...)
		}
	}
	return work, nil
}

func problemsIn(err error, path string) scenario.Problems {
	if problems, ok := errors.AsType[scenario.Problems](err); ok || err == nil {
		return problems
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var problems scenario.Problems
		for _, one := range joined.Unwrap() {
			problems = append(problems, problemsIn(one, path)...)
		}
		return problems
	}
	problem := &scenario.Problem{Pos: diag.Pos{File: path}, Message: err.Error(), Advice: diag.HintOf(err)}
	if placed, ok := errors.AsType[*diag.Error](err); ok && placed.Pos.File != "" {
		problem.Pos, problem.Message = placed.Pos, placed.Cause.Error()
	}
	return scenario.Problems{problem}
}

// ValidateSchemas are the names that ValidateSchema takes.
func ValidateSchemas() []string {
	return slices.Concat(scenario.SchemaNames, []string{"suite", "config"})
}

// ValidateSchema returns the JSON Schema of one kind of file. That of the configuration takes its options'
// meanings from explain.
func ValidateSchema(name string, explain config.Explain) ([]byte, error) {
	switch {
	case name == "config":
		return config.Schema(explain)
	case name == "suite":
		return suite.Schema, nil
	case !slices.Contains(scenario.SchemaNames, name):
		return nil, diag.New("unknown schema %q", name).Hint("the schemas are %s", strings.Join(ValidateSchemas(), ", "))
	}
	return scenario.Schema(name)
}
