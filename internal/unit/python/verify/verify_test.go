package verify

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/sandbox"
	"github.com/testwright/testwright/internal/unit/python/probe"
)

var (
	cache   string
	pythons []string
)

func TestMain(m *testing.M) {
	sandbox.Main()
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		panic(err)
	}
	pythons = append([]string{strings.TrimSpace(string(out))}, filepath.SplitList(os.Getenv("TESTWRIGHT_TEST_PYTHONS"))...)
	if cache, err = os.MkdirTemp("", "verify-cache"); err != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(cache)
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type files = map[string]string

func project(t testing.TB, contents files) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, text := range contents {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return root
}

func runner(t testing.TB, python, framework string, path ...string) *Runner {
	t.Helper()
	r, err := Start(t.Context(), probe.Config{Python: python, Cache: cache, Path: path}, framework)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

func eachPython(t *testing.T, test func(t *testing.T, python string)) {
	for i, python := range pythons {
		if i == 0 || !testing.Short() {
			t.Run(fmt.Sprint(i), func(t *testing.T) { t.Parallel(); test(t, python) })
		}
	}
}

func jobIn(root, text string) Job {
	return Job{Root: root, Path: filepath.Join(root, "tests", "test_it.py"), Text: text, Thorough: true}
}

// expect takes a line for each result: its id, then "ok", or the stage and a part of "message|expected|actual".
func expect(t *testing.T, r *Runner, job Job, want ...string) *Report {
	t.Helper()
	report, err := r.Run(t.Context(), job)
	must(t, err)
	if len(report.Tests) != len(want) {
		t.Fatalf("got %d results, want %d: %+v", len(report.Tests), len(want), report.Tests)
	}
	for i, got := range report.Tests {
		parts := append(strings.SplitN(want[i], " ", 3), "")
		stage := got.Stage
		if got.Passed {
			stage += "ok"
		}
		if got.ID != parts[0] || stage != parts[1] || !strings.Contains(got.Message+"|"+got.Expected+"|"+got.Actual, parts[2]) {
			t.Errorf("got %+v\nwant %s", got, want[i])
		}
	}
	return report
}

func TestPytestFailures(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		root := project(t, files{"shop.py": `
import os
def save():
    try: open(os.path.join(os.path.dirname(__file__), "out"), "w")
    except OSError: pass
def check(): assert 1 == 2, "inner"
try: os.system("true")
except OSError: pass
`})
		report := expect(t, runner(t, python, "pytest", root), jobIn(root, `
import os, pytest, shop
@pytest.mark.parametrize("n", [1, 2], ids=["one", "two"])
def test_equal(n): assert [n] == [1]
class TestGroup:
    def test_is(self): assert int("0") is None
def test_no_raise():
    with pytest.raises(ValueError): pass
def test_other_raise():
    with pytest.raises(ValueError): {}["k"]
def test_other_message():
    with pytest.raises(KeyError, match="z"): {}["k"]
def test_now_raises(): assert shop.check() == "a"
def test_skip(): pytest.skip("no")
@pytest.mark.xfail
def test_xfail(): pass
def test_exit(): os._exit(3)
def test_swallowed(): shop.save()
def test_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with open("f", "x") as f: print(f.write("é"))
    assert capsys.readouterr().out == "1\n"
`), "test_equal[one] ok", "test_equal[two] order |[1]|[2]", "TestGroup::test_is order |None|0",
			"test_no_raise order |raises ValueError|did not raise",
			"test_other_raise order |raises ValueError|raises KeyError: 'k'",
			"test_other_message order |raises KeyError matching 'z'|raises KeyError: 'k'",
			"test_now_raises order |'a'|raises AssertionError: inner",
			"test_skip order skipped: no", "test_xfail order expected failure", "test_exit order status 3",
			"test_swallowed order blocked", "test_files ok")
		if got, want := report.Tests[10].Blocked, "writes to "+root+"/out, outside the scratch folder"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if want := []string{"importing the tests runs the program true"}; !slices.Equal(report.Warnings, want) {
			t.Errorf("got %q", report.Warnings)
		}
	})
}

func TestThoroughStages(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		root := project(t, files{"state.py": `
import random, time
from datetime import date, datetime
STARTED, seen, calls = time.time(), set(), []
random.seed(1)
`})
		job := jobIn(root, fmt.Sprintf(`
import datetime as dt, os, random, time, state
from unittest import mock
SOON = %d
def test_before(): assert "spoilt" not in state.seen or state.calls
def test_seeded(): assert random.getstate() == random.Random(1).getstate()
def test_provides(): state.seen.add("a"); open("left", "w").close()
def test_needs(): assert "a" in state.seen
def test_needs_file(): assert os.path.exists("left")
def test_spoils(): state.seen.add("spoilt")
def test_time(): assert state.STARTED < SOON
def test_now(): assert state.datetime.now().timestamp() < SOON
def test_utcnow(): assert state.datetime.utcnow().timestamp() < SOON
def test_today(): assert state.date.today() <= dt.date.fromtimestamp(SOON)
def test_strftime(): assert time.strftime("%%F") <= str(dt.date.fromtimestamp(SOON))
def test_dates_are_real():
    now = state.datetime.now(dt.timezone.utc)
    assert type(now) is dt.datetime and repr(now).startswith("datetime.datetime(")
    with mock.patch("time.time", return_value=0):
        assert state.date.today() == dt.date(1970, 1, 1)
def test_once(counter=[]):
    counter.append(1)
    assert len(counter) == 1
def test_last(): state.calls.append(state.seen >= {"spoilt"}) if "spoilt" in state.seen else None
`, time.Now().Add(48*time.Hour).Unix()))
		r := runner(t, python, "pytest", root)
		want := []string{"test_before reverse", "test_seeded ok", "test_provides ok", "test_needs alone",
			"test_needs_file alone", "test_spoils ok", "test_time clock", "test_now clock", "test_utcnow clock",
			"test_today clock", "test_strftime clock", "test_dates_are_real ok", "test_once repeat |1|2", "test_last ok"}
		expect(t, r, job, want...)
		job.Thorough = false
		for i := range want {
			want[i] = strings.Fields(want[i])[0] + " ok"
		}
		expect(t, r, job, want...)
	})
}

func TestHangs(t *testing.T) {
	t.Parallel()
	job := jobIn(project(t, nil), `
import time
def test_loops():
    while True: pass
def test_swallows():
    while True:
        try:
            while True: pass
        except BaseException: pass
def test_after(): assert True
`)
	job.CPU = 400 * time.Millisecond
	r := runner(t, pythons[0], "pytest")
	expect(t, r, job, "test_loops order did not finish", "test_swallows order did not finish", "test_after ok")
	job.Text, job.CPU, job.Wall = "import time\ndef test_sleeps(): time.sleep(600)", 0, 2*time.Second
	expect(t, r, job, "test_sleeps order did not finish in 2 s")
}

func TestProjectConfiguration(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		contents := files{
			"pyproject.toml": `[tool.pytest.ini_options]
addopts = "--cov src --cov-report=html --cov-fail-under 99 -n auto -xk nothing -m slow --junitxml=out/j.xml --reruns 2 --strict-markers --strict-config --lf tests"
pythonpath = ["lib"]
filterwarnings = ["error"]
log_file = "log.txt"
required_plugins = ["pytest-cov"]`,
			"lib/helper.py":     "N = 1",
			"src/shop.py":       "N = 2",
			"settings.txt":      "3",
			"conftest.py":       "import pathlib, pytest\nN = pathlib.Path('settings.txt').read_text()\n@pytest.fixture\ndef three(): return int(N)",
			"tests/__init__.py": "N = 4",
			"tests/test_it.py":  "def test_old(): assert False",
		}
		root := project(t, contents)
		expect(t, runner(t, python, "pytest"), jobIn(root, `
import sys, warnings
from pathlib import Path
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "src"))
import helper, shop
from . import N
def test_sees_all(three): assert (helper.N, shop.N, three, N) == (1, 2, 3, 4)
def test_warns(): warnings.warn("old")
`), "test_sees_all ok", "test_warns order UserWarning: old")
		var after []string
		must(t, filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				after = append(after, strings.TrimPrefix(path, root+"/"))
			}
			return err
		}))
		if slices.Sort(after); !slices.Equal(after, slices.Sorted(maps.Keys(contents))) {
			t.Errorf("the project now holds %v", after)
		}
	})
}

func TestDestinations(t *testing.T) {
	t.Parallel()
	root := project(t, files{
		"pkg/__init__.py": "N = 1", "pkg/tests/__init__.py": "",
		"conftest.py": "import pathlib, sys\nsys.path.insert(0, str(pathlib.Path(__file__).resolve().parent))\nimport pkg",
	})
	for _, framework := range []string{"pytest", "unittest"} {
		r := runner(t, pythons[0], framework, root)
		for _, folder := range []string{root + "/pkg/tests", root, root + "/new/deep er", t.TempDir()} {
			expect(t, r, Job{Root: root, Path: folder + "/test_it.py", Text: `
import unittest, pkg
class TestIt(unittest.TestCase):
    def test_n(self): self.assertEqual(pkg.N, 1)
`}, "TestIt::test_n ok")
		}
	}
}

func TestCollectionErrors(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		r := runner(t, python, "pytest")
		for _, c := range []struct{ file, content, text, want string }{
			{"a", "", "\ndef test(:", "/tests/test_it.py:2: the tests cannot be collected: SyntaxError"},
			{"tests/shop.py", "\nimport absent", "import shop", "/tests/shop.py:2: the tests cannot be collected: ModuleNotFoundError"},
			{"conftest.py", "\n\n1/0", "", "/conftest.py:3: the tests cannot be collected: ZeroDivisionError"},
			{"pytest.ini", "[pytest]\naddopts = --absent", "", "--absent"},
			{"a", "", "import os\nos.system('true')", "test_it.py:2: the tests cannot be collected: Blocked"},
			{"a", "", "import sys\nsys.exit(2)", "test_it.py:2: the tests cannot be collected: SystemExit: 2"},
			{"a", "", "import os\nos._exit(2)", "ended the process with status 2"},
			{"a", "", "import pytest\npytest.importorskip('absent')", "absent"},
			{"a", "", "", "no tests were collected"},
		} {
			root := project(t, files{c.file: c.content})
			_, err := r.Run(t.Context(), jobIn(root, c.text))
			if err == nil || !strings.HasPrefix(err.Error(), root) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v (%s), want %s", err, diag.HintOf(err), c.want)
			}
		}
	})
}

func TestUnittest(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		root := project(t, files{"random.py": "MINE = 1", "json.py": "MINE = 2"})
		job := jobIn(root, `
import json, os, random, sys, unittest
def spin(on):
    while on: pass
class TestB(unittest.TestCase):
    def test_rows(self):
        for label, n in [("good", 1), ("bad", 2), ("loops", 0), ("blocked", 3), ("last", 1)]:
            with self.subTest(label):
                spin(n == 0)
                if n == 3: os.system("true")
                self.assertEqual([n], [1])
    def test_own_modules(self): self.assertEqual((random.MINE, json.MINE, "pytest" in sys.modules), (1, 2, False))
    def test_none(self): self.assertIsNone(3)
    def test_raises(self):
        with self.assertRaises(KeyError): pass
    @unittest.skip("no")
    def test_skip(self): pass
class TestA(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise ValueError("set-up")
    def test_never(self): pass
class TestC(unittest.IsolatedAsyncioTestCase):
    async def test_async(self): self.assertTrue(1)
`)
		job.CPU = 500 * time.Millisecond
		expect(t, runner(t, python, "unittest", root), job,
			"TestB::test_rows[good] ok", "TestB::test_rows[bad] order |[1]|[2]", "TestB::test_rows[loops] order did not finish",
			"TestB::test_rows[blocked] order runs the program", "TestB::test_rows[last] ok", "TestB::test_own_modules ok",
			"TestB::test_none order |None|3", "TestB::test_raises order |raises KeyError|did not raise",
			"TestB::test_skip order skipped", "TestA::test_never order set-up", "TestC::test_async ok")
	})
}

func TestWithoutFork(t *testing.T) {
	t.Parallel()
	r := runner(t, pythons[0], "pytest")
	r.noFork = true
	job := jobIn(project(t, nil), fmt.Sprintf(`
import time
def test_fine(): assert True
def test_time(): assert time.time() < %d
def test_once(seen=[]): seen.append(1); assert seen == [1]
`, time.Now().Add(time.Hour).Unix()))
	for range 2 {
		expect(t, r, job, "test_fine ok", "test_time clock", "test_once repeat")
	}
}

func BenchmarkRun(b *testing.B) {
	for _, thorough := range []bool{false, true} {
		for _, n := range []int{3, 100} {
			b.Run(fmt.Sprintf("thorough=%v/tests=%d", thorough, n), func(b *testing.B) {
				job := jobIn(project(b, nil), "")
				job.Thorough = thorough
				for i := range n {
					job.Text += fmt.Sprintf("def test_%d(): assert abs(-%d) == %d\n", i, i, i)
				}
				r := runner(b, pythons[0], "pytest")
				_, err := r.Run(b.Context(), job)
				must(b, err)
				for b.Loop() {
					_, err := r.Run(b.Context(), job)
					must(b, err)
				}
			})
		}
	}
}
