// Command har measures the time and the memory that `testwright e2e` takes for large HAR files of several makes.
package main

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/testkit/rig"
)

type object = map[string]any

// An archiveMake gives the entries of an archive of a size, by their numbers.
type archiveMake struct {
	name  string
	entry func(n, size int) object
}

var makes = []archiveMake{
	{"A site: nine assets of 60 KB to each API call", func(n, _ int) object {
		if n%10 == 0 {
			return call(n, 20)
		}
		return entry(n, "GET", fmt.Sprintf("/img/%d.png", n), object{
			"mimeType": "image/png", "encoding": "base64", "text": base64.StdEncoding.EncodeToString(make([]byte, 60<<10)),
		})
	}},
	{"API calls of 100 KB", func(n, _ int) object { return call(n, 900) }},
	{"API calls of 4 KB", func(n, _ int) object { return call(n, 30) }},
	{"API calls with nearly no body", func(n, _ int) object { return call(n, 0) }},
	{"Answers that are lists of digits", func(n, _ int) object {
		return entry(n, "GET", fmt.Sprint("/api/series?page=", n), object{"mimeType": "application/json", "text": digits})
	}},
	{"Writes that send 100 KB", func(n, _ int) object { return write(n, rowsOf(n, 900)) }},
	{"Writes that send lists of digits", func(n, _ int) object { return write(n, digits) }},
	{"One answer that is the whole file", func(n, size int) object {
		return entry(n, "GET", "/api/export", object{"mimeType": "text/csv", "text": strings.Repeat("0123456789,abcd\n", size/17+1)})
	}},
}

func entry(n int, method, path string, content object) object {
	return object{
		"startedDateTime": time.Unix(1_700_000_000+int64(n), 0).UTC().Format(time.RFC3339),
		"request": object{"method": method, "url": "https://shop.example" + path, "headers": []object{
			{"name": "Authorization", "value": "Bearer 7f3a9c1e5b8d2046fa17c9e3"}, {"name": "Accept", "value": "application/json"},
		}},
		"response": object{"status": 200, "content": content},
	}
}

// digits is the densest JSON, which takes the most memory to parse.
var digits = `{"points":[` + strings.Repeat("1,", 40_000) + "1]}"

// rowsOf lists rows that no other entry has.
func rowsOf(n, rows int) string {
	items := make([]object, rows)
	for i := range items {
		items[i] = object{"id": fmt.Sprintf("%08x-1111-4222-8333-%012x", n, i), "title": "A row of the list", "price": i, "tags": []string{"a", "b"}}
	}
	text, _ := json.Marshal(object{"items": items}) // it is plain data
	return string(text)
}

// call alternates reads and writes.
func call(n, rows int) object {
	return entry(n, []string{"GET", "POST"}[n/10%2], fmt.Sprintf("/api/list?page=%d", n), object{"mimeType": "application/json", "text": rowsOf(n, rows)})
}

func write(n int, body string) object {
	e := entry(n, "POST", "/api/batch", object{"mimeType": "application/json", "text": `{"ok": true}`})
	e["request"].(object)["postData"] = object{"mimeType": "application/json", "text": body}
	return e
}

func (m archiveMake) write(path string, size int) (entries int, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	out, separator := bufio.NewWriter(file), `{"log": {"version": "1.2", "entries": [`
	for written := 0; written < size; entries++ {
		text, _ := json.Marshal(m.entry(entries, size)) // it is plain data
		_, _ = out.WriteString(separator)               // Flush reports the first error
		_, _ = out.Write(text)
		written, separator = written+len(text), ",\n"
	}
	_, _ = out.WriteString("]}}\n")
	return entries, errors.Join(out.Flush(), file.Close())
}

func main() {
	megabytes := flag.Int("mb", 200, "the size of each archive")
	framework := flag.String("framework", "postman", "what to write")
	flag.Parse()
	if err := run(*megabytes, *framework); err != nil {
		log.Fatal(err)
	}
}

func run(megabytes int, framework string) error {
	folder, binary, clean, err := rig.Workshop("")
	if err != nil {
		return err
	}
	defer clean()
	fmt.Printf("| %d MB of | Entries | Requests in the test | Time | Peak memory |\n|---|---|---|---|---|\n", megabytes)
	for _, m := range makes {
		entries, err := m.write(filepath.Join(folder, "large.har"), megabytes<<20)
		if err != nil {
			return err
		}
		steps, seconds, peak, err := measure(folder, binary, framework)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		fmt.Printf("| %s | %d | %d | %.1f s | %.0f MB |\n", m.name, entries, steps, seconds, peak)
	}
	return nil
}

// meter starts the command from a small process, since on Linux a child's peak is never below its parent's.
const meter = `
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))`

func measure(folder, binary, framework string) (steps int, seconds, peakMB float64, err error) {
	command := exec.Command("python3", "-c", meter, binary, "e2e", "large.har", "--framework", framework, "--root", ".", "--force", "--json")
	command.Dir = folder
	began := time.Now()
	out, err := command.Output()
	if err != nil {
		return 0, 0, 0, fmt.Errorf("%w\n%s", err, out)
	}
	seconds = time.Since(began).Seconds()
	var result struct{ Files [1]rig.Test }
	decoder := json.NewDecoder(strings.NewReader(string(out)))
	err = errors.Join(decoder.Decode(&result), decoder.Decode(&peakMB))
	return result.Files[0].Steps, seconds, peakMB, err
}
