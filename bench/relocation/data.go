package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
)

// crawled is an element as the data files have it.
type crawled struct {
	Tag, ID, Name, Href, Alt, XPath, IDXPath string
	ClassList, VisibleText, NeighborText     []string
	Location                                 struct{ X, Y, Width, Height float64 }
}

func (c crawled) fingerprint() element.Fingerprint {
	at := c.Location
	return element.Fingerprint{
		Tag: c.Tag, ID: c.ID, FieldName: c.Name, Href: c.Href, Alt: c.Alt, XPath: c.XPath, IDXPath: c.IDXPath, Classes: c.ClassList,
		Text: strings.TrimSpace(strings.Join(c.VisibleText, " ")), Near: strings.Join(c.NeighborText, " "),
		Box: element.Box{X: int(at.X), Y: int(at.Y), Width: int(at.Width), Height: int(at.Height)},
	}
}

// A question is one old element, with what the matcher may see and the answer that it may not.
type question struct {
	old                element.Fingerprint
	others, candidates []element.Fingerprint
	answer             string // an XPath; empty if the element was removed
}

func (q question) isRight(candidate int) bool {
	chosen := q.candidates[candidate].XPath
	return q.answer != "" && (chosen == q.answer || path.Dir(chosen) == q.answer || chosen == path.Dir(q.answer))
}

// removed asks the same of a page without the element, its ancestors and its descendants.
func (q question) removed() question {
	left := slices.DeleteFunc(slices.Clone(q.candidates), func(c element.Fingerprint) bool {
		return strings.HasPrefix(c.XPath+"/", q.answer+"/") || strings.HasPrefix(q.answer, c.XPath+"/")
	})
	return question{old: q.old, others: q.others, candidates: left}
}

// readSites returns the questions of each file in a folder.
func readSites(folder string) ([][]question, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.json"))
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("%s has no .json files", folder)
	}
	sites := make([][]question, len(files))
	for i, file := range files {
		if sites[i], err = readSite(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return sites, nil
}

func readSite(file string) ([]question, error) {
	var site struct {
		Pairs []struct {
			Old      crawled
			NewXPath string `json:"new_xpath"`
		}
		Candidates []crawled
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &site)
	}
	var candidates, olds []element.Fingerprint
	for _, c := range site.Candidates {
		candidates = append(candidates, c.fingerprint())
	}
	for _, pair := range site.Pairs {
		olds = append(olds, pair.Old.fingerprint())
	}
	questions := make([]question, len(olds))
	for i, old := range olds {
		questions[i] = question{old, slices.Delete(slices.Clone(olds), i, i+1), candidates, site.Pairs[i].NewXPath}
	}
	return questions, err
}
