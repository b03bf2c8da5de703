// Package shard splits work over the jobs of a CI matrix.
package shard

import (
	"fmt"
	"hash/fnv"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

// Shard is part Index, from 1, of Count parts. The zero value is the whole.
type Shard struct{ Index, Count int }

var form = lazyre.New(`^\d{1,6}/\d{1,6}$`)

// Parse reads "I/N". An empty text is the whole.
func Parse(text string) (s Shard, err error) {
	if text == "" {
		return s, nil
	}
	_, _ = fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count) // the form is checked next
	if !form.MatchString(text) || s.Index < 1 || s.Index > s.Count {
		return Shard{}, diag.New("%q is not a shard", text).Hint("write I/N with I from 1 to N, such as 2/4")
	}
	return s, nil
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Has goes by the name alone, so that adding one piece of work moves no other to another shard.
func (s Shard) Has(name string) bool {
	if s.Count == 0 {
		return true
	}
	h := fnv.New32a()
	_, _ = h.Write([]byte(name))
	return int(h.Sum32()>>8)%s.Count == s.Index-1
}
