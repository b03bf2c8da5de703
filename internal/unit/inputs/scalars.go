package inputs

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/unit"
)

const (
	dateLayout     = "2006-01-02"
	dateTimeLayout = "2006-01-02T15:04:05"
	timeLayout     = "15:04:05"
	utcSuffix      = "+00:00"
	daySeconds     = 86_400
)

// usualMoment is the date and time that inputs stay near; the pinned clock starts there too.
var usualMoment = time.Date(2024, time.January, 15, 12, 0, 0, 0, time.UTC)

func text(s string) *unit.Value   { return unit.Scalar(unit.Str, s) }
func integer(n int64) *unit.Value { return unit.Scalar(unit.Int, strconv.FormatInt(n, 10)) }

func isText(v *unit.Value) bool { return v.Kind == unit.Str || v.Kind == unit.Bytes }

func isNumber(v *unit.Value) bool {
	return v.Kind == unit.Int || v.Kind == unit.Float || v.Kind == unit.Decimal
}

func isTime(v *unit.Value) bool {
	return v.Kind == unit.Date || v.Kind == unit.DateTime || v.Kind == unit.Time || v.Kind == unit.Duration
}

// IsCollection reports whether v has a length that a term can stand for.
func IsCollection(v *unit.Value) bool {
	switch v.Kind {
	case unit.List, unit.Tuple, unit.Set, unit.FrozenSet, unit.Dict:
		return true
	}
	return false
}

// textOf makes a Str or Bytes value. Bytes cannot hold a code point above 255.
func textOf(kind unit.Kind, s string) *unit.Value {
	if kind == unit.Bytes {
		s = strings.Map(func(r rune) rune { return r & 0xff }, s)
	}
	return unit.Scalar(kind, s)
}

// Number is a number, or a date as days and a time or duration as seconds, counted from 1970.
func Number(v *unit.Value) float64 {
	switch v.Kind {
	case unit.Date:
		t, _ := time.Parse(dateLayout, v.Text)
		return float64(t.Unix() / daySeconds)
	case unit.DateTime:
		t, err := time.Parse(time.RFC3339, v.Text)
		if err != nil {
			t, _ = time.Parse(dateTimeLayout, v.Text)
		}
		return float64(t.Unix())
	case unit.Time:
		t, _ := time.Parse(timeLayout, v.Text)
		return float64(t.Hour()*3600 + t.Minute()*60 + t.Second())
	}
	f, _ := strconv.ParseFloat(v.Text, 64)
	return f
}

// Range returns the bounds of Number for a kind of time; ok is false for other kinds.
func Range(kind unit.Kind) (low, high int64, ok bool) {
	const firstDay, lastDay = -719_161, 2_932_895 // the years 1 to 9999
	switch kind {
	case unit.Date:
		return firstDay, lastDay, true
	case unit.DateTime:
		return firstDay * daySeconds, lastDay * daySeconds, true
	case unit.Time:
		return 0, daySeconds - 1, true
	case unit.Duration:
		return -1e12, 1e12, true
	}
	return 0, 0, false
}

// withNumber returns a value of like's kind whose Number is n, as nearly as that kind allows.
func withNumber(like *unit.Value, n float64) *unit.Value {
	if like.Kind != unit.Float && (math.IsNaN(n) || math.IsInf(n, 0)) {
		n = 0
	}
	if low, high, ok := Range(like.Kind); ok {
		n = math.Round(min(max(n, float64(low)), float64(high)))
	}
	spelled := ""
	switch like.Kind {
	case unit.Date:
		spelled = time.Unix(int64(n)*daySeconds, 0).UTC().Format(dateLayout)
	case unit.DateTime:
		spelled = time.Unix(int64(n), 0).UTC().Format(dateTimeLayout)
		if len(like.Text) > len(dateTimeLayout) && strings.ContainsAny(like.Text[len(dateTimeLayout):], "+-") {
			spelled += utcSuffix
		}
	case unit.Time:
		spelled = time.Unix(int64(n), 0).UTC().Format(timeLayout)
	case unit.Float:
		spelled = spellFloat(n)
	case unit.Decimal:
		spelled = strconv.FormatFloat(tidy(n)+0, 'f', -1, 64)
	default:
		whole, _ := big.NewFloat(math.Round(n)).Int(nil)
		spelled = whole.String()
	}
	return unit.Scalar(like.Kind, spelled)
}

// tidy removes the noise that binary arithmetic leaves in the last digits.
func tidy(f float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', 12, 64), 64)
	return rounded
}

func spellFloat(f float64) string {
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// FromTerm returns a scalar of like's kind from the text of a constant term.
func FromTerm(like *unit.Value, spelled string) *unit.Value {
	if like.Kind == unit.Float || isTime(like) {
		n, _ := strconv.ParseFloat(spelled, 64)
		return withNumber(like, n)
	}
	return unit.Scalar(like.Kind, spelled)
}

// ToTerm spells a scalar as a constant term.
func ToTerm(v *unit.Value) string {
	if isTime(v) {
		return strconv.FormatInt(int64(math.Floor(Number(v))), 10)
	}
	return v.Text
}

// converted returns v as a value of like's kind where the two are close kin, and else v itself.
func converted(v, like *unit.Value) *unit.Value {
	switch {
	case v.Kind == like.Kind:
	case isText(v) && isText(like):
		return textOf(like.Kind, v.Text)
	case isNumber(v) && isNumber(like) && (like.Kind != unit.Int || Number(v) == math.Trunc(Number(v))):
		return withNumber(like, Number(v))
	}
	return v.Clone()
}
