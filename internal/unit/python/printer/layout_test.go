package printer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/unit"
)

// Each statement is grown past the end of the line, a few columns at a time.
func TestLayoutIsStableAtEveryWidth(t *testing.T) {
	g := group("grown")
	for n := 1; n < 110; n += 3 {
		text, name := strings.Repeat("ab c", 30)[:n], "f"+strings.Repeat("n", n/3)
		item := object("Item", "name", text, "price=", 2)
		echo := fn(name, "value", text)
		is := func(op unit.Op, value any) unit.Check { return that(unit.OfResult, op, value, attr(name)) }
		for _, made := range []*unit.Test{
			test("", echo, gives(1)),
			test("", echo, gives(item, attr(name), key(text), view("str"))),
			test("", echo, gives(false, attr(name), view("bool")), is(unit.StartsWith, text), is(unit.InstanceOf, named(name))),
			test("", echo, is(unit.Near, 0.1), is(unit.SameItems, list(text, 1)), is(unit.SameItems, list(item)), is(unit.ClassNamed, text)),
			test("", echo, gives(named("Speed."+name), unit.Access{By: unit.ByMethod, Name: name}, unit.Access{By: unit.ByMethod, Name: name})),
			test("", echo, raises("builtins:ValueError", text), ref("builtins:FutureWarning"), shows(unit.OfStdout, text)),
			test("", echo, raises("builtins:KeyError", of(unit.Varies, text, "z"))),
			test("", echo, entered, gives(text)),
			test("", echo, entered, raises(name, nil)),
			test("", echo, unit.Consume{How: unit.ConsumeAll, Async: true}, gives(list(text))),
			test("", echo, method(nil, "__call__", "x", text), shows(unit.OfAfter, text)),
			test("", async(fn(name, "value", item)), gives(text), pin(unit.PinEnv, "A", text), pinAt(unit.PinState, "", "calls", text)),
			test("", fn(name, "function=", &unit.Value{Kind: unit.Func, Text: "1", Items: list(text).Items}), gives(1)),
			test("", fn(name, "function", &unit.Value{Kind: unit.Func, Text: "1", Items: list(list(text)).Items}), gives(1)),
			test("", method(item, "Item.__radd__", "other", item), gives(item)),
			test("", method(item, "Item.__lt__", "other", item), gives(true)),
			test("", method(item, "Item.__contains__", "other", text), gives(false)),
			test("", method(item, "Item.__iadd__", "other", text), gives(item)),
			test("", method(item, "Item.__setitem__", "key", text, "value", text), shows(unit.OfReceiver, item)),
			test("", fn(name), pin(unit.PinFolder, "", nil), pin(unit.PinFile, text, text),
				unit.Check{Of: unit.OfFile, Name: text, Op: unit.Equals, Value: val(text)}),
		} {
			made.Label = fmt.Sprint(len(g.Tests), "_", strings.Repeat("x", n*2/3))
			g.Tests = append(g.Tests, made)
		}
	}
	folder, _ := project(t, variants("grown", suite("sample", g), Options{}))
	run(t, folder, "ruff", "check", "--isolated", "--no-cache", ".")
	run(t, folder, "ruff", "format", "--isolated", "--no-cache", "--diff", ".")
}

func TestSetupKeepsItsPlaceAndOurNames(t *testing.T) {
	noon := unit.Scalar(unit.DateTime, "2024-01-15T12:00:00")
	s := suite("sample", group("echo", echoes("", noon, gives(noon))))
	var all []example
	for i, setup := range []string{
		"import datetime\nimport sys\n\nsys.path.append(\"../modules\")\nprint(datetime.MINYEAR)",
		"import sys\r\n\r\nsys.path.append(\"../modules\")\r\n\r\n\r\ndef unused():\r\n    pass\r\n",
	} {
		all = append(all, variants(fmt.Sprint("setup", i), s, Options{Setup: setup})...)
	}
	outcomes(t, "python3", all, true)
	folder, _ := project(t, all)
	lint(t, folder)
}

func TestModuleThatNoImportStatementCanName(t *testing.T) {
	s := suite("my-tool", group("run", test("", fn("my-tool:run"), gives(1))))
	folder, _ := project(t, variants("tool", s, Options{ImportRoot: "."})[:1])
	must(t, os.WriteFile(filepath.Join(folder, "my-tool.py"), []byte("def run():\n    return 1\n"), 0o644))
	run(t, filepath.Dir(folder), "python3", "-m", "pytest", "-q", "--import-mode=importlib")
	lint(t, folder)
}
