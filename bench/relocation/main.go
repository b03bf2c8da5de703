// Command relocation scores the healer's matcher on labelled pairs of old and new page elements.
// docs/benchmarks.md describes the data.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/testwright/testwright/internal/flow/heal/match"
)

type counts struct {
	Pairs         int `json:"pairs"`
	Top1          int `json:"top1"`
	Right         int `json:"right"`
	Wrong         int `json:"wrong"`
	Refused       int `json:"refused"`
	RemovedHealed int `json:"removed_healed"`
}

func (q question) rank(weights *match.Evidence) []match.Candidate {
	return match.NewPage(q.candidates).RankBy(weights, q.old, q.others)
}

func (c *counts) add(weights *match.Evidence, questions []question) {
	for _, q := range questions {
		c.Pairs++
		ranked := q.rank(weights)
		right := len(ranked) > 0 && q.isRight(ranked[0].Index)
		if right {
			c.Top1++
		}
		switch {
		case len(ranked) == 0 || !ranked[0].Accepted():
			c.Refused++
		case right:
			c.Right++
		default:
			c.Wrong++
		}
		if left := q.removed().rank(weights); len(left) > 0 && left[0].Accepted() {
			c.RemovedHealed++
		}
	}
}

func run() (any, error) {
	refit := flag.Bool("fit", false, "fit the weights afresh, and score each site by weights fitted to the others")
	flag.Parse()
	if flag.NArg() != 1 {
		return nil, fmt.Errorf("usage: go run ./bench/relocation [-fit] DIR")
	}
	sites, err := readSites(flag.Arg(0))
	if err != nil {
		return nil, err
	}
	var total counts
	if !*refit {
		total.add(&match.Weights, slices.Concat(sites...))
		return total, nil
	}
	examples := make([][]example, len(sites))
	for i, site := range sites {
		examples[i] = examplesOf(site)
	}
	for i, site := range sites {
		total.add(fit(slices.Concat(slices.Delete(slices.Clone(examples), i, i+1)...)), site)
	}
	return map[string]any{"cross_validated": total, "weights": fit(slices.Concat(examples...))}, nil
}

func main() {
	result, err := run()
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}
