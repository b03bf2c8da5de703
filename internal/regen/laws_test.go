package regen

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless -rapid.seed names another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func drawSuite(t *rapid.T) string {
	var cases []string
	for _, name := range strings.Fields("a b c d e f g h") {
		if value := rapid.SampledFrom([]int{1, 1, 1, 1, 1, 1, 2, 0}).Draw(t, name); value > 0 {
			cases = append(cases, fmt.Sprint(name, "=", value))
		}
	}
	return suite(strings.Join(cases, " "))
}

// Whatever is edited and generated, no line of a person's is lost or doubled, none moves to another
// test, and generating twice is the same as once.
func TestLaws(outer *testing.T) {
	seen := map[Status]int{}
	rapid.Check(outer, func(t *rapid.T) {
		s := newSite(outer, "test_cart.py")
		s.generate(drawSuite(t), Created)
		var inRegions, outside []string
		ownerOf := func(text, line string) string {
			before, _, _ := strings.Cut(text, line)
			owner, _, _ := strings.Cut(before[max(0, strings.LastIndex(before, "def ")):], "(")
			return owner
		}
		for step := range 4 {
			lines := strings.Split(s.text(), "\n")
			at := rapid.IntRange(4, len(lines)-1).Draw(t, "line")
			indent := indentOf(lines[at-1])
			if strings.HasSuffix(lines[at-1], ":") {
				indent += "    "
			}
			mine := fmt.Sprintf("%smine(%d)", indent, step)
			added := []string{mine}
			above := strings.Join(lines[:at], "\n")
			switch {
			case strings.Count(above, "CODE START") > strings.Count(above, "CODE END"):
				inRegions = append(inRegions, mine)
			case rapid.Bool().Draw(t, "region"):
				added = []string{indent + "# CUSTOM CODE START", mine, indent + "# CUSTOM CODE END"}
				inRegions = append(inRegions, mine)
			default:
				outside = append(outside, mine)
			}
			s.set(strings.Join(slices.Insert(lines, at, added...), "\n"))
			before := s.text()

			s.file.Body, s.options.Force = drawSuite(t), rapid.IntRange(0, 5).Draw(t, "force") == 5
			if s.options.Force {
				outside = nil
			}
			check := s.options
			check.Check = true
			foretold, err := Write(outer.Context(), s.file, check)
			must(t, err)
			result, err := Write(outer.Context(), s.file, s.options)
			must(t, err)
			after := s.text()
			seen[result.Status]++
			if result != foretold || (after != before) != (result.Status == Updated) {
				t.Fatalf("%+v, foretold as %+v", result, foretold)
			}
			for _, line := range slices.Concat(inRegions, outside) {
				moved := !s.options.Force && line[0] == ' ' && ownerOf(before, line) != ownerOf(after, line)
				if strings.Count(after, "\n"+line+"\n") != 1 || moved {
					t.Fatalf("%q is lost or moved from:\n%s\nto:\n%s", line, before, after)
				}
			}
			again, err := Write(outer.Context(), s.file, s.options)
			must(t, err)
			if s.text() != after || again.Status == Updated || again.NewPath != result.NewPath {
				t.Fatalf("a second run gave %+v", again)
			}
		}
	})
	if seen[Updated] == 0 || seen[NewFile] == 0 {
		outer.Errorf("too few kinds of outcome: %v", seen)
	}
}

func FuzzMarkers(f *testing.F) {
	for _, name := range []string{"format1.py", "format1.ts", "format1.http"} {
		f.Add(read(f, "testdata/"+name))
	}
	f.Add("def f():\n" + inTest + "'''\n" + endStart)
	f.Fuzz(func(t *testing.T, text string) {
		for _, lang := range []language{python, javascript, plain} {
			d, err := parse("file", lang, text)
			if err != nil {
				continue
			}
			d.crlf = false
			want := strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
			if d.head == nil && d.String() != want {
				t.Fatalf("put together as %q", d.String())
			}
			fresh := &document{lang: lang, head: &header{hash: d.hash()}, lines: []string{"x = 1"}}
			next, _ := d.withGenerated(fresh, fresh)
			for _, r := range d.regions {
				if !r.empty() && !strings.Contains(next.String(), strings.Join(r.content(), "\n")) {
					t.Fatalf("lost %q", r.lines)
				}
			}
			if merged, ok := merge(lang, fresh.lines, d.lines, fresh.lines); ok && (&document{lang: lang, lines: merged}).hash() != d.hash() {
				t.Fatalf("merging no change gave %q", merged)
			}
		}
	})
}
