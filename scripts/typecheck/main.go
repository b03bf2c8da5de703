// Command typecheck checks the program's types, and runs the analyzers of go vet, for the systems that are
// named, such as windows/amd64. It takes seconds, where go vet would compile every dependency for each system.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/suite/vet"
	"golang.org/x/tools/go/packages"
)

// A loader parses each file once, since the systems share most of them.
type loader struct {
	root   string
	files  *token.FileSet
	parsed sync.Map
}

func (l *loader) parse(files *token.FileSet, name string, source []byte) (*ast.File, error) {
	if file, ok := l.parsed.Load(name); ok {
		return file.(*ast.File), nil
	}
	isOwn, mode := strings.HasPrefix(name, l.root), parser.SkipObjectResolution
	if isOwn {
		mode |= parser.ParseComments
	}
	file, err := parser.ParseFile(files, name, source, mode)
	if err != nil {
		return file, err
	}
	if !isOwn {
		dropBodies(file)
	}
	l.parsed.Store(name, file)
	return file, nil
}

// dropBodies leaves only what importers see. The errors that this causes in a dependency are not reported.
func dropBodies(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}

func (l *loader) check(system string) (faults []string, err error) {
	goos, goarch, _ := strings.Cut(system, "/")
	own, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax, Fset: l.files, ParseFile: l.parse,
		Env: append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
	}, "./cmd/...", "./internal/...")
	if err == nil && len(own) == 0 {
		err = fmt.Errorf("found no packages for %s", system)
	}
	for _, p := range own {
		for _, fault := range p.Errors {
			faults = append(faults, fault.Error())
		}
	}
	if err != nil || len(faults) > 0 {
		return faults, err
	}
	return l.vet(own)
}

func (l *loader) vet(own []*packages.Package) (faults []string, err error) {
	// Analyzers would follow the imports to learn from bodies that are no longer there.
	for _, p := range own {
		p.IllTyped = false
		for path, imported := range p.Imports {
			if !strings.HasPrefix(imported.Dir, l.root) {
				delete(p.Imports, path)
			}
		}
	}
	graph, err := checker.Analyze(vet.Suite, own, nil)
	if err != nil {
		return nil, err
	}
	for _, action := range graph.Roots {
		if action.Err != nil {
			return nil, fmt.Errorf("%s: %w", action, action.Err)
		}
		for _, found := range action.Diagnostics {
			faults = append(faults, fmt.Sprintf("%s: %s", l.files.Position(found.Pos), found.Message))
		}
	}
	return faults, nil
}

func main() {
	log.SetFlags(0)
	debug.SetGCPercent(400) // collecting would be half of the work
	root, err := os.Getwd()
	if err != nil {
		log.Fatal(err)
	}
	l := &loader{root: root + string(filepath.Separator), files: token.NewFileSet()}
	status := 0
	for _, system := range os.Args[1:] {
		faults, err := l.check(system)
		if err != nil {
			log.Fatal(err)
		}
		for _, fault := range faults {
			log.Printf("%s: %s", system, fault)
			status = 1
		}
	}
	os.Exit(status)
}
