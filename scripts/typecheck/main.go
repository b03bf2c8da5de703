// Command typecheck checks the module's types for the systems that are named, such as windows/amd64. It
// takes seconds, where compiling every dependency for another system takes minutes.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func check(system, root string) (faults []packages.Error, err error) {
	goos, goarch, _ := strings.Cut(system, "/")
	own, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax | packages.NeedTypes,
		Env:  append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
		ParseFile: func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
			file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
			if file != nil && !strings.HasPrefix(name, root) {
				dropBodies(file)
			}
			return file, err
		},
	}, "./cmd/...", "./internal/...")
	for _, p := range own {
		faults = append(faults, p.Errors...)
	}
	return faults, err
}

// dropBodies leaves only what importers see. The errors that this causes in a dependency are not reported.
func dropBodies(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}

func main() {
	root, err := os.Getwd()
	failed := false
	for _, system := range os.Args[1:] {
		var faults []packages.Error
		if err == nil {
			faults, err = check(system, root)
		}
		for _, fault := range faults {
			fmt.Fprintf(os.Stderr, "%s: %v\n", system, fault)
			failed = true
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	if err != nil || failed {
		os.Exit(1)
	}
}
