package printer

import (
	"embed"
	"strings"
	"sync"
	"text/template"
)

// Each template defines the Python function of its own name, after the imports that it needs.
//
//go:embed templates/*.py.tmpl
var templateFiles embed.FS

//go:embed templates/env_file.txt
var envLoader string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templateFiles, "templates/*.py.tmpl"))
})

// helper is a function that is printed at the top of the files that use it.
type helper struct {
	symbols []symbol
	calls   []string // other helpers
	lines   []string
}

// dialect is what a template may ask about the framework.
type dialect struct{ Pytest bool }

// Owner is the parameter that undoes a helper's patches.
func (d dialect) Owner() string {
	if d.Pytest {
		return "monkeypatch"
	}
	return "test"
}

// Patch is the statement that replaces the attribute name of holder for the length of the test.
func (d dialect) Patch(holder, name, value string) string {
	statement := call("monkeypatch.setattr", atom(holder), str(name), atom(value))
	if !d.Pytest {
		statement = call("start_patch", atom("test"), call("mock.patch.object", statement.items...))
	}
	return strings.TrimSpace(strings.Join(statement.lines(step, "", "", asArgument), "\n"))
}

func (f *file) loadHelper(name string) helper {
	if h, ok := f.helpers[name]; ok {
		return h
	}
	var source strings.Builder
	if err := templates().ExecuteTemplate(&source, name+".py.tmpl", dialect{Pytest: f.pytest()}); err != nil {
		panic(err) // the templates are part of the program
	}
	var h helper
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(source.String(), "\r", "")), "\n")
	for ; !strings.HasPrefix(lines[0], "@") && !strings.Contains(lines[0], "def "); lines = lines[1:] {
		switch words := strings.Fields(strings.ReplaceAll(lines[0], ",", "")); {
		case len(words) == 0:
		case words[0] == "import":
			h.symbols = append(h.symbols, symbol{Module: words[1]})
		default:
			for _, member := range words[3:] {
				h.symbols = append(h.symbols, symbol{Module: words[1], Name: member})
			}
		}
	}
	h.lines = lines
	if !f.pytest() && strings.Contains(source.String(), "mock.patch") {
		h.symbols = append(h.symbols, symbol{Module: "unittest.mock"})
	}
	for _, other := range []string{"start_patch", "encode_body"} {
		if name != other && strings.Contains(source.String(), other+"(") {
			h.calls = append(h.calls, other)
		}
	}
	f.helpers[name] = h
	return h
}

// helper notes that the test calls the helper name, and returns that name.
func (b *body) helper(name string) string {
	h := b.file.loadHelper(name)
	b.needs.helpers[name] = true
	for _, s := range h.symbols {
		b.ref(s)
	}
	for _, other := range h.calls {
		b.helper(other)
	}
	return name
}
