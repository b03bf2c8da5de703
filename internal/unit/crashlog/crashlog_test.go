package crashlog

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/testwright/testwright/internal/diag"
)

func parse(t *testing.T, log string) []Crash {
	t.Helper()
	crashes, err := Parse("app.log", log)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, log)
	}
	return crashes
}

// summary gives each crash as its type, its message and its innermost frame.
func summary(crashes []Crash) string {
	var parts []string
	for _, c := range crashes {
		f := c.Frames[len(c.Frames)-1]
		parts = append(parts, fmt.Sprintf("%s(%s) %s:%d", c.Type, c.Message, f.Function, f.Line))
	}
	return strings.Join(parts, "; ")
}

func expect(t *testing.T, log, want string) []Crash {
	t.Helper()
	crashes := parse(t, log)
	if got := summary(crashes); got != want {
		t.Fatalf("got  %q\nwant %q\nin:\n%s", got, want, log)
	}
	return crashes
}

func innermost(c Crash) Frame { return c.Frames[len(c.Frames)-1] }

const (
	divided = "ZeroDivisionError(division by zero) divide:10"
	chained = "ValueError(bad\n  second line) wrap:17; " + divided
)

func pythons() []string {
	return append([]string{"python3"}, filepath.SplitList(os.Getenv("TESTWRIGHT_TEST_PYTHONS"))...)
}

// run returns the output of a Python that is meant to fail, started beside a copy of shop.py.
func run(t *testing.T, python, testFile string, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	shop, err := os.ReadFile("testdata/shop.py")
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"shop.py": shop, "test_shop.py": []byte(testFile)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command(python, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	out, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return string(out)
}

func prefixed(format string) func(string) string {
	return func(log string) string {
		var b strings.Builder
		for i, text := range strings.Split(strings.TrimSuffix(log, "\n"), "\n") {
			b.WriteString(strings.ReplaceAll(format, "N", strconv.Itoa(8+i)) + text + "\n")
		}
		return b.String()
	}
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data) + "\n"
}

func asUTF16(log string, high int) string {
	var data []byte
	for _, u := range utf16.Encode([]rune(log)) {
		pair := [2]byte{}
		pair[high], pair[1-high] = byte(u>>8), byte(u)
		data = append(data, pair[:]...)
	}
	return string(data)
}

var disguises = map[string]func(string) string{
	"timestamp": prefixed("2026-03-01T10:00:00.NZ "),
	"compose":   prefixed("web-1  | "),
	"syslog":    prefixed("Mar  1 10:00:N host app[411]: "),
	"heroku":    prefixed("2026-03-01T10:00:N+00:00 app[web.1]: "),
	"ci":        prefixed("test\tRun the suite\t2026-03-01T10:00:00.NZ "),
	"buildkit":  prefixed("#7 N.31 "),
	"indented":  prefixed("    "),
	"quoted":    prefixed("> "),
	"colour":    prefixed("\x1b[36mweb_1 |\x1b[0m "),
	"crlf":      func(log string) string { return "\ufeff" + strings.ReplaceAll(log, "\n", "\r\n") },
	"utf-16le":  func(log string) string { return asUTF16("\ufeff🙂\n"+log, 1) },
	"utf-16be":  func(log string) string { return asUTF16(log, 0) },
	"interleaved": func(log string) string {
		return strings.ReplaceAll(prefixed("web_1 | ")(log), "\n", "\nweb_2 | KeyError: 'other'\ndb_1  |     ready\n")
	},
	"json field": func(log string) string {
		return "api | " + asJSON(map[string]any{"message": "failed", "error": map[string]any{"stack": log}})
	},
	"json list": func(log string) string { return asJSON(map[string]any{"lines": strings.Split(log, "\n")}) },
	"json in json": func(log string) string {
		return asJSON(map[string]any{"log": asJSON(map[string]any{"exc_info": log})})
	},
	"docker json": func(log string) (out string) {
		for text := range strings.Lines(log) {
			out += asJSON(map[string]any{"log": text, "stream": "stderr"})
		}
		return out
	},
	"logfmt":  func(log string) string { return "level=error err=" + strconv.Quote(log) + " user=7\n" },
	"rsyslog": func(log string) string { return "Mar  1 app: failed#012" + strings.ReplaceAll(log, "\n", "#012") },
}

// expectInAnyLog checks that no way of logging changes what is read.
func expectInAnyLog(t *testing.T, log, want string) []Crash {
	t.Helper()
	plain := expect(t, log, want)
	for name, disguise := range disguises {
		got, err := Parse(name, disguise(log))
		for i := range min(len(got), len(plain)) {
			got[i].LogLine = plain[i].LogLine
		}
		if !reflect.DeepEqual(got, plain) {
			t.Errorf("%s: %v\ngot  %+v\nwant %+v", name, err, got, plain)
		}
	}
	return plain
}

func TestInterpreter(t *testing.T) {
	for _, python := range pythons() {
		t.Run(python, func(t *testing.T) {
			script := func(code string) string { return run(t, python, "", "-c", "import shop\n"+code) }
			log := script("shop.wrap(10, 0)")
			cause := expectInAnyLog(t, log, chained)[1]
			if f := innermost(cause); len(cause.Frames) != 2 || cause.Frames[0].Function != "wrap" ||
				filepath.Base(f.File) != "shop.py" || f.Source != "return a / b if note else 0" || f.Locals != nil {
				t.Errorf("frames: %+v", cause.Frames)
			}
			if got := strings.Split(log, "\n")[cause.LogLine-1]; got != "ZeroDivisionError: division by zero" {
				t.Errorf("LogLine points at %q", got)
			}
			expect(t, log[strings.Index(log, "return divide"):], chained)

			expectInAnyLog(t, script("shop.reject()"), "shop.Rejected() reject:21")
			expect(t, script("shop.recurse(0)"), "RecursionError(maximum recursion depth exceeded) recurse:25")
			spread := expect(t, script("shop.spread(1)"), divided)[0].Frames[1].Source
			if spread != "return divide(" && spread != "return divide(\n    a,\n    0,\n)" {
				t.Errorf("source: %q", spread)
			}

			const caught = "import logging, traceback\ntry: shop.divide(10, 0)\nexcept Exception as e: "
			expect(t, script(caught+"logging.exception('failed'); logging.error('next')"), divided)
			locals := innermost(expectInAnyLog(t, script(caught+
				"print(''.join(traceback.TracebackException.from_exception(e, capture_locals=True).format()))"), divided)[0]).Locals
			if want := map[string]string{"a": "10", "b": "0", "note": "'x = 1, y'"}; !reflect.DeepEqual(locals, want) {
				t.Errorf("locals: %v", locals)
			}

			if log := script("shop.group()"); strings.Contains(log, "NameError") {
				expect(t, log, "NameError(name 'ExceptionGroup' is not defined) group:42")
			} else {
				// Before 3.13 a message's further lines lack the group's bars, and so look like other output.
				log = strings.Replace(log, "\n  second line", "\n      |   second line", 1)
				expectInAnyLog(t, log, chained+"; shop.Rejected() reject:21; ExceptionGroup(many (2 sub-exceptions)) group:42")
			}

			const suite = "import shop, unittest\nclass T(unittest.TestCase):\n def test(self): shop.wrap(10, 0)\n"
			expectInAnyLog(t, run(t, python, suite, "-m", "unittest"), chained)
		})
	}
}

func TestPytest(t *testing.T) {
	const suite = "import shop\ndef test_wrap():\n    shop.wrap(10, 0)\n"
	arguments := map[string]string{"a": "10", "b": "0", "label": "'p, q = 2'"}
	for _, python := range pythons() {
		t.Run(python, func(t *testing.T) {
			t.Parallel()
			pytest := func(suite, flags string) string {
				return run(t, python, suite, strings.Fields("-m pytest "+flags)...)
			}
			for flags, locals := range map[string]map[string]string{
				"--tb=long": arguments, "--showlocals --color=yes": arguments, "--tb=short -l": arguments, "--tb=native": nil,
			} {
				crashes := expectInAnyLog(t, pytest(suite, flags), chained)
				if got := innermost(crashes[0]).Locals; !reflect.DeepEqual(got, locals) {
					t.Errorf("%s: locals %v", flags, got)
				}
				if f := innermost(crashes[1]); f.Source != "return a / b if note else 0" || len(crashes[1].Frames) != 2 ||
					strings.Contains(flags+" ", "-l ") && f.Locals["note"] != "'x = 1, y'" {
					t.Errorf("%s: frames %+v", flags, crashes[1].Frames)
				}
			}
			expect(t, pytest(suite, "--tb=line"), "ValueError(bad) :17")

			// The default format shows the middle frames short and the outer ones long.
			const several = "import shop\ndef test_a():\n    shop.spread(3)\ndef test_b():\n    assert 1 == 2\ndef test_c():\n    shop.reject()\n"
			const want = "shop.Rejected() reject:21; AssertionError(assert 1 == 2) test_b:5; " + divided
			log := pytest(several, "")
			frames := expectInAnyLog(t, log, want)[2].Frames
			if len(frames) != 3 || frames[0].Function != "test_a" || frames[1].Function != "spread" || frames[2].Locals["a"] != "3" {
				t.Errorf("frames: %+v", frames)
			}
			expect(t, log[strings.Index(log, "a = 3"):], want)
			expectInAnyLog(t, pytest(several, "--tb=short"), want)
		})
	}
}

func TestIPython(t *testing.T) {
	log, err := os.ReadFile("testdata/ipython_verbose.log")
	if err != nil {
		t.Fatal(err)
	}
	crashes := expect(t, string(log), chained)
	expect(t, disguises["timestamp"](string(log)), chained)
	if f := innermost(crashes[1]); f.File != "/srv/app/shop.py" || f.Locals["a"] != "10" || crashes[1].Frames[0].Locals["b"] != "0" {
		t.Errorf("frame: %+v", f)
	}
	expect(t, "KeyError      Traceback (most recent call last)\n<ipython-input-2-9f> in get(d)\n----> 2     return d['k']\n\nKeyError: 'k'\n",
		"KeyError('k') get:2")
}

const (
	outer  = "Traceback (most recent call last):\n  File \"C:\\Program Files\\new\\app.py\", line 3, in <module>\n    divide(10, 0)\n"
	inner  = "  File \"C:\\Program Files\\new\\shop.py\", line 10, in divide\n    return a / b\n"
	last   = "ZeroDivisionError: division by zero\n"
	simple = outer + inner + last
)

func TestShapes(t *testing.T) {
	if f := innermost(expectInAnyLog(t, simple, divided)[0]); f.File != `C:\Program Files\new\shop.py` {
		t.Errorf("file: %q", f.File)
	}
	for _, c := range []struct{ name, log, want string }{
		{"noise within", outer + "INFO: ready\nListening\n" + inner + "Status: fine\nWARNING:root:slow\n" + last + "bye\n", divided},
		{"prefix on the header alone", "10:00:01 ERROR " + simple, divided},
		{"no indentation", strings.NewReplacer("\n    ", "\n", "\n  ", "\n").Replace(simple), divided},
		{"stack without exception first", "Stack (most recent call last):\n" + inner + simple, divided},
		{"last first", outer + "KeyError: 1\n" + simple, divided + "; KeyError(1) <module>:3"},
		{"unusual name", outer + "OutOfStock: none left\n10:00:01 next\n", "OutOfStock(none left) <module>:3"},
		{"local class", outer + "f.<locals>.Odd\n", "f.<locals>.Odd() <module>:3"},
		{"repr", `{'trace': '` + strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(simple) + `', 'id': 7}`, divided},
		{"indented JSON", "{\n  \"exc\": " + strconv.Quote(strings.TrimSpace(simple)) + ",\n  \"id\": 7\n}", divided},
		{"lambda", asJSON(map[string]any{"errorType": "ZeroDivisionError", "errorMessage": "division by zero", "stackTrace": []string{inner}}), divided},
		{"one line", "ZeroDivisionError: division by zero at divide:10", divided},
		{"one line in a log", "10:00:01 ERROR: ZeroDivisionError: division by zero at shop.py:10 in divide", divided},
		{"summary after the traceback", simple + "KeyError at get:2\n", divided + "; KeyError() get:2"},
		{"beside another language", simple + "\tat a.B.c(B.java:1)\n", divided},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, c.log, c.want) })
	}
}

func TestTwoProcessesAtOnce(t *testing.T) {
	var log string
	other := strings.Split(outer+strings.Replace(inner, "10", "11", 1)+"KeyError: 1\n", "\n")
	for i, text := range strings.Split(simple, "\n") {
		log += "app[1]: " + text + "\napp[2]: " + other[i] + "\n"
	}
	expect(t, log, "KeyError(1) divide:11; "+divided)
}

func TestRefusals(t *testing.T) {
	for log, want := range map[string]string{
		"": "app.log: no Python traceback",
		"a.py:3: DeprecationWarning: old\nb.py:4: error: bad type\nlistening at localhost:80\n": "app.log: no Python traceback",
		"start\n" + outer: "app.log:2: the traceback that starts here is incomplete",
		"java.lang.ArithmeticException: / by zero\n\tat shop.Cart.divide(Cart.java:12)\n": "app.log:2: this is a Java stack trace, which is not supported",
		"TypeError: x is not a function\n    at divide (/srv/shop.js:2:9)\n":              "app.log:2: this is a JavaScript stack trace",
		asJSON(map[string]any{"stack": "Error: no\n    at /srv/shop.mjs:2:9"}):            "app.log:1: this is a JavaScript stack trace",
	} {
		_, err := Parse("app.log", log)
		if err == nil || !strings.HasPrefix(err.Error(), want) || diag.HintOf(err) == "" {
			t.Errorf("%q: got %v, want %s", log, err, want)
		}
	}
}

func TestKeepsTheLastOfMany(t *testing.T) {
	crashes := parse(t, strings.Repeat(simple, 3*MaxCrashes))
	if len(crashes) != MaxCrashes || crashes[0].LogLine != 6*3*MaxCrashes {
		t.Errorf("%d crashes, the first at line %d", len(crashes), crashes[0].LogLine)
	}
}

func FuzzParse(f *testing.F) {
	const report = "a = 1, b = ''\n\n    def f(a, b):\n>       g()\nE       KeyError: 1\n\nx.py:2: KeyError\nx.py:1: in g\nE   assert 0\n"
	const notebook = "E  Traceback (most recent call last)\nCell In[1], line 1, in f(a=1)\n--> 1 x\nE: y\n"
	for _, disguise := range disguises {
		f.Add(disguise(simple + report + notebook + "KeyError: 1 at f:2"))
	}
	f.Fuzz(func(t *testing.T, log string) {
		crashes, err := Parse("log", log)
		if (err == nil) == (len(crashes) == 0) {
			t.Fatalf("%d crashes and error %v", len(crashes), err)
		}
		for _, c := range crashes {
			if c.Type == "" || len(c.Frames) == 0 || c.LogLine < 1 || c.Language != "python" {
				t.Fatalf("incomplete: %+v", c)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	block := strings.Repeat("2026-03-01T10:00:00Z INFO GET /orders/17 200 in 12 ms (cache hit)\n", 200) + simple
	for _, megabytes := range []int{10, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			log := strings.Repeat(block, megabytes<<20/len(block))
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				if _, err := Parse("log", log); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
