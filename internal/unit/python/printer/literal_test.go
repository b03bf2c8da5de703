package printer

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/unit"
)

type generator struct{ *rand.Rand }

var fragments = []string{
	"a", "word ", "some more words ", " ", "  ", `"`, "'", `\`, `"""`, "\n", "\r", "\t", "\x00", "\x7f", "é", "e\u0301", "日本語", "हिन्दी", "😀",
	"\u00a0", "\u200b", "\u202e", "\u2028", "\ufeff", "\ufffd", "\U0010ffff", "\u0378", "{x}", "%s", "#", `\N`, `\u`,
}

func (g generator) text() string {
	// A few fragments at a time, so that long raw and long plain texts occur too.
	var out strings.Builder
	few := g.Perm(len(fragments))[:1+g.IntN(5)]
	for range g.IntN(1 << g.IntN(7)) {
		out.WriteString(fragments[few[g.IntN(len(few))]])
	}
	return out.String()
}

func (g generator) scalar() *unit.Value {
	day := fmt.Sprintf("%04d-%02d-%02d", 1+g.IntN(9999), 1+g.IntN(12), 1+g.IntN(28))
	clock := fmt.Sprintf("%02d:%02d:%02d", g.IntN(2)*9, g.IntN(2)*8, g.IntN(2)*59) + []string{"", ".000050"}[g.IntN(2)]
	var octets []rune
	for _, octet := range []byte(g.text()) {
		octets = append(octets, rune(octet))
	}
	choices := []*unit.Value{
		val(nil), val(g.IntN(2) == 0), val(g.IntN(2000) - 1000), val(g.text()), val(g.text()), val(g.text()),
		val(math.Float64frombits(g.Uint64())), val(g.NormFloat64() * math.Pow10(g.IntN(30)-10)),
		val([]float64{math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1e16, 1e-5, 5e-324}[g.IntN(6)]),
		unit.Scalar(unit.Bytes, string(octets)),
		unit.Scalar(unit.Decimal, []string{"1.50", "-0", "12", "1E+3", "-Infinity"}[g.IntN(5)]),
		unit.Scalar(unit.Date, day), unit.Scalar(unit.Time, clock),
		unit.Scalar(unit.DateTime, day+"T"+clock+[]string{"", "+00:00", "-05:30"}[g.IntN(3)]),
		unit.Scalar(unit.Duration, fmt.Sprintf("%d.%06d", g.IntN(1e6)-5e5, g.IntN(2)*250)),
		unit.Scalar(unit.Path, "a/"+g.text()),
	}
	return choices[g.IntN(len(choices))]
}

func (g generator) value(depth int) *unit.Value {
	if depth == 0 || g.IntN(2) == 0 {
		return g.scalar()
	}
	v := of([]unit.Kind{unit.List, unit.Tuple, unit.Dict, unit.Set, unit.FrozenSet}[g.IntN(5)])
	for i := range g.IntN(4) {
		switch v.Kind {
		case unit.Set, unit.FrozenSet:
			v.Items = append(v.Items, val(fmt.Sprint(i, g.text())))
		case unit.Dict:
			v.Keys = append(v.Keys, val(fmt.Sprint("key", i)))
			fallthrough
		default:
			v.Items = append(v.Items, g.value(depth-1))
		}
	}
	return v
}

// Python builds each value from its wire form, and compares that with the printed literal.
func TestLiteralsEvaluateToTheirValues(t *testing.T) {
	const seed = 1
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	values := []*unit.Value{unit.Scalar(unit.Int, "-"+strings.Repeat("7", maxDigits+1)), unit.Scalar(unit.Int, strings.Repeat("7", 85))}
	for range 300 {
		values = append(values, g.value(3))
	}
	tests := group("literal")
	for i, v := range values {
		tests.Tests = append(tests.Tests, test(fmt.Sprint(i), fn("decode:checked", "index", i, "value"+strings.Repeat("=", i%2), v),
			gives(v), func(t *unit.Test) { t.Doc = g.text() }))
	}
	folder, _ := project(t, variants("literals", suite("decode", tests), Options{ImportRoot: "../modules"}))
	wire, err := json.Marshal(values)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, "values.json"), wire, 0o644))
	run(t, folder, "ruff", "check", "--isolated", "--no-cache", ".")
	run(t, folder, "ruff", "format", "--isolated", "--no-cache", "--diff", ".")
	for _, python := range pythons() {
		run(t, folder, python, "-W", "error", "-m", "unittest", "test_literals_unittest", "test_literals_unittest_tables")
	}
	run(t, folder, "python3", "-m", "pytest", "-q", "--assert=plain", "test_literals_pytest.py")
}
