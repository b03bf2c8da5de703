// Command regen measures how long it takes to write a batch of generated files.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/flow/postman"
	"github.com/testwright/testwright/internal/flow/restclient"
	"github.com/testwright/testwright/internal/flow/scenario"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/testkit"
)

type batch struct {
	ending   string
	print    flow.Printer
	files    int
	prettier bool
}

func main() {
	files := flag.Int("files", 1000, "the size of a batch; a tenth of it with Prettier")
	flag.Parse()
	sample, _, err := scenario.NewReader(scenario.Options{Root: testkit.Path(".")}).Read(testkit.Path("examples/board/scenarios/task-api.yaml"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("| Files | Size of each | Prettier | First write | Unchanged | Changed |\n|---|---|---|---|---|---|")
	for _, b := range []batch{
		{".spec.ts", playwright.Print, *files, false},
		{".postman_collection.json", postman.Print, *files, false},
		{".http", restclient.Print, *files, false},
		{".spec.ts", playwright.Print, *files / 10, true},
	} {
		if err := b.measure(*sample); err != nil {
			log.Fatal(err)
		}
	}
}

func (b batch) measure(f flow.Flow) (err error) {
	root, err := os.MkdirTemp("", "testwright-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	if b.prettier {
		err := errors.Join(os.Symlink(testkit.Path("node_modules"), filepath.Join(root, "node_modules")),
			os.WriteFile(filepath.Join(root, ".prettierrc"), []byte("{}"), 0o666))
		if err != nil {
			return err
		}
	}
	var cells string
	var size int
	for _, want := range []regen.Status{regen.Created, regen.Unchanged, regen.Updated} {
		if want == regen.Updated {
			f.Name += ", changed"
		}
		printed, err := b.print(&f, flow.PrintOptions{Root: root, Path: filepath.Join(root, "a"+b.ending)})
		if err != nil {
			return err
		}
		start := time.Now()
		if err := b.write(root, printed.Text, want); err != nil {
			return err
		}
		cells, size = cells+fmt.Sprintf(" %.2f s |", time.Since(start).Seconds()), len(printed.Text)
	}
	fmt.Printf("| %d `%s` | %d kB | %v |%s\n", b.files, b.ending, size/1000, b.prettier, cells)
	return nil
}

func (b batch) write(root, body string, want regen.Status) error {
	var writers sync.WaitGroup
	errs := make([]error, runtime.NumCPU())
	for w := range errs {
		writers.Go(func() {
			for i := w; i < b.files && errs[w] == nil; i += len(errs) {
				file := regen.File{Path: filepath.Join(root, "tests", fmt.Sprint(i, b.ending)), Source: "a.yaml", Body: body}
				result, err := regen.Write(context.Background(), file, regen.Options{Root: root, Warn: func(m string) { log.Print(m) }})
				if errs[w] = err; err == nil && result.Status != want {
					errs[w] = fmt.Errorf("%s is %s, not %s", file.Path, result.Status, want)
				}
			}
		})
	}
	writers.Wait()
	return errors.Join(errs...)
}
