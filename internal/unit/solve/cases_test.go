package solve

import (
	"fmt"
	"strings"
	"testing"
)

// anySolution is for a case with several good answers.
const anySolution = "*"

type solveCase struct{ name, current, literals, want string }

func allDigits(s string, n int) string {
	path := fmt.Sprintf("(eq (len %s) %d)", s, n)
	for i := range n {
		path += fmt.Sprintf(`(le "0" (char (code %[1]s %[2]d))) (le (char (code %[1]s %[2]d)) "9")`, s, i)
	}
	return path
}

func chain(n int, first string, next func(i int, sofar string) string) string {
	for i := range n {
		first = next(i, first)
	}
	return first
}

func digitAt(s string, i int) string { return fmt.Sprintf("(parseint |10| (char (code %s %d)))", s, i) }

func luhn(s string, n int) string {
	return allDigits(s, n) + "(eq 0 (mod " + chain(n, "0", func(i int, sum string) string {
		d := digitAt("(reverse "+s+")", i)
		if i%2 == 1 {
			d = fmt.Sprintf("(ite (lt 9 (mul 2 %[1]s)) (sub (mul 2 %[1]s) 9) (mul 2 %[1]s))", d)
		}
		return "(add " + sum + " " + d + ")"
	}) + " 10))"
}

func civilDate() string {
	era := "(mod (add x 719468) 146097)"
	year := fmt.Sprintf("(floordiv (sub (add (sub %[1]s (floordiv %[1]s 1460)) (floordiv %[1]s 36524)) (floordiv %[1]s 146096)) 365)", era)
	day := fmt.Sprintf("(sub %s (sub (add (mul 365 %[2]s) (floordiv %[2]s 4)) (floordiv %[2]s 100)))", era, year)
	month := "(floordiv (add (mul 5 " + day + ") 2) 153)"
	return fmt.Sprintf("(le 0 x) (le x 2900000) (eq %s 11) (eq (sub %s (floordiv (add (mul 153 %[1]s) 2) 5)) 28)", month, day)
}

const (
	afterColon = `(slice s (add (find s ":" 0) 1) (len s))`
	stripped   = `(slice s (leading |\s| s) (sub (len s) (trailing |\s| s)))`
	berth      = `(matches |^(?:[A-H]{2}-\p{Nd}{4}(?:/(?:north¦south))?)$| s)`
	bare       = `(without |[ \-]| s)`
)

var solveCases = []solveCase{
	{"boundary", "x=3", "(lt 20 x)", "x=21"},
	{"boundary from above", "x=500", "(lt x 100)", "x=99"},
	{"computed boundary", "x=3", "(lt 1000 (mul x 7))", "x=143"},
	{"one of two changes", "x=3,y=40", "(lt x y) (eq (add x y) 1077)", "y=1074"},
	{"unrelated path", "x=3,y=9", "(eq y 1) (eq x 4)", "x=4"},
	{"linear system", "", "(eq (add x y) 0) (eq (sub x y) 246)", "x=123,y=-123"},
	{"boolean", "", "(not (eq x 1)) (and b (le 0 x))", "b=true"},
	{"huge", "", "(eq (sub x 7) 100000000000000000000000)", "x=100000000000000000000007"},
	{"negative divisor", "x=1,y=1", "(not (eq y 0)) (eq (floordiv x y) -4113) (eq (mod x y) -29)", anySolution},
	{"negative dividend", "x=1,y=1", "(not (eq y 0)) (eq (floordiv x y) -977) (eq (mod x y) 53)", anySolution},
	{"truncated", "", "(eq (truncdiv x 7) -30) (eq (rem x 7) -4)", "x=-214"},
	{"product", "x=2,y=2", "(lt 1 x) (lt 1 y) (eq (mul x y) 391)", anySolution},
	{"square", "", "(le 0 x) (eq (pow x 2) 15129)", "x=123"},
	{"exponent", "", "(eq (pow 2 x) 4096)", "x=12"},
	{"half", "", "(eq (mul 0.5 x) 30864.0)", "x=61728"},
	{"leap day", "x=19000", civilDate(), anySolution},
	{"distant leap day", "x=19000", "(eq (floordiv (add x 719468) 146097) 9) (lt 700000 (add x y)) (eq y 0)" + civilDate(), anySolution},
	{"real between", "u=0.15", "(lt 0.1 u) (lt u 0.2) (lt 0.17 u)", "u=0.18"},
	{"real ratio", "u=70,v=2", "(lt 0 v) (le 18.5 (div u (mul v v))) (lt (div u (mul v v)) 18.7)", anySolution},
	{"irrational", "u=1", "(lt 0 u) (eq (mul u u) 2)", "u=1.414213562373095048801688724209"},
	{"third", "", "(eq (mul u 3) 1)", "u=0.3333333333333333"},
	{"root", "", "(le 0 u) (eq (sqrt u) 12.5)", "u=156.25"},
	{"half to even", "", "(eq (sub u (floor u)) 0.5) (eq (round u) 42) (lt u 42)", "u=41.5"},
	{"beyond whole floats", "", "(lt 100000000000000000000.0 u)", "u=200000000000000000000"},
	{"not a number", "u=nan", "(lt u 5)", "u=0"},
	{"mask", "", "(eq (bitand x 65280) 4608)", anySolution},
	{"xor", "", "(eq (bitxor x 23130) 4660)", "x=18542"},
	{"xorshift", "", "(le 0 x) (lt x 65536) (eq (bitxor x (shr x 3)) 48879)", anySolution},
	{"two masks", "", "(eq (bitand x y) 12) (eq (bitor x y) 1021) (lt x y)", anySolution},
	{"shift by input", "", "(le 0 x) (eq (shl 3 x) 3072)", "x=10"},

	{"prefix", "s=hello", `(prefix s "ORD::")`, "s=ORD::hello"},
	{"ticket", "s=ORD::/eu", `(prefix s "ORD::") (suffix s "/eu") (eq (len s) 14) (eq (slice s 7 9) "Zq")`, anySolution},
	{"long", "s=ab", `(prefix s "ab") (lt 200 (len s))`, "s=ab" + strings.Repeat("a", 199)},
	{"long with suffix", "s=ab", `(suffix s "b") (lt 3000 (len s))`, anySolution},
	{"too long", "", "(lt 6000 (len s))", "unsat"},
	{"voucher", "s=00000000", allDigits("s", 8) + "(eq 4242 (mod " + chain(8, "0", func(i int, sum string) string {
		return fmt.Sprintf("(sub (add (mul %s 7) (code s %d)) 48)", sum, i)
	}) + " 9973))", anySolution},
	{"luhn", "s=4111111111111112", luhn("s", 16), anySolution},
	{"luhn with separators", "s=4111-1111 1111-1112", luhn(bare, 16), anySolution},
	{"isbn", "s=1000000000", allDigits("s", 10) + `(prefix s "1") (eq 0 (mod ` + chain(10, "0", func(i int, sum string) string {
		return fmt.Sprintf("(add %s (mul %d %s))", sum, 10-i, digitAt("s", i))
	}) + " 11))", anySolution},
	{"astral", "s=xyz", `(eq (len s) 3) (eq (slice s 1 2) "🐙")`, "s=x🐙z"},
	{"quotes", "s=x", `(eq (slice s 1 (len s)) "é''\u{41}")`, `s=xé"\u{41}`},
	{"last plane", "s=x", "(suffix s \"\U000e0041\")", "s=x\U000e0041"},
	{"surrogate", "s=x", "(eq (len s) 1) (le 55296 (code s 0)) (le (code s 0) 57343)", "unsat"},
	{"pattern", "", berth, anySolution},
	{"group text", "s=AB-1234/north", berth + `(eq (slice s 0 2) "GC")`, "s=GC-1234/north"},
	{"group number", "s=AB-1234", berth + `(every |[0-9]| (slice s 3 7)) (eq (parseint |10| (slice s 3 7)) 7315)`, "s=AB-7315"},
	{"email", "s=a@b.co", `(matches |^[\w.]+@\w+(\.\w+)+$| s) (eq (count s ".") 3)`, anySolution},
	{"word and case", "s=x", `(prefix s "x") (matches |(?i)\bdrop\b| s)`, anySolution},
	{"port", "s=host:80", `(contains s ":") (matches |^[0-9]+$| ` + afterColon + `) (eq (parseint |10| ` + afterColon + `) 8443)`, "s=host:8443"},
	{"strip and upper", "s= no ", `(eq (upper ` + stripped + `) "YES")`, anySolution},
	{"strip and length", "s=ab", `(lt 30 (len ` + stripped + `))`, anySolution},
	{"separators", "s=12-34", `(contains s "-") (eq (len ` + bare + `) 10)`, anySolution},
	{"replace", "s=a", `(contains s "&") (eq (replace s "&" "&amp;") "a&amp;b")`, "s=a&b"},
	{"palindrome", "s=abcde", `(lt 4 (len s)) (eq s (reverse s))`, anySolution},
	{"two strings", "s=ab,t=cd", `(lt 1 (len t)) (eq (concat s "-" t) "left-right")`, "s=left,t=right"},
	{"order", "s=m,t=n", `(lt t s)`, anySolution},
	{"letter beyond ASCII", "s=a", `(eq (len s) 1) (every |\pL| s) (lt 127 (code s 0))`, anySolution},
	{"hexadecimal", "s=7f", `(matches |^[0-9a-f]+$| s) (eq (parseint |16| s) 48879)`, "s=beef"},
	{"decimal text", "s=1.5", `(matches |^-?\d+\.\d+$| s) (eq (parsereal s) -12.25)`, "s=-12.25"},
	{"digits", "", `(eq (digits x) "-4096")`, "x=-4096"},
	{"sum of codes", "s=abc", `(eq (len s) 3) (eq (add (add (code s 0) (code s 1)) (code s 2)) 120)`, anySolution},
	{"large text", "s=" + strings.Repeat("word ", 80), `(contains s " ") (eq (find s "=" 0) 7)`, anySolution},

	{"bounds", "x=9", "(lt 5 x) (lt x 3)", "proven"},
	{"parity", "", "(eq (mod x 2) 0) (eq (mod (add x y) 2) 0) (eq (mod y 2) 1)", "proven"},
	{"prefixes", "s=ab", `(prefix s "ab") (prefix s "b")`, "proven"},
	{"exact part", "s=abc", `(contains s "c") (prefix s "ab") (lt (len s) 2)`, "proven"},
	{"bounded scan", "s=1", `(every |[0-9]| s) (contains s "x")`, "unsat"},
	{"fixed length", "s=11", `(eq (len s) 2) (every |[0-9]| s) (contains s "x")`, "proven"},
	{"case mapping", "s=a", `(eq (len s) 1) (eq (upper s) "SS")`, "unsat"},
	{"bit width", "", "(lt (bitand x y) 0) (le 0 x)", "unsat"},
	{"real comparisons", "u=9", "(lt 5.0 u) (lt u 3.0)", "proven"},
	{"NaN escapes", "u=9", "(not (lt u 5.0)) (not (le 5.0 u))", "unsat"},
	{"rounding escapes", "", "(eq (add u 1) u)", "unsat"},
	{"unknown operation", "", "(eq (cosine x) 1)", "unknown"},
	{"wrong sort", "", "(eq (len x) 1)", "unknown"},
	{"wrong arity", "", "(lt x)", "unknown"},
	{"oversized goal", "", "(eq (pow x 5000) 1)", "unknown"},
	{"oversized path", "x=1", "(eq (pow x 5000) 1) (eq (mul x 2) 7)", "unsat"},
	{"hopeless", "x=1,y=1,z=1", "(lt 0 x) (lt 0 y) (eq (add (pow x 3) (pow y 3)) (pow z 3))", "unknown"},
}

func TestCases(t *testing.T) {
	s := started(t)
	for _, c := range solveCases {
		t.Run(c.name, func(t *testing.T) {
			q := query(t, c.current, c.literals)
			a := solved(t, s, q)
			got := spell(a)
			t.Logf("work %d: %.60q", a.Work, got)
			if a.TimedOut || c.want == anySolution && (a.Status != Sat || !satisfies(q, a.Values)) || c.want != anySolution && got != c.want {
				t.Errorf("got %.80q (timed out: %v), want %.80q", got, a.TimedOut, c.want)
			}
		})
	}
}

func BenchmarkSolve(b *testing.B) {
	s := started(b)
	for _, c := range solveCases {
		b.Run(c.name, func(b *testing.B) {
			q := query(b, c.current, c.literals)
			var a Answer
			for b.Loop() {
				clear(s.answers)
				clear(s.hopeless)
				a = solved(b, s, q)
			}
			b.ReportMetric(float64(a.Work), "work")
		})
	}
}

func BenchmarkReset(b *testing.B) {
	s, q := started(b), query(b, "", "(eq (add x y) 0) (eq (sub x y) 246)")
	for b.Loop() {
		s.Reset()
		solved(b, s, q)
	}
}
