package jstest

import (
	"maps"
	"slices"
)

// Helpers returns the functions that the file has used so far, as JavaScript, and their names. It is for
// formats that hold scripts inside something else.
func (f *File) Helpers() (text string, names []string) {
	return f.library.text(f.used, false), f.HelperNames()
}

// HelperNames returns those names alone.
func (f *File) HelperNames() (names []string) {
	for _, h := range f.library.helpers {
		if f.used[h.name] && h.javaScript != "" {
			names = append(names, h.name)
		}
	}
	return names
}

// Variables returns the environment variables that the file needs so far, sorted.
func (f *File) Variables() []string { return slices.Sorted(maps.Keys(f.secrets)) }
