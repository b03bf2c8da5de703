// Package har reads an HTTP Archive as the requests of a timeline.
//
// It goes through the file twice: first to choose the requests of the application, and then to load those.
// So its memory does not grow with what the file holds besides.
package har

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/jsonstream"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// Options say which requests to take.
type Options struct {
	// Name is what messages call the file.
	Name string
	// Wanted picks requests by their addresses. nil takes those to the application's own site.
	Wanted func(address string) bool
	// Ignored says which requests no test would send, such as those of analytics.
	Ignored func(*timeline.Event) bool
	LastN   int // 0 is all
	// Redactor is given every event.
	Redactor *redact.Redactor
}

// Archive is what was read.
type Archive struct {
	// Events are redacted requests, in order. Each has its entry's File and Line.
	Events []timeline.Event
	// Notes say what was left out.
	Notes []string
}

// Read reads the archive at path in folder, which also has the bodies that are kept in files of their own.
func Read(ctx context.Context, folder fs.FS, path string, o Options) (*Archive, error) {
	file := source{folder, path, o.Name}
	s := newSurvey(o)
	creator, err := file.eachEntry(ctx, func(int) bool { return false }, s.add)
	if err != nil {
		return nil, err
	}
	chosen, notes, err := s.choose(creator)
	if err != nil {
		return nil, err
	}
	places := map[int]int{}
	for place, c := range chosen {
		places[c.index] = place
	}
	archive := &Archive{Events: make([]timeline.Event, len(chosen)), Notes: notes}
	var room budget
	left := len(chosen)
	isChosen := func(index int) bool {
		_, found := places[index]
		return found
	}
	_, err = file.eachEntry(ctx, isChosen, func(e *entry) error {
		if !isChosen(e.index) {
			return nil
		}
		if err := file.loadAttached(e); err != nil {
			return err
		}
		event := e.event()
		// The test sends them one after another, however they overlapped.
		event.Time = time.Unix(int64(places[e.index]), 0)
		if room.admit(&event, e) {
			archive.Events[places[e.index]] = event
		}
		if left--; left == 0 || room.isFull {
			return fs.SkipAll // the first reading has checked the rest
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.SkipAll) {
		return nil, err
	}
	archive.Events = slices.DeleteFunc(archive.Events, func(e timeline.Event) bool { return e.HTTP == nil })
	archive.Notes = append(archive.Notes, room.notes(len(archive.Events), len(chosen))...)
	if !slices.ContainsFunc(archive.Events, func(e timeline.Event) bool { return e.HTTP.ResponseBody != nil }) && room.unchecked == 0 {
		archive.Notes = append(archive.Notes, "The archive has no answer's body, so only statuses are checked, and no id or token is taken from one.")
	}
	archive.redact(o.Redactor)
	return archive, nil
}

// redact goes round again if it met a secret, which may stand in an earlier request too.
func (a *Archive) redact(r *redact.Redactor) {
	for round := 0; round == 0 || round == 1 && r.Learned() > 0; round++ {
		for i, e := range a.Events {
			a.Events[i] = r.Event(e)
		}
	}
	for i, note := range a.Notes {
		a.Notes[i] = r.Text(note)
	}
}

// A source is an archive's file.
type source struct {
	folder     fs.FS
	path, name string
}

// eachEntry visits every entry, with its bodies if withBodies says so. It returns the program that wrote the file.
func (s source) eachEntry(ctx context.Context, withBodies func(index int) bool, visit func(*entry) error) (creator string, err error) {
	file, err := s.folder.Open(s.path)
	if err != nil {
		return "", diag.At(diag.Pos{File: s.name}, "cannot read the file: %w", err)
	}
	defer func() { _ = file.Close() }()
	r, count, found := jsonstream.New(file, s.name), 0, false
	start := r.Pos()
	readEntry := func() {
		if e := readEntry(r, count, withBodies(count)); r.Err() == nil {
			r.Fail(visit(e))
		}
		r.Fail(ctx.Err())
		count++
	}
	members(r, fields{"log": func() {
		members(r, fields{
			"creator": func() { members(r, fields{"name": text(r, &creator, maxHeaders)}) },
			"entries": func() { found = true; r.Array(readEntry) },
		})
	}})
	if err := r.End(); err != nil || found {
		return creator, err
	}
	return "", diag.At(start, "this is not a HAR file: it has no log.entries")
}

// attachedName is a hash. With any name, someone's archive could put a file of the project into a request.
var attachedName = lazyre.New(`(^|/)[0-9a-f]{32,}(\.\w+)?$`)

// loadAttached reads the bodies that Playwright has put into files beside the archive.
func (s source) loadAttached(e *entry) error {
	for _, b := range []*body{&e.request.body, &e.response.body} {
		if b.file == "" || b.text != "" {
			continue
		}
		if !attachedName.MatchString(b.file) {
			return diag.At(e.pos, "this entry takes a body from %q, which is not a file that Playwright would have written", b.file).
				Hint("record with content: 'embed'")
		}
		file, err := s.folder.Open(b.file)
		var data []byte
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(file, maxBody+1))
			_ = file.Close()
		}
		if err != nil {
			return diag.At(e.pos, "cannot read the body that this entry keeps in another file: %w", err).
				Hint("keep the files that Playwright wrote beside the HAR file, or record with content: 'embed'")
		}
		b.text, b.encoding = string(data), ""
	}
	return nil
}

// listed names the first few of some things, in order.
func listed(names []string) string {
	const most = 6
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
