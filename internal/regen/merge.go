package regen

import "slices"

// piece is a statement, or one line of it, with the blank lines before it.
type piece struct {
	key         string
	lead, lines []string
}

type splitter func(lang language, lines []string) []piece

// byStatement sees through reformatting.
func byStatement(lang language, lines []string) []piece {
	var pieces []piece
	for _, s := range statements(lang, lines) {
		pieces = append(pieces, piece{s.identity(), lines[s.start:s.first], lines[s.first:s.end]})
	}
	return pieces
}

// byLine sees inside long statements, such as a table of cases or a run of imports.
func byLine(lang language, lines []string) []piece {
	var pieces []piece
	for _, s := range statements(lang, lines) {
		start := s.start
		for i := s.first; i < s.end; i++ {
			// Within a statement a blank line may be part of a string.
			if s.imports != nil && blank(lines[i]) {
				continue
			}
			key := lines[i]
			if !s.isComment() {
				key = s.scope + s.owner + key
			}
			pieces = append(pieces, piece{key, lines[start:i], lines[i : i+1]})
			start = i + 1
		}
	}
	return pieces
}

func keysOf(pieces []piece) []string {
	keys := make([]string, len(pieces))
	for i, p := range pieces {
		keys[i] = p.key
	}
	return keys
}

// merge applies to ours, the person's version of base, the changes from base to theirs.
func merge(lang language, base, ours, theirs []string) ([]string, bool) {
	for _, split := range []splitter{byStatement, byLine} {
		pieces, ok := mergePieces(split(lang, base), split(lang, ours), split(lang, theirs))
		var lines []string
		for _, p := range pieces {
			lines = append(append(lines, p.lead...), p.lines...)
		}
		// Edits that do not overlap can still clash: a line added to a test that is gone would join its
		// neighbour. Keys name the enclosing blocks, so reading the result again shows that.
		if ok && slices.Equal(keysOf(split(lang, lines)), keysOf(pieces)) {
			return lines, true
		}
	}
	return nil, false
}

func mergePieces(base, ours, theirs []piece) ([]piece, bool) {
	baseKeys, ourKeys, theirKeys := keysOf(base), keysOf(ours), keysOf(theirs)
	mine := diff(baseKeys, ourKeys)
	var out []piece
	done, shift := 0, 0 // in ours: how much is copied, and how far its indexes are from those of base
	for _, h := range diff(baseKeys, theirKeys) {
		same := false
		for ; len(mine) > 0; mine = mine[1:] {
			m := mine[0]
			if m.start == h.start && m.end == h.end {
				if same = slices.Equal(ourKeys[m.newStart:m.newEnd], theirKeys[h.newStart:h.newEnd]); !same {
					return nil, false
				}
			} else if m.start >= h.end {
				break
			} else if m.end > h.start {
				return nil, false
			}
			shift = m.newEnd - m.end
		}
		if same {
			continue
		}
		out = append(out, ours[done:h.start+shift]...)
		out = append(out, theirs[h.newStart:h.newEnd]...)
		done = h.end + shift
		// The space before the next piece depends on what now precedes it.
		if done < len(ours) && h.newEnd < len(theirs) && ours[done].key == theirs[h.newEnd].key {
			ours[done].lead = theirs[h.newEnd].lead
		}
	}
	return append(out, ours[done:]...), true
}

// changedPercent is the number of lines changed, added or removed, per hundred lines of base. Counting
// by line overstates a reformatted file and counting by statement a long table, so the lower count holds.
func changedPercent(lang language, base, ours []string) int {
	filled := func(lines []string) []string { return slices.DeleteFunc(slices.Clone(lines), blank) }
	lines := 0
	for _, h := range diff(filled(base), filled(ours)) {
		lines += max(h.end-h.start, h.newEnd-h.newStart)
	}

	// Keys without scopes, so that renaming a test changes one line.
	keys := func(all []statement) (keys []string) {
		for _, s := range all {
			keys = append(keys, s.key)
		}
		return keys
	}
	a, b := statements(lang, base), statements(lang, ours)
	whole := 0
	for _, h := range diff(keys(a), keys(b)) {
		added := b[min(h.newEnd, h.newStart+h.end-h.start):h.newEnd]
		for _, s := range slices.Concat(a[h.start:h.end], added) {
			whole += s.end - s.first
		}
	}
	return min(100, 100*min(lines, whole)/max(1, len(filled(base))))
}
