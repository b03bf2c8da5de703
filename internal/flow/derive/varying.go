package derive

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/redact"
)

const (
	monthName = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?`
	weekday   = `(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}\.?,? )?`
	dayNumber = `\d{1,2}(?:st|nd|rd|th|\.)?`
	clockTime = `\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[\s\x{202f}]?[AaPp]\.?[Mm]\b\.?)?(?:Z| ?\(?(?:UTC|GMT)?[+-]\d\d:?\d\d\)?| UTC| GMT)?`
	dateForms = `\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d\b|\d{4}年\d\d?月\d\d?日|` +
		monthName + ` ` + dayNumber + `\b(?:,? \d{4})?|` + dayNumber + ` ` + monthName + `(?:,? \d{4})?|` + dayNumber + ` \pL{3,10} 20\d\d`
	timeUnit = `(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|years?)`
	elapsed  = `(?i:(?:about |less than |over )?(?:\d+|an?|a few) ?` + timeUnit + ` ago|just now|in a few seconds|\d+(?:\.\d+)? ?(?:ms|milliseconds)|\d+\.\d+ ?(?:s|seconds))\b`
)

var (
	momentPattern = lazyre.New(`\b(?:` + weekday + `(?:` + dateForms + `)(?:(?:T|,? |,? at )` + clockTime + `)?|` + clockTime + `|` + elapsed + `)`)
	datePattern   = lazyre.New(dateForms)
	uuidPattern   = lazyre.New(`^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`)
	yearPattern   = lazyre.New(`\b(?:19|20)\d\d`)
	slotPattern   = lazyre.New(`^\d\d?:(\d[05])(?:[^:]|$)`)
)

const uuidLength = 36

// findMoments returns the bounds of each date, time and duration that a clock may have made.
func findMoments(text string, now time.Time) [][]int {
	if !hasDigit(text) && !strings.Contains(text, " ago") && !strings.Contains(text, "ust now") && !strings.Contains(text, "few seconds") {
		return nil
	}
	return slices.DeleteFunc(momentPattern.FindAllStringIndex(text, -1), func(at []int) bool {
		return isFixedMoment(text[at[0]:at[1]], now)
	})
}

// isFixedMoment recognises data: a date in a distant year, or a round time such as an appointment has.
func isFixedMoment(text string, now time.Time) bool {
	if year, err := strconv.Atoi(yearPattern.FindString(text)); err == nil {
		return year < now.AddDate(0, -2, 0).Year() || year > now.AddDate(0, 2, 0).Year()
	}
	slot := slotPattern.FindStringSubmatch(text)
	if slot == nil {
		return false
	}
	// Nearly all time zones differ by half hours. A clock shows the action's minute, or one next to it.
	minute, _ := strconv.Atoi(slot[1])
	return (now.Minute()-minute+61)%30 > 2
}

// isOtherDay reports whether a text has a date, and that is not within a day of now in any order of its numbers.
func isOtherDay(text string, now time.Time) bool {
	date := datePattern.FindString(text)
	return date != "" && !slices.ContainsFunc(strings.FieldsFunc(date, func(r rune) bool { return !unicode.IsDigit(r) }), func(number string) bool {
		day, _ := strconv.Atoi(number)
		return day == now.Day() || day == now.AddDate(0, 0, -1).Day() || day == now.AddDate(0, 0, 1).Day()
	})
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func startsWithUUID(text string) bool {
	return len(text) >= uuidLength && text[8] == '-' && uuidPattern.MatchString(text)
}

// isRandom reports whether a word was made by a machine. People do not switch so often between
// letters and digits, or between cases.
func isRandom(word string) bool {
	const shortestHash, shortestTimestamp = 7, 9
	if len(word) < shortestHash {
		return false
	}
	if isNumber(word) {
		return len(word) >= shortestTimestamp
	}
	digitSwitches, caseSwitches := 0, 0
	for i := 1; i < len(word); i++ {
		switch a, b := word[i-1], word[i]; {
		case !isAlphanumeric(a) || !isAlphanumeric(b):
			return false
		case isDigit(a) != isDigit(b):
			digitSwitches++
		case !isDigit(a) && (a >= 'a') != (b >= 'a'):
			caseSwitches++
		}
	}
	isHex := strings.Trim(strings.ToLower(word), "0123456789abcdef") == ""
	return isHex && digitSwitches > 0 || digitSwitches >= 3 || len(word) >= 10 && digitSwitches+caseSwitches > len(word)/2
}

// isOpaque reports whether a whole value, of a parameter or a key, is a number, an id, a time or a secret.
func isOpaque(value string) bool {
	if value == "" {
		return false
	}
	if isDigit(value[0]) && strings.Trim(value, "0123456789-+:./TZ ") == "" || redact.Contains(value) {
		return true
	}
	return startsWithUUID(value) || slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), isRandom)
}

func isSeparator(r rune) bool { return r >= utf8.RuneSelf || !isAlphanumeric(byte(r)) }

// words cuts a name or a path into lower-case singular words: /api/boardItems gives api, board, item.
func words(name string) []string {
	var found []string
	start := -1
	for i, r := range name + " " {
		if start >= 0 && (!unicode.IsLetter(r) || unicode.IsUpper(r) && 'a' <= name[i-1] && name[i-1] <= 'z') {
			found, start = append(found, singular(strings.ToLower(name[start:i]))), -1
		}
		if start < 0 && unicode.IsLetter(r) {
			start = i
		}
	}
	return found
}

func singular(word string) string {
	switch {
	case strings.HasSuffix(word, "ies"):
		return strings.TrimSuffix(word, "ies") + "y"
	case hasSuffix(word, []string{"sses", "xes", "ches", "shes"}):
		return strings.TrimSuffix(word, "es")
	case strings.HasSuffix(word, "ss"):
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// clip cuts a text to at most limit characters, at a space if there is one near the end.
func clip(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	cut := string([]rune(text)[:limit])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)/2 {
		return cut[:space]
	}
	return cut
}
