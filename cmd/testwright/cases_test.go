package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/app"
)

const casesFolder = "../../testdata/cases"

// A row is a line of expected.tsv.
type row struct {
	file      string
	functions []string
	reachable string
}

func readRows(t *testing.T) (rows []row) {
	data, err := os.ReadFile(filepath.Join(casesFolder, "expected.tsv"))
	must(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		rows = append(rows, row{fields[0], strings.Split(fields[1], ","), fields[2]})
	}
	return rows
}

// special spells out the last column of expected.tsv. What it says of other seeds, days and orders
// is checked for every row, by TestCases.
type special struct {
	// Patterns for expectText, in the test file less its comments and docstrings.
	code []string
	// The lines that the tests may miss, and the status with which each must then be reported.
	missed map[int]string
	// The kind of finding that each of the row's functions must have.
	finding string
}

var specials = map[string]special{
	"neg_floor_div.py":      {code: []string{`"negative divisor"`, `"negative dividend"`, `raises\(ZeroDivisionError`, `!(?s)raises\(Zero.*raises\(Zero`}, finding: "crash"},
	"magic_prefix.py":       {code: []string{`"ORD::..Zq../eu"\) == "priority"`}},
	"regex_gate.py":         {code: []string{`"GC-\d{4}.*== "cargo"`, `-7315.*== "pilot"`}},
	"checksum.py":           {code: []string{`"\d{8}"\) == "valid"`}},
	"structured_params.py":  {code: []string{`import .*Parcel, Speed`, `Parcel\(.*Speed\.FAST`, `!<Speed`}},
	"kwonly_defaults.py":    {code: []string{`!value=`, `cap=`, `negate=True`, `adjust\([^c)]*\)`, `!_UNSET`}},
	"async_func.py":         {code: []string{`asyncio\.run\(reserve\(4321\)\)`, `!pytest\.mark`, `!async def test`}},
	"generators.py":         {code: []string{`list\(until_marker\(`, `islice\(ticks\(`, `!list\(ticks\(`}},
	"custom_exception.py":   {code: []string{`raises\(Ledger\.Locked\b`, `raises\(Overdrawn\b`, `short by \d+ \\?\(fee`, `!raises\((LedgerError|Exception)`}},
	"mutates_argument.py":   {code: []string{`assert shelf == \{.+\}`, `assert log == \[.*"topped up"\]`, `assert log == \[\]`}},
	"float_nan.py":          {code: []string{`math\.isnan\(`, `!== float\("nan"\)`, `float\("-?inf"\)`}},
	"set_order.py":          {code: []string{`"invite"`, `"watch"`}},
	"clock_random.py":       {code: []string{`age_in_days\([1-9]\d*\) ==`, `backoff\([1-9]\d*\) ==`}},
	"infinite_loop.py":      {code: []string{`!(steps_down|stubborn)\((-\d+|\d*[13579])\)`}, missed: map[int]string{17: "", 18: "not_reached"}, finding: "hang"},
	"sys_exit.py":           {code: []string{`raises\(SystemExit\)`, `\.code == 3`, `\.code == "count is negative"`}},
	"prints_stdout.py":      {code: []string{`capfd.*"level": "high"`, `"level \d\\n"`, `== "quiet"`, `!banner`}},
	"writes_file.py":        {code: []string{`tmp_path`, `"score=\d+\\n"`}},
	"network_call.py":       {code: []string{`"skipped"`, `"unconfigured"`, `!"down"`, `!"up"`}, missed: map[int]string{12: "", 13: "", 14: "blocked", 15: "", 16: "blocked"}, finding: "blocked"},
	"shop_pkg/pricing.py":   {code: []string{`from shop_pkg\.pricing import`, `unit_price\(7235\) == 7`}},
	"match_statement.py":    {code: []string{`True\) == "yes"`, `[12]\) == "small"`, `"far"`, `== "halt"`, `"text"`, `"unknown"`}},
	"unreachable_branch.py": {code: []string{`!impossible`}, missed: map[int]string{7: "unreachable"}},
	"stateful_class.py":     {code: []string{`\.insert\(`, `\.turn\(\) == "second rider"`, `!\b_(credit|passed)`}},
	"global_state.py":       {code: []string{`next_number\([1-9]\d*\) ==`, `remember\(`}},
	"non_ascii.py":          {code: []string{`import größe_prüfen`, `"Krake"`, `"maskiert"`, `\\U000e0041"\) == "außerhalb"`}},
	"decimal_datetime.py":   {code: []string{`from decimal import Decimal`, `from datetime import date`, `== Decimal\("4\.90"\)`, `!approx`}},
	"identity_checks.py":    {code: []string{`61728\) == "half match"`}},
	"untyped_discount.py":   {code: []string{`shipping_cost\(20(\.0)?,.* == 5`, `!TypeError`}},
	"opaque_hash.py":        {code: []string{`== "closed"`}, missed: map[int]string{8: "not_reached"}},
}

// expectText checks that text matches each pattern, and none of those that start with "!".
func expectText(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		bare, forbidden := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(bare).MatchString(text) == forbidden {
			t.Errorf("%s does not hold for:\n%s", pattern, text)
		}
	}
}

var prose = regexp.MustCompile(`(?m)^\s*r?"""(?s:.*?)"""|^#.*`)

type coverage struct {
	MissingLines    []int    `json:"missing_lines"`
	MissingBranches [][2]int `json:"missing_branches"`
}

// measure runs `python -m ARGS` under coverage.py, and returns its account of each file.
func (w workspace) measure(t *testing.T, args ...string) map[string]coverage {
	t.Helper()
	data := filepath.Join(t.TempDir(), "coverage")
	w = w.with("COVERAGE_FILE=" + data)
	w.exits(t, 0, "python3", append([]string{"-m", "coverage", "run", "--branch", "--source=.", "-m"}, args...)...)
	stdout, _ := w.exits(t, 0, "python3", "-m", "coverage", "json", "-q", "-o", "-")
	var report struct{ Files map[string]coverage }
	must(t, json.Unmarshal([]byte(stdout), &report))
	return report.Files
}

func (r row) expectCoverage(t *testing.T, measured map[string]coverage) {
	t.Helper()
	got, ok := measured[filepath.FromSlash(r.file)]
	if !ok {
		t.Fatalf("coverage.py did not see %s", r.file)
	}
	missed := got.MissingLines
	for _, branch := range got.MissingBranches {
		missed = append(missed, branch[1])
	}
	for _, line := range missed {
		if _, allowed := specials[r.file].missed[line]; !allowed || r.reachable == "yes" {
			t.Errorf("%s: no test goes to line %d", r.file, line)
		}
	}
}

func (r row) expectReport(t *testing.T, file app.UnitFile) {
	t.Helper()
	want := specials[r.file]
	if !file.Verified || !file.Reproducible {
		t.Errorf("verified: %v, reproducible: %v", file.Verified, file.Reproducible)
	}
	for _, name := range r.functions {
		if !slices.ContainsFunc(file.Functions, func(f app.FunctionResult) bool { return f.FunctionName == name && f.TestCount > 0 }) {
			t.Errorf("%s has no test", name)
		}
		if want.finding != "" && !slices.ContainsFunc(file.Findings, func(f app.Finding) bool { return f.Function == name && f.Kind == want.finding }) {
			t.Errorf("%s has no %s finding: %+v", name, want.finding, file.Findings)
		}
	}
	for line, status := range want.missed {
		if status != "" && !slices.ContainsFunc(file.Uncovered, func(u app.Uncovered) bool { return u.Line == line && u.Status == status && u.Reason != "" }) {
			t.Errorf("line %d is not reported as %s: %+v", line, status, file.Uncovered)
		}
	}
	for _, uncovered := range file.Uncovered {
		if _, ok := want.missed[uncovered.Line]; !ok {
			t.Errorf("reported as missed: %+v", uncovered)
		}
	}
}

// listen opens a loopback port. The function that it returns counts the connections made so far.
func listen(t *testing.T) (port int, connections func() int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().(*net.TCPAddr).Port, func() int {
		// Connections are accepted in order, so all others come before this one.
		last, err := net.Dial("tcp", listener.Addr().String())
		must(t, err)
		defer func() { _ = last.Close() }()
		for count := 0; ; count++ {
			conn, err := listener.Accept()
			must(t, err)
			_ = conn.Close()
			if conn.RemoteAddr().String() == last.LocalAddr().String() {
				return count
			}
		}
	}
}

var pytest = []string{"pytest", "-q", "-p", "no:cacheprovider", "-W", "error"}

func TestCases(t *testing.T) {
	t.Parallel()
	rows := readRows(t)
	port, connections := listen(t)
	variable := fmt.Sprint("TESTWRIGHT_CASE_PORT=", port)
	w := newWorkspace(t, casesFolder, ".").with(variable)
	files := w.unit(t, ".", "--jobs", "4")
	measured := w.measure(t, pytest...)

	for _, r := range rows {
		t.Run(r.file, func(t *testing.T) {
			want, ok := specials[r.file]
			if !ok {
				t.Fatal("its special expectation is not spelled out")
			}
			r.expectReport(t, files[r.file])
			r.expectCoverage(t, measured)
			expectText(t, prose.ReplaceAllString(w.read(t, files[r.file].Path), ""), append(want.code, `!xfail|skip\(|is not None`)...)
		})
	}
	t.Run("ruff", func(t *testing.T) { w.exits(t, 0, "ruff", "check", "--no-cache", "tests") })
	t.Run("other seeds, days and orders", func(t *testing.T) {
		if testing.Short() {
			t.Skip("runs everything three more times")
		}
		plugins, err := filepath.Abs("testdata")
		must(t, err)
		for _, order := range []string{"reversed", "twice", "alone"} {
			hostile := w.with("PYTHONPATH="+plugins, "ORDER="+order, fmt.Sprint("PYTHONHASHSEED=", 100+len(order)), "TZ=XXX-9")
			hostile.exits(t, 0, "python3", slices.Concat([]string{"-m"}, pytest, []string{"-p", "another_day"})...)
		}
	})
	t.Run("the port from --env", func(t *testing.T) {
		must(t, os.WriteFile(filepath.Join(w.dir, "port.env"), []byte(variable+"\n"), 0o600))
		file := w.unit(t, "network_call.py", "--env", "port.env", "--out", "tests/test_port.py")["network_call.py"]
		expectText(t, w.read(t, file.Path), `!"down"`, `!"up"`)
		w.exits(t, 0, "python3", slices.Concat([]string{"-m"}, pytest, []string{file.Path})...)
	})
	t.Run("nothing is left or sent", func(t *testing.T) {
		for path := range tree(t.Fatal, w.dir) {
			if filepath.Base(path) == "testwright_case_score.txt" {
				t.Errorf("%s was left in the project", path)
			}
		}
		if count := connections(); count != 0 {
			t.Errorf("the listener saw %d connections", count)
		}
	})
	t.Run("one job gives the same bytes", func(t *testing.T) {
		if testing.Short() {
			t.Skip("generates again")
		}
		other := newWorkspace(t, casesFolder, ".")
		// These have several targets, or what could vary: state, sets, clocks, hangs and another module.
		for _, file := range other.unit(t, "--jobs", "1", "stateful_class.py", "global_state.py", "set_order.py", "clock_random.py",
			"infinite_loop.py", "shop_pkg/pricing.py", "regex_gate.py", "generators.py") {
			if got, want := other.read(t, file.Path), w.read(t, file.Path); got != want {
				t.Errorf("with one job:\n%s\nwith four:\n%s", got, want)
			}
		}
	})
}

// TestCasesInOtherForms gives each further interpreter a form of output of its own, to stay quick.
func TestCasesInOtherForms(t *testing.T) {
	if testing.Short() {
		t.Skip("generates everything three times")
	}
	t.Parallel()
	unittest := []string{"unittest", "discover", "-s", "tests"}
	forms := []struct {
		flags, runner []string
		pattern       string
	}{
		{[]string{"--framework=unittest"}, unittest, `self\.assertEqual`},
		{[]string{"--data-driven"}, pytest, `pytest\.mark\.parametrize`},
		{[]string{"--framework=unittest", "--data-driven"}, unittest, `self\.subTest`},
	}
	pythons := append([]string{"python3"}, filepath.SplitList(os.Getenv("TESTWRIGHT_TEST_PYTHONS"))...)
	for i, form := range forms {
		t.Run(strings.Join(form.flags, " "), func(t *testing.T) {
			t.Parallel()
			python, rows := pythons[i%len(pythons)], readRows(t)
			w := newWorkspace(t, casesFolder, ".")
			if stdout, _ := w.exits(t, 0, python, "--version"); strings.HasPrefix(stdout, "Python 3.9.") {
				const needsMatch = "match_statement.py"
				_, stderr := w.exits(t, 2, binary, "unit", needsMatch, "--python", python)
				expectText(t, stderr, needsMatch+`:5`)
				must(t, os.Remove(filepath.Join(w.dir, needsMatch)))
				rows = slices.DeleteFunc(rows, func(r row) bool { return r.file == needsMatch })
			}
			files := w.unit(t, append([]string{".", "--python", python}, form.flags...)...)
			w.exits(t, 0, python, append([]string{"-m"}, form.runner...)...)
			w.exits(t, 0, "ruff", "check", "--no-cache", "tests")
			expectText(t, w.read(t, files["magic_prefix.py"].Path), form.pattern)
			measured := w.measure(t, form.runner...)
			for _, r := range rows {
				r.expectReport(t, files[r.file])
				r.expectCoverage(t, measured)
			}
		})
	}
}
