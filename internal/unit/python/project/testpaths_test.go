package project

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func testPath(t *testing.T, p *Project, name, outDir string) string {
	s := sourceAt(t, p, name)
	return p.display(p.TestPaths([]Source{s}, outDir, header)[s.Path])
}

func TestTestPaths(t *testing.T) {
	const m = "shop/m.py"
	shop := empty(m + " shop/__init__.py")
	ini := func(text string) files { return shop.with("pytest.ini", "[pytest]\n"+text) }
	for _, c := range []struct {
		name       string
		files      files
		file, want string
	}{
		{"default", shop, m, "tests/test_m.py"},
		{"package", shop.with("shop/__init__.py", "def f(): ..."), "shop/__init__.py", "tests/test_shop.py"},
		{"empty package of that name", shop.with("shop/shop.py", ""), "shop/shop.py", "tests/test_shop.py"},
		{"test", shop.with("test/conftest.py", ""), m, "test/test_m.py"},
		{"unit", shop.with("tests/unit/conftest.py", ""), m, "tests/unit/test_m.py"},
		{"testpaths", ini("testpaths = shop docs README.md checks"), m, "checks/test_m.py"},
		{"unit in testpaths", ini("testpaths = tests/e2e tests/unit"), m, "tests/unit/test_m.py"},
		{"glob in testpaths", ini("testpaths = */tests").with("shop/tests/conftest.py", ""), m, "shop/tests/test_m.py"},
		{"testpaths leaves the project", ini("testpaths = ../tests ."), m, "tests/test_m.py"},
		{"python_files", ini("python_files = *_test.py"), m, "tests/m_test.py"},
		{"Django's python_files", ini("python_files = tests.py *_tests.py"), m, "tests/m_tests.py"},
		{"habit", shop.with("tests/n_test.py", ""), m, "tests/m_test.py"},
		{"monorepo", empty("pyproject.toml tests/conftest.py a/pyproject.toml a/src/m.py"), "a/src/m.py", "a/tests/test_m.py"},
		{"monorepo's shared folder", ini("testpaths = tests").with("a/pyproject.toml", "").with("a/n.py", ""), "a/n.py", "tests/test_n.py"},
		{"namesake", shop.with("billing/m.py", ""), m, "tests/test_shop_m.py"},
		{"namesake in another case", shop.with("billing/M.py", ""), m, "tests/test_shop_m.py"},
		{"namesake of a top module", shop.with("m.py", ""), "m.py", "tests/test_m.py"},
		{"namesake in another member", empty("my-a/setup.py my-a/src/m.py b/setup.py b/m.py"), "my-a/src/m.py", "my-a/tests/test_my_a_m.py"},
		{"hand-written", shop.with("tests/test_m.py", ""), m, "tests/test_m_generated.py"},
		{"hand-written elsewhere", shop.with("e2e/test_m.py", ""), m, "tests/test_m_generated.py"},
		{"hand-written twice", shop.with("tests/test_m.py", "").with("tests/test_m_generated.py", ""), m, "tests/test_m_generated_2.py"},
		{"another source's", shop.with("tests/test_m.py", "# from gone/m.py"), m, "tests/test_m_generated.py"},
		{"keeps its place", shop.with("billing/m.py", "").with("tests/test_m.py", "# from "+m), m, "tests/test_m.py"},
		{"moved by the user", shop.with("tests/shop/test_money.py", "# from "+m), m, "tests/shop/test_money.py"},
		{"a nested project's", shop.with("x/testwright.yaml", "").with("x/tests/test_x.py", "# from "+m), m, "tests/test_m.py"},
	} {
		expect(t, c.name, testPath(t, c.files.open(t), c.file, ""), c.want)
	}

	p := shop.with("tests/test_m.py", "# from "+m).open(t)
	expect(t, "a folder inside", testPath(t, p, m, filepath.Join(p.root, "out")), "out/test_m_generated.py")
	out := t.TempDir()
	expect(t, "a folder outside", testPath(t, p, m, out), filepath.Join(realPath(out), "test_m.py"))
	expect(t, "unittest", testPath(t, Open(ini("python_files = *_test.py").root(t), nil, "unittest"), m, ""), "tests/test_m.py")

	p = Open(shop.root(t), python(t), "pytest")
	s, err := p.Find("json.decoder")
	must(t, err)
	expect(t, "installed", p.display(p.TestPaths([]Source{s}, "", header)[s.Path]), "tests/test_json_decoder.py")
}

// In any project, names are distinct, do not depend on who else was asked for, and stay once written.
func TestTestPathLaws(t *testing.T) {
	folders := strings.Fields(". a b a/b b/a a_b src src/a")
	stems := strings.Fields("a b m a_m b_m a_b_m m_generated")
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		f := empty("tests/test_" + pick(stems) + ".py e2e/test_" + pick(stems) + ".py")
		for range 10 {
			f[pick(folders)+"/"+pick(stems)+".py"] = ""
		}
		root := f.root(t)
		p := Open(root, nil, "pytest")
		sources, err := p.Expand([]string{root})
		must(t, err)
		together := p.TestPaths(sources, "", header)

		what := fmt.Sprint("seed ", seed)
		written := files{"new/m.py": "", "new/a.py": ""}
		var group sync.WaitGroup
		for _, s := range sources {
			path := p.display(together[s.Path])
			_, twice := written[path]
			_, onTest := f[path]
			_, namesake := f["e2e/"+filepath.Base(path)]
			expect(t, what+": "+path+" is taken", twice || onTest || namesake, false)
			written[path] = "# from " + p.Label(s)
			group.Go(func() { expect(t, what+", alone", p.TestPaths([]Source{s}, "", header)[s.Path], together[s.Path]) })
		}
		group.Wait()
		written.writeTo(t, root)
		for path, now := range Open(root, nil, "pytest").TestPaths(sources, "", header) {
			expect(t, what+", later", now, together[path])
		}
	}
}

// Doubling the number of files should double the time.
func BenchmarkWholeProject(b *testing.B) {
	for _, count := range []int{1000, 4000} {
		f := files{}
		for i := range count {
			f[fmt.Sprintf("src/p%d/__init__.py", i/50)] = ""
			f[fmt.Sprintf("src/p%d/m%d.py", i/50, i%50)] = fmt.Sprintf("import os, p0.m0\nfrom . import m%d\ndef f(): ...\n", (i+1)%50)
		}
		root := f.root(b)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				p := Open(root, nil, "pytest")
				sources, err := p.Expand([]string{root})
				must(b, err)
				p.TestPaths(sources, "", header)
				for _, s := range sources {
					p.Evidence(s, header)
				}
			}
		})
	}
}
