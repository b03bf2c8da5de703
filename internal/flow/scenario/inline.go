package scenario

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/sandbox"
	"github.com/testwright/testwright/internal/toolchain"
)

//go:embed evaluate/evaluate.ts
var evaluator string

const (
	evaluationLimit = 30 * time.Second
	evaluationBytes = 1 << 30
)

// NeedsInlining reports whether a flow reads a module, so that Inline needs Node.
func NeedsInlining(f *flow.Flow) bool {
	return slices.ContainsFunc(f.Datasets, func(d flow.Dataset) bool { return d.File != "" })
}

// Inline returns a flow with the values of its datasets put in, for a format that cannot import them.
// The modules run confined and with no environment: a value that comes from process.env stays a
// reference to that variable. A reference that has no value is left, with a warning.
func Inline(ctx context.Context, f *flow.Flow, node *toolchain.Node) (*flow.Flow, []string, error) {
	if !NeedsInlining(f) {
		return f, nil, nil
	}
	in := inliner{values: map[string]evaluation{}, left: map[string]bool{}}
	for _, dataset := range f.Datasets {
		if dataset.File == "" {
			continue
		}
		value, err := evaluate(ctx, dataset, node)
		if err != nil {
			return nil, nil, err
		}
		in.values[dataset.Name] = value
	}
	inlined := in.copy(reflect.ValueOf(f)).Interface().(*flow.Flow)
	inlined.Datasets = nil
	for _, dataset := range f.Datasets {
		if dataset.File == "" || in.left[dataset.Name] {
			inlined.Datasets = append(inlined.Datasets, dataset)
		}
	}
	return inlined, in.warnings, nil
}

// An evaluation is what a module exports, twice over, to show what changes from run to run.
type evaluation struct {
	record        string
	first, second *tree.Node
}

func evaluate(ctx context.Context, dataset flow.Dataset, node *toolchain.Node) (evaluation, error) {
	at := diag.Pos{File: dataset.File}
	if node == nil {
		return evaluation{}, diag.At(at, "Node.js is needed to read this test data")
	}
	bundle, err := bundle(dataset.File)
	if err != nil {
		return evaluation{}, err
	}
	scratch, err := os.MkdirTemp("", "testwright-data-")
	if err != nil {
		return evaluation{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	request, _ := json.Marshal(map[string]string{"code": bundle, "name": dataset.Name, "file": dataset.File, "out": filepath.Join(scratch, "values.json")})
	if err := runEvaluator(ctx, node, scratch, filepath.Dir(dataset.File), request); err != nil {
		return evaluation{}, diag.At(at, "cannot evaluate the test data: %w", err).Hint("it runs confined, with no network and no environment")
	}
	data, err := tree.ReadBytes(filepath.Join(scratch, "values.json"))
	if err != nil {
		return evaluation{}, diag.At(at, "the module ended before its test data could be read")
	}
	values, problems := tree.ParseJSON(tree.NewFile("", dataset.File, data))
	if values == nil {
		return evaluation{}, problems
	}
	return evaluation{dataset.Record, values.Get("first"), values.Get("second")}, nil
}

func bundle(file string) (string, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{file}, AbsWorkingDir: filepath.Dir(file), Bundle: true,
		Platform: api.PlatformNode, Format: api.FormatCommonJS, LogLevel: api.LogLevelSilent,
	})
	if len(result.Errors) > 0 {
		at, message := diag.Pos{File: file}, result.Errors[0]
		if place := message.Location; place != nil {
			at = diag.Pos{File: filepath.Join(filepath.Dir(file), place.File), Line: place.Line, Column: place.Column + 1}
		}
		return "", diag.At(at, "%s", message.Text)
	}
	return string(result.OutputFiles[0].Contents), nil
}

func runEvaluator(ctx context.Context, node *toolchain.Node, scratch, dir string, request []byte) error {
	ctx, cancel := context.WithTimeoutCause(ctx, evaluationLimit, fmt.Errorf("it was still running after %s", evaluationLimit))
	defer cancel()
	script := api.Transform(evaluator, api.TransformOptions{Loader: api.LoaderTS, Format: api.FormatCommonJS}).Code
	process, err := sandbox.Start(ctx, sandbox.Spec{
		Argv: []string{node.Executable, "-e", string(script)}, Dir: dir, Scratch: scratch, MemoryBytes: evaluationBytes,
		Env: []string{"SystemRoot=" + os.Getenv("SystemRoot")}, // Node does not start on Windows without it
	})
	if err != nil {
		return err
	}
	defer process.Kill()
	go func() {
		_, _ = io.Copy(process.Stdin, bytes.NewReader(request))
		_ = process.Stdin.Close()
	}()
	_, _ = io.Copy(io.Discard, process.Stdout)
	switch err := process.Wait(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && strings.TrimSpace(process.Stderr()) != "":
		return fmt.Errorf("%s", strings.TrimSpace(process.Stderr()))
	default:
		return err
	}
}

type inliner struct {
	values   map[string]evaluation
	left     map[string]bool // the datasets that are still referred to
	warnings []string
}

func (in *inliner) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(in.warnings, warning) {
		in.warnings = append(in.warnings, warning)
	}
}

// copy goes by reflection so that no field that the model gains can be forgotten.
func (in *inliner) copy(from reflect.Value) reflect.Value {
	to := reflect.New(from.Type()).Elem()
	switch kind := from.Kind(); {
	case from.IsZero():
	case kind == reflect.String:
		to.SetString(string(in.text(flow.Text(from.String()))))
	case kind == reflect.Interface:
		if value := in.value(from.Elem()); value != nil {
			to.Set(reflect.ValueOf(value))
		}
	case kind == reflect.Pointer:
		to.Set(in.copy(from.Elem()).Addr())
	case kind == reflect.Slice:
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			to.Index(i).Set(in.copy(from.Index(i)))
		}
	case kind == reflect.Struct:
		for i := range from.NumField() {
			to.Field(i).Set(in.copy(from.Field(i)))
		}
	default:
		to.Set(from)
	}
	return to
}

// value keeps the type of the data that a text refers to as a whole.
func (in *inliner) value(from reflect.Value) flow.Value {
	text, _ := from.Interface().(flow.Text)
	if ref, ok := soleReference(text); ok {
		if n := in.lookUp(ref); n != nil {
			return evaluated(n)
		}
	}
	return in.copy(from).Interface()
}

func (in *inliner) text(text flow.Text) flow.Text {
	return flow.Text(text.Expand(func(ref flow.Part) string {
		n := in.lookUp(ref)
		if n != nil && n.IsScalar() {
			return string(withVariables(n.Text))
		}
		if n != nil {
			in.left[splitPath(ref.Text)[0]] = true
			in.warn("%s is %s, which cannot stand in a text", ref.Text, n.Kind)
		}
		return string(flow.Ref(ref.Kind, ref.Text))
	}))
}

func (in *inliner) lookUp(ref flow.Part) *tree.Node {
	path := splitPath(ref.Text)
	if ref.Kind != flow.Data || len(path) == 0 || in.values[path[0]].first == nil {
		return nil
	}
	values := in.values[path[0]]
	find := func(root *tree.Node) *tree.Node {
		if n := descend(root, path[1:]); n != nil {
			return n
		}
		return descend(descend(root, splitPath(values.record)), path[1:])
	}
	n := find(values.first)
	if n == nil {
		in.left[path[0]] = true
		in.warn("the test data has no %s", ref.Text)
	} else if again := find(values.second); again == nil || tree.Inline(again) != tree.Inline(n) {
		in.warn("%s changes from run to run, and this format gets the value that it had just now", ref.Text)
	}
	return n
}

// variableMark sets off the name of an environment variable in what the evaluator returns.
const variableMark = "\ue000"

func withVariables(text string) flow.Text {
	var out flow.Text
	for i, piece := range strings.Split(text, variableMark) {
		if i%2 == 1 {
			out += flow.Ref(flow.Env, piece)
		} else {
			out += flow.Text(piece)
		}
	}
	return out
}

func evaluated(n *tree.Node) flow.Value {
	switch n.Kind {
	case tree.String:
		return withVariables(n.Text)
	case tree.Number:
		return flow.Number(n.Text)
	case tree.Bool:
		return n.Text == "true"
	case tree.List:
		return append([]flow.Value{}, each(n.Items, evaluated)...)
	case tree.Map:
		object := flow.Object{}
		for _, pair := range n.Pairs {
			object = append(object, flow.Field{Name: pair.Key.Text, Value: evaluated(pair.Value)})
		}
		return object
	}
	return nil
}

// isExpression reports whether source is one expression of JavaScript.
func isExpression(source string) bool {
	return len(api.Transform("async () => [("+source+"\n)]", api.TransformOptions{Loader: api.LoaderTS}).Errors) == 0
}
