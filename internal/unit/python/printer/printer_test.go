package printer

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/unit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type example struct {
	name    string
	suite   *unit.Suite
	options Options
}

// variants is s in each framework, plain and data-driven.
func variants(name string, s *unit.Suite, options Options) []example {
	var all []example
	for _, options.Framework = range []string{"pytest", "unittest"} {
		options.DataDriven = false
		all = append(all, example{"test_" + name + "_" + options.Framework, s, options})
		options.DataDriven = true
		all = append(all, example{"test_" + name + "_" + options.Framework + "_tables", s, options})
	}
	return all
}

func examples() []example {
	options := Options{ImportRoot: "../modules"}
	return slices.Concat(
		variants("functions", functionsSuite(), options),
		variants("objects", objectsSuite(), options),
		variants("world", worldSuite(), options),
		variants("operators", operatorsSuite(), options)[:1],
		variants("clash", clashSuite(), Options{
			ImportRoot: "../modules", EnvFile: "../modules/settings.env",
			Setup: "import posixpath\n\nos.environ[\"PRINTER_SETUP\"] = posixpath.basename(\"a/done\")\n",
		})[1:3],
	)
}

// clientExamples need requests and httpx to run.
func clientExamples() []example {
	all := variants("clients", clientsSuite(), Options{ImportRoot: "../modules"})
	return []example{all[0], all[2]}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project writes the examples into a new folder beside the modules, and returns it with each test's id.
func project(t *testing.T, examples []example) (folder string, ids []string) {
	root := t.TempDir()
	folder = filepath.Join(root, "tests")
	must(t, os.CopyFS(filepath.Join(root, "modules"), os.DirFS("testdata/modules")))
	must(t, os.Mkdir(folder, 0o755))
	for _, e := range examples {
		text, names := Print(e.suite, e.options)
		must(t, os.WriteFile(filepath.Join(folder, e.name+".py"), []byte(text), 0o644))
		for name := range maps.Values(names) {
			ids = append(ids, e.name+".py::"+name)
		}
	}
	slices.Sort(ids)
	return folder, ids
}

func run(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = folder
	command.Env = append(os.Environ(), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONUTF8=1",
		"RUFF_OUTPUT_FORMAT=concise")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Errorf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output)
}

func pythons() []string {
	return append([]string{"python3"}, filepath.SplitList(os.Getenv("TESTWRIGHT_TEST_PYTHONS"))...)
}

// outcomes runs the examples under their own runners, and tells for each id whether it passed.
func outcomes(t *testing.T, python string, examples []example, want bool) {
	folder, ids := project(t, examples)
	runner, err := filepath.Abs("testdata/outcomes.py")
	must(t, err)
	log := run(t, folder, python, runner)
	report, err := os.ReadFile(filepath.Join(folder, "outcomes.json"))
	must(t, err)
	var passed map[string]bool
	must(t, json.Unmarshal(report, &passed))
	for _, id := range ids {
		if got, ran := passed[id]; !ran || got != want {
			t.Errorf("%s: ran %v, passed %v", id, ran, got)
		}
	}
	if len(passed) != len(ids) {
		t.Errorf("%d tests ran, want %d", len(passed), len(ids))
	}
	if t.Failed() && want {
		t.Log(log)
	}
}

func TestGolden(t *testing.T) {
	for _, e := range append(examples(), clientExamples()...) {
		text, _ := Print(e.suite, e.options)
		path := filepath.Join("testdata", "golden", e.name+".py")
		if *update {
			must(t, os.WriteFile(path, []byte(text), 0o644))
		}
		golden, err := os.ReadFile(path)
		must(t, err)
		if text != string(golden) {
			t.Errorf("%s differs; run with -update and read the diff", path)
		}
	}
}

func TestPrintedTestsPass(t *testing.T) {
	for _, python := range pythons() {
		outcomes(t, python, examples(), true)
	}
}

// Only the main interpreter has requests and httpx.
func TestPrintedClientTestsPass(t *testing.T) {
	outcomes(t, "python3", clientExamples(), true)
}

func lint(t *testing.T, folder string) {
	t.Helper()
	run(t, folder, "ruff", "check", "--isolated", "--no-cache", ".")
	// PT009 and PT027 object to unittest itself; PT011 wants a pattern even where the whole message is compared.
	run(t, folder, "ruff", "check", "--isolated", "--no-cache", "--target-version=py39",
		"--select=E,F,W,I,B,UP,PT", "--ignore=PT009,PT027,PT011", ".")
	run(t, folder, "ruff", "format", "--isolated", "--no-cache", "--diff", ".")
}

func TestRuffHasNoComplaint(t *testing.T) {
	folder, _ := project(t, append(examples(), clientExamples()...))
	lint(t, folder)
}

// spoiled gives a test for each assertion of s, in which that one assertion is wrong.
func spoiled(s *unit.Suite) *unit.Suite {
	for _, g := range s.Groups {
		var tests []*unit.Test
		for _, t := range g.Tests {
			add := func(change func(*unit.Test)) {
				wrong := *t
				wrong.Label, wrong.Checks = "wrong_"+small(len(tests)).flat, slices.Clone(t.Checks)
				change(&wrong)
				tests = append(tests, &wrong)
			}
			for i, c := range t.Checks {
				if value := wrongValue(c); value != nil {
					add(func(t *unit.Test) { t.Checks[i].Value = value })
				}
			}
			if t.Raises != nil {
				add(func(t *unit.Test) { t.Raises = raises("builtins:BaseException", nil) })
			}
			if t.Raises != nil && t.Raises.Message != nil {
				shorter := val(t.Raises.Message.Text[min(1, len(t.Raises.Message.Text)):])
				add(func(t *unit.Test) { t.Raises = &unit.Raises{Class: t.Raises.Class, Message: shorter} })
			}
			if len(t.Warns) > 0 {
				add(func(t *unit.Test) { t.Warns = append([]unit.Ref{ref("builtins:BytesWarning")}, t.Warns[1:]...) })
			}
		}
		g.Tests = tests
	}
	return s
}

// wrongValue is a near miss for c, or nil if c has no value to get wrong.
func wrongValue(c unit.Check) *unit.Value {
	v := c.Value.Clone()
	switch {
	case c.Op == unit.IsNaN || c.Op == unit.Callables || c.Op == unit.IsInput:
		return nil
	case c.Of == unit.OfFile && v.Kind != unit.None && v.Kind != unit.Bytes:
		return val(nil)
	case v.Kind == unit.Bool:
		return val(v.Text != "true")
	case v.Kind == unit.Float:
		return val(cmp.Or(parseFloat(v.Text)*(1+1e-7), 1e-7))
	case v.Kind == unit.Named:
		return named("builtins:int")
	case v.Kind == unit.None:
		return val("x")
	case v.Kind == unit.Dict:
		v.Items[0] = val("x")
	case v.Kind == unit.List || v.Kind == unit.Set:
		v.Items = append(v.Items, val(-1))
	default:
		v.Text += "1"
		if v.Text == "01" {
			v.Text = "1"
		}
	}
	return v
}

func TestWrongExpectationsFail(t *testing.T) {
	options := Options{ImportRoot: "../modules"}
	var wrong []example
	for name, s := range map[string]*unit.Suite{"functions": functionsSuite(), "objects": objectsSuite(), "world": worldSuite()} {
		wrong = append(wrong, variants(name, spoiled(s), options)...)
	}
	outcomes(t, "python3", wrong, false)
}

func TestSourceForMessages(t *testing.T) {
	for want, got := range map[string]string{
		`withdraw(0, 1, locked=False)`:            CallSource(&unit.Case{Call: fn("withdraw", "a", 0, "b", 1, "locked=", false)}),
		`cart = Cart(); cart.add(5); cart.show()`: CallSource(&unit.Case{Call: method(cart(5), "Cart.show")}),
		`cart = Cart(); cart == None`:             CallSource(&unit.Case{Call: method(cart(), "Cart.__eq__", "other", nil)}),
		`cart = Cart(); cart[:2, ::-1]`: CallSource(&unit.Case{Call: method(cart(), "Cart.__getitem__", "key", of(unit.Tuple,
			object("builtins:slice", "stop", 2), object("builtins:slice", "start", nil, "stop", nil, "step", -1)))}),
		`await double(1)`:                     CallSource(&unit.Case{Call: async(fn("double", "n", 1))}),
		`[Speed.FAST, (1,), set()]`:           Source(list(named("Speed.FAST"), of(unit.Tuple, 1), of(unit.Set))),
		`r"C:\temp"`:                          Source(val(`C:\temp`)),
		`"\u202e\ud800e\u0301"`:               Source(val("\u202e\xed\xa0\x80e\u0301")),
		`timedelta(days=-1, microseconds=-5)`: Source(unit.Scalar(unit.Duration, "-86400.000005")),
		`<Cart size=1>`: Source(&unit.Value{
			Kind: unit.Instance, Text: "Cart", Fields: []unit.Field{{Access: attr("size"), Value: val(1)}},
		}),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPathsFromTheTestFile(t *testing.T) {
	for relative, want := range map[string]string{
		".": ".parent", "..": ".parent.parent", "../src": `.parent.parent / "src"`, "../../a/b": `.parents[2] / "a/b"`, "..x": `.parent / "..x"`,
	} {
		if got := messageBody().beside(relative).flat; got != "Path(__file__).resolve()"+want {
			t.Errorf("%s: got %s", relative, got)
		}
	}
}
