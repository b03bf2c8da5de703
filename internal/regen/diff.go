package regen

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// hunk replaces the old items [start, end) with the new items [newStart, newEnd).
type hunk struct{ start, end, newStart, newEnd int }

// diff first pins the items that occur once on each side. The library's search gives up after about a
// hundred differences, which one regeneration of a large file exceeds.
func diff(a, b []string) []hunk {
	var hunks []hunk
	i, j := 0, 0
	for _, pin := range append(pins(a, b), [2]int{len(a), len(b)}) {
		if !slices.Equal(a[i:pin[0]], b[j:pin[1]]) {
			for _, d := range lcs.DiffLines(a[i:pin[0]], b[j:pin[1]]) {
				hunks = append(hunks, hunk{i + d.Start, i + d.End, j + d.ReplStart, j + d.ReplEnd})
			}
		}
		i, j = pin[0]+1, pin[1]+1
	}
	return hunks
}

// pins returns the longest run of unique items that a and b have in the same order, as index pairs.
func pins(a, b []string) [][2]int {
	unique := func(items []string) map[string]int {
		index := make(map[string]int, len(items))
		for i, item := range items {
			if _, seen := index[item]; seen {
				i = -1
			}
			index[item] = i
		}
		return index
	}
	inA, inB := unique(a), unique(b)
	type link struct {
		pair     [2]int
		previous *link
	}
	var tails []*link
	for i, item := range a {
		j, shared := inB[item]
		if !shared || j < 0 || inA[item] < 0 {
			continue
		}
		l := &link{pair: [2]int{i, j}}
		n := sort.Search(len(tails), func(k int) bool { return tails[k].pair[1] > j })
		if n > 0 {
			l.previous = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, nil)
		}
		tails[n] = l
	}
	pairs := make([][2]int, len(tails))
	if len(tails) > 0 {
		for k, l := len(tails)-1, tails[len(tails)-1]; l != nil; k, l = k-1, l.previous {
			pairs[k] = l.pair
		}
	}
	return pairs
}

// follow says where the gap before old item p is among the new items.
func follow(hunks []hunk, p int) int {
	shift := 0
	for _, h := range hunks {
		if p <= h.start {
			break
		}
		if p < h.end {
			return min(h.newStart+p-h.start, h.newEnd)
		}
		shift = h.newEnd - h.end
	}
	return p + shift
}
