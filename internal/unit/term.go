package unit

// Sort is the type of a term.
type Sort string

// The sorts. Bytes are strings of code points below 256; dates, enum members and the lengths of
// collections are integers; floats and decimals are reals.
const (
	SortBool Sort = "bool"
	SortInt  Sort = "int"
	SortReal Sort = "real"
	SortStr  Sort = "str"
)

// Term is one node of an expression over the inputs. Args index earlier terms of the same list.
// Integers and reals may be mixed in any numeric operation. A class is one character class in
// RE2 syntax, such as `[0-9]` or `[^ \-]`.
//
//	var                        the input whose Value.Var is Text
//	const                      Text: "true", "-12", a real as big.Rat reads it, or the string itself
//	not, and, or               and and or take any number of arguments
//	ite(c, a, b)               any sort
//	eq(a, b)                   two numbers, two strings or two booleans
//	lt(a, b), le(a, b)         two numbers, or two strings by code point
//	add, sub, mul, neg, abs
//	div(a, b)                  exact; a real
//	floordiv(a, b), mod(a, b)  floored: the remainder has b's sign; integers or reals
//	truncdiv(a, b), rem(a, b)  truncated: the remainder has a's sign
//	pow(a, b), sqrt(a)
//	floor, ceil, trunc, round  from a real to an integer; round takes halves to the even one
//	bitand, bitor, bitxor, shl, shr   on integers in two's complement, of unlimited width
//	len(s)
//	concat(s...)
//	slice(s, from, to)         a negative index counts from the end; both are clamped
//	code(s, i)                 the code point at i, where 0 <= i < len(s)
//	char(n)                    the string of one code point
//	prefix(s, p), suffix(s, p), contains(s, p)
//	find(s, p, from)           the first index of p at or after from (>= 0), or -1
//	rfind(s, p)                the last index of p, or -1
//	count(s, p)                occurrences that do not overlap; p is not empty
//	lower(s), upper(s), reverse(s)
//	replace(s, old, new)       every occurrence; old and new are constants, old not empty
//	without(s)                 s less the characters of the class in Text
//	leading(s), trailing(s)    how many characters at that end are of the class in Text
//	every(s)                   whether all characters, if any, are of the class in Text
//	matches(s)                 whether the RE2 expression in Text is found in s (it may be anchored)
//	parseint(s)                the value of optionally signed digits in the base in Text
//	parsereal(s)               the value of optionally signed digits with an optional point
//	digits(n)                  an integer in decimal, with "-" if negative
//
// A probe puts an operation's precondition (a divisor that is not zero, an index in range, text
// that parses) on the path before it uses the result.
type Term struct {
	Op   string `json:"o"`
	Sort Sort   `json:"s"`
	Args []int  `json:"a,omitempty"`
	Text string `json:"v,omitempty"`
}
