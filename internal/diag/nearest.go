package diag

import "strings"

// Nearest returns the known name with the fewest edits from name, or "" if none is known.
// Of equally near names the first wins.
func Nearest(name string, known []string) string {
	best, least := "", 0
	for _, candidate := range known {
		if d := edits(strings.ToLower(name), strings.ToLower(candidate)); best == "" || d < least {
			best, least = candidate, d
		}
	}
	return best
}

func edits(from, to string) int {
	target := []rune(to)
	row := make([]int, len(target)+1)
	for j := range row {
		row[j] = j
	}
	for _, a := range from {
		diagonal := row[0]
		row[0]++
		for j, b := range target {
			replace := diagonal
			if a != b {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(target)]
}
