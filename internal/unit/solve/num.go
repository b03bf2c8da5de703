package solve

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A num is an exact rational. Nearly all are small integers, which must not allocate.
// Booleans are 0 and 1.
type num struct {
	i int64
	r *big.Rat // nil exactly when the value is an integer of magnitude below smallLimit
}

const (
	smallLimit = 1 << 62
	maxBits    = 8192 // stops repeated squaring from filling the memory
)

var zero, one = small(0), small(1)

func small(i int) num { return num{i: int64(i)} }

func truth(b bool) num {
	if b {
		return one
	}
	return zero
}

func fromInt64(i int64) num {
	if i > -smallLimit && i < smallLimit {
		return num{i: i}
	}
	return num{r: new(big.Rat).SetInt64(i)}
}

func fromInt(i *big.Int) num { return fromRat(new(big.Rat).SetInt(i)) }

func fromRat(r *big.Rat) num {
	if r.IsInt() && r.Num().BitLen() <= 62 {
		return num{i: r.Num().Int64()}
	}
	if r.Num().BitLen() > maxBits || r.Denom().BitLen() > maxBits {
		panic(tooLarge)
	}
	return num{r: r}
}

// parseNum reads an integer, a decimal or a fraction of moderate size.
func parseNum(text string) (num, bool) {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return fromInt64(i), true
	}
	// big.Rat would expand a huge exponent before we could refuse it.
	if at := strings.IndexAny(text, "eEpP"); len(text) > maxBits/3 || at >= 0 && len(text)-at > 6 {
		return zero, false
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok || r.Num().BitLen() > maxBits || r.Denom().BitLen() > maxBits {
		return zero, false
	}
	return fromRat(r), true
}

func (a num) rat() *big.Rat {
	if a.r != nil {
		return a.r
	}
	return new(big.Rat).SetInt64(a.i)
}

func (a num) isInt() bool { return a.r == nil || a.r.IsInt() }

func (a num) float() float64 {
	if a.r == nil {
		return float64(a.i)
	}
	f, _ := a.r.Float64()
	return f
}

func (a num) sign() int {
	if a.r == nil {
		return cmp.Compare(a.i, 0)
	}
	return a.r.Sign()
}

func (a num) cmp(b num) int {
	switch {
	case a.r == nil && b.r == nil:
		return cmp.Compare(a.i, b.i)
	case a.isInt() && b.isInt():
		return a.rat().Num().Cmp(b.rat().Num())
	}
	return a.rat().Cmp(b.rat())
}

func (a num) add(b num) num {
	if a.r == nil && b.r == nil {
		return fromInt64(a.i + b.i)
	}
	return fromRat(new(big.Rat).Add(a.rat(), b.rat()))
}

func (a num) neg() num {
	if a.r == nil {
		return num{i: -a.i}
	}
	return num{r: new(big.Rat).Neg(a.r)}
}

func (a num) sub(b num) num { return a.add(b.neg()) }

func (a num) abs() num {
	if a.sign() < 0 {
		return a.neg()
	}
	return a
}

func (a num) mul(b num) num {
	if a.r == nil && b.r == nil && math.Abs(float64(a.i)*float64(b.i)) < smallLimit/2 {
		return num{i: a.i * b.i}
	}
	return fromRat(new(big.Rat).Mul(a.rat(), b.rat()))
}

// quo is exact division. Like floorDiv it makes a zero divisor yield 0, as the path rules it out.
func (a num) quo(b num) num {
	if b.sign() == 0 {
		return zero
	}
	return fromRat(new(big.Rat).Quo(a.rat(), b.rat()))
}

func (a num) floor() num {
	if a.isInt() {
		return a
	}
	return fromInt(new(big.Int).Div(a.r.Num(), a.r.Denom()))
}

func (a num) floorDiv(b num) num {
	if a.r != nil || b.r != nil || b.i == 0 {
		return a.quo(b).floor()
	}
	q := a.i / b.i
	if a.i%b.i != 0 && (a.i < 0) != (b.i < 0) {
		q--
	}
	return num{i: q}
}

func (a num) mod(b num) num { return a.sub(a.floorDiv(b).mul(b)) }

func (a num) bit(i int) bool {
	if a.r == nil {
		return a.i>>min(i, 63)&1 == 1
	}
	return a.r.Num().Bit(i) == 1
}

func (a num) bitLen() int { return a.rat().Num().BitLen() }

// sqrt is exact for squares, and otherwise far more precise than a float.
func (a num) sqrt() num {
	if a.sign() <= 0 {
		return zero
	}
	n := new(big.Int).Mul(a.rat().Num(), a.rat().Denom())
	n.Sqrt(n.Lsh(n, 160))
	return fromRat(new(big.Rat).SetFrac(n, new(big.Int).Lsh(a.rat().Denom(), 80)))
}

func power(base, exp int) num {
	if exp < 0 {
		return one.quo(power(base, -exp))
	}
	return fromInt(new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exp)), nil))
}

func (a num) String() string {
	if a.r == nil {
		return strconv.FormatInt(a.i, 10)
	}
	return a.r.RatString()
}

// decimal spells a real without an exponent: exactly if that is short, else as the nearest float.
func (a num) decimal() string {
	if a.isInt() {
		return a.String()
	}
	if places, exact := a.r.FloatPrec(); exact && places <= 30 {
		return a.r.FloatString(places)
	}
	return strconv.FormatFloat(a.float(), 'f', -1, 64)
}
