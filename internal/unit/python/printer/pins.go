package printer

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/unit"
)

// pinKey names the thing that p fixes, if other tests could share the pin; else it is "".
func pinKey(p unit.Pin) string {
	switch p.Kind {
	case unit.PinState:
		return p.At.String()
	case unit.PinEnv:
		return "$" + p.Name
	}
	return ""
}

// sharedPins are the fresh variables and unset environment variables on which all tests agree.
func sharedPins(suite *unit.Suite) []unit.Pin {
	var shared []unit.Pin
	values, disputed := map[string]string{}, map[string]bool{}
	for _, group := range suite.Groups {
		for _, t := range group.Tests {
			for _, p := range t.Case.World {
				key := pinKey(p)
				if key == "" {
					continue
				}
				value := Source(p.Value)
				if earlier, seen := values[key]; seen {
					disputed[key] = disputed[key] || earlier != value
				} else if values[key] = value; p.Kind == unit.PinState || value == "None" {
					shared = append(shared, p)
				}
			}
		}
	}
	return slices.DeleteFunc(shared, func(p unit.Pin) bool { return disputed[pinKey(p)] })
}

func (s *scenario) pinWorld() {
	// The rows of a subTest loop share one setUp, so each pins its state again.
	repeats := s.tabulating() && !s.file.pytest()
	own := slices.DeleteFunc(slices.Clone(s.test.Case.World), func(p unit.Pin) bool {
		return !repeats && slices.ContainsFunc(s.file.shared, func(q unit.Pin) bool { return pinKey(p) == pinKey(q) })
	})
	s.requests = s.pins(own, len(s.checksOf(unit.OfRequests)) > 0)
}

// pins applies the pins. If asked to note requests, it returns the list that holds them.
func (b *body) pins(pins []unit.Pin, noteRequests bool) (requests *node) {
	defer b.suspendColumns()()
	var uuids *node
	environSaved := false
	for i, p := range pins {
		switch p.Kind {
		case unit.PinClock:
			b.patch(*p.At, b.clock(p))
		case unit.PinState, unit.PinPatch:
			b.patch(*p.At, b.value(p.Value))
		case unit.PinEnviron:
			if b.file.pytest() {
				b.fixture(b.helper("restore_environ"))
			} else if !environSaved {
				b.startPatch(".patch.dict", atom(b.module("os")+".environ"))
			}
		case unit.PinUUID:
			if uuids == nil {
				uuids = call(b.helper("numbered_uuids"))
				if slices.ContainsFunc(pins[i+1:], func(q unit.Pin) bool { return q.Kind == unit.PinUUID }) {
					uuids = b.name("next_uuid", uuids)
				}
			}
			b.patch(*p.At, uuids)
		case unit.PinStdin:
			b.patch(unit.Ref{Module: "sys", Name: "stdin"}, call(b.module("io")+".StringIO", b.value(p.Value)))
		case unit.PinRandom:
			b.seed(b.value(p.Value))
		case unit.PinEnv:
			b.environment(p, environSaved)
			environSaved = true
		case unit.PinFolder:
			if b.file.pytest() {
				b.emit(call(b.owner()+".chdir", atom(b.fixture("tmp_path"))))
			} else {
				b.emit(call(b.helper("enter_new_folder"), atom(b.owner())))
			}
		case unit.PinFile:
			b.writeFile(p, pins[:i])
		case unit.PinHTTP:
			args := append([]*node{atom(b.owner())}, b.values(p.Value.Items)...)
			if noteRequests {
				if requests == nil {
					requests = b.name("sent", atom("[]"))
				}
				args = append(args, keyword("log", requests))
			}
			b.emit(call(b.helper("stub_"+p.Name), args...))
		}
	}
	return requests
}

// owner is what undoes a pin when the test ends.
func (b *body) owner() string {
	if b.file.pytest() {
		return b.fixture("monkeypatch")
	}
	return "self"
}

func (b *body) startPatch(function string, args ...*node) {
	b.emit(call(b.helper("start_patch"), atom("self"), call(b.module("unittest.mock")+function, args...)))
}

func (b *body) patch(at unit.Ref, value *node) {
	function, args := ".patch", []*node{str(at.Module + "." + at.Name), value}
	if !stdlib[firstPart(at.Module)] || at.Module == b.file.suite.Module {
		name := lastPart(at.Name)
		holder := unit.Ref{Module: at.Module, Name: strings.TrimSuffix(strings.TrimSuffix(at.Name, name), ".")}
		function, args = ".patch.object", []*node{atom(b.ref(holder)), str(name), value}
	}
	if b.file.pytest() {
		b.emit(call(b.owner()+".setattr", args...))
		return
	}
	if value.prec == precLambda && value.inner.flat != "x" && !strings.Contains(at.Name, ".") { // a constant function
		args[len(args)-1] = keyword("return_value", value.inner)
	}
	b.startPatch(function, args...)
}

// clock spells the stand-in for the clock that p names.
func (b *body) clock(p unit.Pin) *node {
	params := ""
	if strings.Contains(p.At.Name, ".") { // a function in a class is given the instance
		params = "*_"
	}
	switch p.Name {
	case "time.sleep":
		return lambda(cmp.Or(params, "_seconds"), atom("None"))
	case "asyncio.sleep":
		return atom(b.helper("skip_sleep"))
	case "datetime.date":
		day, _, _ := strings.Cut(p.Value.Text, "T")
		return call(b.helper("frozen_date"), b.value(unit.Scalar(unit.Date, day)))
	case "datetime.datetime":
		return call(b.helper("frozen_datetime"), b.value(p.Value))
	}
	instant, _ := time.Parse("2006-01-02T15:04:05", p.Value.Text) // the model fixes this form
	if strings.HasSuffix(p.Name, "_ns") {
		return lambda(params, number(strconv.FormatInt(instant.UnixNano(), 10)))
	}
	return lambda(params, float(float64(instant.UnixMicro())/1e6))
}

func (b *body) seed(seed *node) {
	if b.file.pytest() {
		b.emit(call(b.fixture(b.helper("seed_random")), seed))
		return
	}
	random := b.module("random")
	b.emit(call("self.addCleanup", atom(random+".setstate"), call(random+".getstate")))
	b.emit(call(random+".seed", seed))
}

// environment sets or unsets a variable; saved says that an earlier patch will restore them all.
func (b *body) environment(p unit.Pin, saved bool) {
	unset := p.Value == nil || p.Value.Kind == unit.None
	switch {
	case b.file.pytest() && unset:
		b.emit(call(b.owner()+".delenv", str(p.Name), keyword("raising", atom("False"))))
	case b.file.pytest():
		b.emit(call(b.owner()+".setenv", str(p.Name), b.value(p.Value)))
	case unset:
		environ := atom(b.module("os") + ".environ")
		if !saved {
			b.startPatch(".patch.dict", environ)
		}
		b.emit(call(environ.dot("pop"), str(p.Name), atom("None")))
	default:
		b.startPatch(".patch.dict", atom(b.module("os")+".environ"), brackets("{", []*node{entry(str(p.Name), b.value(p.Value))}, "}"))
	}
}

func (b *body) writeFile(p unit.Pin, earlier []unit.Pin) {
	folder := path.Dir(p.Name)
	if folder != "." && !slices.ContainsFunc(earlier, func(q unit.Pin) bool {
		return q.Kind == unit.PinFile && strings.HasPrefix(path.Clean(q.Name), folder+"/")
	}) {
		b.emit(call(b.path(folder).dot("mkdir"), keyword("parents", atom("True"))))
	}
	content := p.Value
	if content.Kind == unit.Str && strings.Contains(content.Text, "\r") { // write_text would translate line ends
		var points []rune
		for _, octet := range []byte(content.Text) {
			points = append(points, rune(octet))
		}
		content = unit.Scalar(unit.Bytes, string(points))
	}
	if content.Kind == unit.Bytes {
		b.emit(call(b.path(p.Name).dot("write_bytes"), b.value(content)))
	} else {
		b.emit(call(b.path(p.Name).dot("write_text"), b.value(content), keyword("encoding", str("utf-8"))))
	}
}
