package redact

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// A secret is a value, and what is known of it when it is met.
type secret struct {
	value string
	name  string // the name that it would like
	// spreads means that it is to be replaced wherever it appears.
	spreads bool
	// lasting means that a person chose it, and it is never forgotten to make room for tokens.
	lasting bool
}

const (
	// maxVault is in bytes. Beyond it the older half of the tokens is forgotten.
	maxVault  = 16 << 20
	entrySize = 150
	// A secret shorter than this counts only as a word of its own.
	minInsideWord = 12
	filterBits    = 20
)

// A vault holds the secrets met so far, and finds them in a time that does not grow with their number:
// at each place in a text, one bit says whether any secret may start with the next six bytes.
type vault struct {
	named   map[string]*secret // by value, with the name that it got
	order   []*secret
	size    int
	counts  map[string]int // by name: how many have wanted it
	learned int

	filter  []uint64
	buckets map[uint64]*bucket // by the first six bytes
}

type bucket struct {
	lengths []int // descending
	newest  []*secret
}

func newVault() *vault {
	return &vault{named: map[string]*secret{}, counts: map[string]int{}, buckets: map[uint64]*bucket{}}
}

func (v *vault) has(value string) bool { return v.named[value] != nil }

// name remembers a secret, and returns the name that all equal values get.
func (v *vault) name(s secret) string {
	known := v.named[s.value]
	if known == nil {
		if v.size > maxVault {
			v.forget()
		}
		known = &secret{value: strings.Clone(s.value), name: v.freeName(s.name)}
		v.keep(known)
	}
	known.lasting = known.lasting || s.lasting
	if s.spreads && !known.spreads && len(s.value) >= minSpread {
		known.spreads = true
		v.index(known)
		v.learned++
	}
	return known.name
}

func (v *vault) freeName(wanted string) string {
	v.counts[wanted]++
	if v.counts[wanted] == 1 {
		return wanted
	}
	// A variable may itself be called TOKEN_2.
	name := wanted + "_" + strconv.Itoa(v.counts[wanted])
	if v.counts[name] > 0 {
		return v.freeName(wanted)
	}
	return name
}

func (v *vault) keep(s *secret) {
	v.named[s.value], v.order, v.size = s, append(v.order, s), v.size+len(s.value)+entrySize
}

func (v *vault) forget() {
	old, room := v.order, maxVault/4
	v.named, v.buckets, v.order, v.size, v.filter = map[string]*secret{}, map[uint64]*bucket{}, nil, 0, nil
	for i, s := range old {
		if i < len(old)/2 {
			// Even passwords must not fill it.
			if room -= entrySize; !s.lasting || room < 0 {
				continue
			}
		}
		if v.keep(s); s.spreads {
			v.index(s)
		}
	}
}

const prefixMask = 1<<(8*minSpread) - 1

func filterBit(prefix uint64) uint64 { return prefix * 0x9e3779b97f4a7c15 >> (64 - filterBits) }

func (v *vault) index(s *secret) {
	var prefix uint64
	for i := range minSpread {
		prefix = prefix<<8 | uint64(s.value[i])
	}
	if v.filter == nil {
		v.filter = make([]uint64, 1<<filterBits/64)
	}
	bit := filterBit(prefix)
	v.filter[bit/64] |= 1 << (bit % 64)
	b := v.buckets[prefix]
	if b == nil {
		b = new(bucket)
		v.buckets[prefix] = b
	}
	if i, found := slices.BinarySearchFunc(b.lengths, len(s.value), func(a, b int) int { return b - a }); !found {
		b.lengths = slices.Insert(b.lengths, i, len(s.value))
	}
	const keptNewest = 16
	b.newest = append(b.newest[max(0, len(b.newest)+1-keptNewest):], s)
}

// find returns the places of remembered secrets, however they are encoded.
func (v *vault) find(text string, cut bool) []span {
	if v.filter == nil {
		return nil
	}
	const layers = 3 // such as JSON in a URL in JSON
	return v.findEscaped(text, cut, layers)
}

func (v *vault) findEscaped(text string, cut bool, layers int) []span {
	spans := append(v.findPlain(text, cut), v.findInBase64(text)...)
	if layers == 0 {
		return spans
	}
	for _, e := range escapings {
		if decoded := e.decode(text); decoded != text {
			spans = append(spans, e.locate(text, v.findEscaped(decoded, cut, layers-1))...)
		}
	}
	return spans
}

func (v *vault) findPlain(text string, cut bool) []span {
	var spans []span
	var prefix uint64
	for i := range len(text) {
		prefix = (prefix<<8 | uint64(text[i])) & prefixMask
		if bit := filterBit(prefix); v.filter[bit/64]&(1<<(bit%64)) == 0 || i+1 < minSpread {
			continue
		}
		if b := v.buckets[prefix]; b != nil {
			start := i + 1 - minSpread
			if s, end := v.match(b, text, start, cut); s != nil {
				spans = append(spans, span{start, end, *s})
			}
		}
	}
	return spans
}

func (v *vault) match(b *bucket, text string, start int, cut bool) (s *secret, end int) {
	for _, length := range b.lengths {
		if end = start + length; end > len(text) {
			continue
		}
		if s = v.named[text[start:end]]; s != nil && s.spreads && (length >= minInsideWord || standsAlone(text, start, end)) {
			return s, end
		}
	}
	// Bodies are cut, and runners shorten long values.
	for _, s := range slices.Backward(b.newest) {
		end = start
		for end < len(text) && end-start < len(s.value) && text[end] == s.value[end-start] {
			end++
		}
		rest := text[end:]
		if cut && rest == "" || end-start >= 10 && (strings.HasPrefix(rest, "..") || strings.HasPrefix(rest, "…")) {
			return s, end
		}
	}
	return nil, 0
}

func standsAlone(text string, start, end int) bool {
	joined := func(i int) bool { return i > 0 && i < len(text) && isAlnum(text[i-1]) && isAlnum(text[i]) }
	return !joined(start) && !joined(end)
}

var isBase64 = byteSet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_")

func byteSet(members string) *[256]bool {
	var all [256]bool
	for i := range len(members) {
		all[members[i]] = true
	}
	return &all
}

// findInBase64 takes a whole run of base64 that holds a secret for a secret of its own, because a test
// that sent the plain value in its place would be wrong.
func (v *vault) findInBase64(text string) []span {
	var spans []span
	for end := 0; end < len(text); end++ {
		start, capitals := end, 0
		for ; end < len(text) && isBase64[text[end]]; end++ {
			if isUpper(text[end]) {
				capitals++
			}
		}
		if end-start < minSpread*4/3 || capitals < 2 {
			continue
		}
		if inner := v.decodedSecret(text[start:end]); inner != nil {
			stop := end
			for stop < len(text) && stop < end+2 && text[stop] == '=' {
				stop++
			}
			spans = append(spans, span{start, stop, secret{value: text[start:stop], name: strings.TrimSuffix(inner.name, "_BASE64") + "_BASE64"}})
		}
	}
	return spans
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/")

func (v *vault) decodedSecret(run string) *secret {
	run = standardAlphabet.Replace(run)
	// The run may begin with something else, such as a path.
	for skipped := range 4 {
		encoded := run[skipped:]
		if len(encoded)%4 == 1 {
			encoded = encoded[:len(encoded)-1]
		}
		decoded, _ := base64.RawStdEncoding.DecodeString(encoded) // it has only the alphabet's letters
		if found := v.findPlain(string(decoded), false); len(found) > 0 {
			return &found[0].secret
		}
	}
	return nil
}
