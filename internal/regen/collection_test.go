package regen

import (
	"os"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// requests makes a collection with a request for each "name=status".
func requests(cases string) string {
	var items []string
	for c := range strings.FieldsSeq(cases) {
		name, status, _ := strings.Cut(c, "=")
		items = append(items, `{"name": "`+name+`", "request": {"method": "GET", "header": [], "url": "{{base}}/`+name+`?q=1"},
			"event": [{"listen": "test", "script": {"type": "text/javascript", "exec": ["first();", "second();", "status(`+status+`);"]}}]}`)
	}
	return `{"info": {"name": "Shop", "description": "About it."}, "item": [` + strings.Join(items, ",") + `], "variable": [{"key": "base", "value": "x"}]}`
}

func startedCollection(t *testing.T) *site {
	s := newSite(t, "shop.postman_collection.json")
	s.generate(requests(four), Created)
	return s
}

// add puts a person's own request before the named one.
func (s *site) add(name, before string) {
	s.edit(`"name": "`+before+`"`, `"name": "`+name+`", "request": "http://localhost/my-`+name+`"}, {"name": "`+before+`"`)
}

func (s *site) hasItems(want string) {
	s.t.Helper()
	tree, err := decodeJSON(s.text())
	must(s.t, err)
	var names []string
	for _, item := range itemsOf(tree) {
		names = append(names, nameOf(item))
	}
	if got := strings.Join(names, " "); got != want {
		s.t.Fatalf("the items are %q, want %q", got, want)
	}
}

// exported passes the file through Postman's own library, which adds ids and respells much.
func (s *site) exported() {
	s.run("node", "-e", `const [sdk, file] = process.argv.slice(1), fs = require("fs");
		const json = new (require(sdk).Collection)(JSON.parse(fs.readFileSync(file))).toJSON();
		json.variable.push({key: "setByAScript", value: ""});
		json.info._postman_id = "the-id";
		fs.writeFileSync(file, JSON.stringify(json, null, "\t"));`, testkit.Path("node_modules/postman-collection"), s.file.Path)
}

func TestExportByPostmanIsNoEdit(t *testing.T) {
	t.Parallel()
	s, f := newSite(t, "a.postman_collection.json"), sampleFlow(t)
	s.generate(s.printed(f), Created)
	before := s.text()
	s.exported()
	s.forgetBases()
	if info, err := Inspect(s.file.Path); err != nil || info.Edited || info.Source != s.file.Source {
		t.Fatalf("%v\n%s", err, firstDifference(t, s.file.Path, before, s.text()))
	}
	s.generate(s.printed(f), Unchanged)
	s.forgetBases()
	s.generate(s.printed(withStep(f, 0, "/more")), Updated)
	s.has("/more", "\n\t\t\"_postman_id\": \"the-id\"")

	s = startedCollection(t)
	s.edit(`"first();"`, `"mine();"`)
	s.exported()
	s.generate(requests("a=5 b=2 c=3 d=4"), Updated)
	s.has("mine();", "status(5)")
}

func TestAddedRequestsAreNeverLost(t *testing.T) {
	s := startedCollection(t)
	s.add("first", "a")
	s.add("x", "c")
	s.add("y", "c")
	s.add("e", "d")
	s.forgetBases()
	s.generate(requests(four), Unchanged)
	s.generate(requests("n=0 a=1 b=7 c=3 d=4"), Updated)
	s.hasItems("first n a b x y c e d")

	// What one followed is gone, and another's name is now generated too.
	s.generate(requests("a=1 c=3 e=5"), Updated)
	s.hasItems("first a c e e x y")
	s.generate(requests("a=1 c=3 e=5"), Unchanged)

	s.edit("status(3)", "status(33)")
	s.options.Force = true
	s.generate(requests("z=1"), Updated)
	s.has("my-first", "my-x", "my-y", "my-e")
}

func TestAddedRequestsStayInTheirFolder(t *testing.T) {
	inFolder := func(cases string) string {
		return strings.NewReplacer(`"item": [`, `"item": [{"name": "Row", "item": [`, `], "variable"`, `]}], "variable"`).Replace(requests(cases))
	}
	s := newSite(t, "shop.postman_collection.json")
	s.generate(inFolder(four), Created)
	s.add("x", "b")
	s.generate(inFolder("a=2 b=2"), Updated)
	s.hasItems("Row")
	s.has("my-x")
	s.generate(requests("a=2"), Updated)
	s.hasItems("a x")
}

func TestMergeOfACollection(t *testing.T) {
	for _, c := range []struct {
		old, edit, next string
		want            Status
	}{
		{`"first();"`, `"mine();"`, "a=9 b=2 c=3 d=4", Updated},
		{`"header": []`, `"header": [{"key": "id", "value": "mine"}]`, "e=5 a=9 b=2 c=3", Updated},
		{`"value": "x"`, `"value": "mine"`, "a=1", Updated},
		{`About it.`, `About mine.`, "a=1", Updated},
		{`"info": {`, `"auth": {"type": "mine"}, "info": {`, "a=1", Updated},
		{`"name": "b"`, `"name": "mine"`, "a=9 b=2 c=3 d=4", Updated},
		{`status(1)`, `status(mine)`, "a=9 b=2 c=3 d=4", NewFile},
		{`/a?q=1`, `/a?q=mine`, "b=2 c=3 d=4", NewFile},
	} {
		s := startedCollection(t)
		s.edit(c.old, c.edit)
		result := s.generate(requests(c.next), c.want)
		s.has("mine")
		if c.want == Updated {
			s.generate(requests(c.next), Unchanged)
			s.has("status(" + c.next[2:3])
		} else if !strings.HasSuffix(result.NewPath, "shop.postman_collection.new.json") {
			t.Errorf("the new text is at %s", result.NewPath)
		}
	}
}

func TestCollectionsThatAreNotOurs(t *testing.T) {
	s := newSite(t, "shop.postman_collection.json")
	s.set(requests("mine=1"))
	beside := s.generate(requests(four), NewFile).NewPath
	s.hasItems("mine")
	s.options.Force = true
	s.generate(requests(four), Updated)
	if _, err := os.Stat(beside); err == nil {
		t.Error("the stale .new file is still there")
	}

	s.edit(`"name": "b"`, `"name" "b"`)
	if _, err := Write(t.Context(), s.file, s.options); err == nil || !strings.Contains(err.Error(), "not valid JSON") {
		t.Errorf("half an edit gave %v", err)
	}
	for _, text := range []string{"", "[]", "null", `{"info": 1, "item": {}}`, `{"info": {"description": "testwright format 1, hash 0000000000000000"}, "item": [1, null]}`} {
		s.set(text)
		s.generate(requests(four), Updated)
	}
}
