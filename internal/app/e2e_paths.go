package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/regen"
)

// longestStem is in characters, and leaves room for a suffix in a name of 255 bytes.
const longestStem = 60

// fileStem makes a name safe as part of a file's name: it has no separator, and no dot at either end.
func fileStem(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '_' && r != '.'
	})
	stem := []rune(strings.Trim(strings.Join(words, "-"), ".-"))
	return strings.TrimRight(string(stem[:min(len(stem), longestStem)]), ".-")
}

// place gives each job its output path. Two sources never share one.
func (r *e2eRun) place(jobs []*e2eJob) error {
	toFile, err := r.outIsFile(len(jobs))
	if err != nil {
		return err
	}
	// Names that differ only in case are one file on macOS and Windows.
	taken := map[string]*e2eJob{}
	for _, job := range jobs {
		if job.err != nil {
			continue
		}
		if job.path = r.Out; !toFile {
			job.path = r.pathFor(job)
		}
		other := taken[strings.ToLower(job.path)]
		switch {
		case r.Print:
		case job.path == job.file:
			job.err = diag.At(diag.Pos{File: job.file}, "the output would replace its own source").Hint("give --out another file or folder")
		case other != nil:
			job.err = diag.At(diag.Pos{File: job.result.Source}, "its test would be %s, as is that of %s", r.relative(job.path), other.result.Source).
				Hint("give each scenario a scenario_id of its own, and each imported file a name of its own")
		default:
			taken[strings.ToLower(job.path)] = job
			_, job.err = r.resolve(job.path)
		}
	}
	return nil
}

func (r *e2eRun) outIsFile(outputs int) (bool, error) {
	info, err := os.Stat(r.Out)
	if r.Out == "" || err == nil && info.IsDir() {
		return false, nil
	}
	at, extension := diag.Pos{File: r.relative(r.Out)}, filepath.Ext(r.Out)
	fits := slices.Contains(r.format.extensions, extension)
	switch {
	case outputs > 1 && (fits || err == nil):
		return false, diag.At(at, "%d tests cannot share one file", outputs).Hint("give --out a folder")
	case fits:
		return true, nil
	case outputs == 1 && extension != "" || err == nil:
		return false, diag.At(at, "the name of a %s file ends in %s", r.Framework, strings.Join(r.format.extensions, " or "))
	}
	return false, nil
}

// pathFor numbers a recording's file until it meets no other test: their names come from the same few words.
func (r *e2eRun) pathFor(job *e2eJob) string {
	dir := ""
	if job.file != "" && job.imported == notImported {
		dir = filepath.Dir(job.file)
	}
	for n, stem := 2, job.stem; ; n++ {
		path := r.format.path(r.Root, dir, stem)
		if r.Out != "" {
			path = filepath.Join(r.Out, filepath.Base(path))
		}
		if job.file != "" || r.Force || r.Print {
			return path
		}
		if info, err := regen.Inspect(path); err != nil || !info.Exists || info.Source == job.flow.Source {
			return path
		}
		stem = fmt.Sprintf("%s-%d", job.stem, n)
	}
}
