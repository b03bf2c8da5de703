package solve

// A value is that of one input: text for a string, else n.
type value struct {
	n    num
	text []rune
}

// filler stands at every position that nothing constrains.
const filler = 'a'

// An evaluator computes nodes for given inputs. It keeps its results in the nodes.
type evaluator struct {
	d      *dag
	inputs []input
	env    []value
	epoch  int
	effort int // grows with each node computed, by about one for 10 ns
}

func (e *evaluator) use(env []value) {
	e.env = env
	e.epoch++
}

func (e *evaluator) is(n *node) bool { return e.eval(n).i != 0 }

func (e *evaluator) eval(n *node) num {
	if n.op != opConst && n.epoch != e.epoch {
		n.val = e.compute(n)
		n.epoch = e.epoch
		e.effort++
		if n.val.r != nil {
			e.effort += 40 + n.val.bitLen()/4
		}
	}
	return n.val
}

func (e *evaluator) compute(n *node) num {
	switch n.op {
	case opVar:
		if e.inputs[n.aux].isText() {
			return small(len(e.env[n.aux].text))
		}
		return e.env[n.aux].n
	case opAt:
		if i, text := e.eval(n.a), e.env[n.aux].text; i.r == nil && i.i >= 0 && i.i < int64(len(text)) {
			return small(int(text[i.i]))
		}
		return small(int(min(filler, e.inputs[n.aux].maxChar)))
	case opNot:
		return truth(!e.is(n.a))
	case opAnd:
		return truth(e.is(n.a) && e.is(n.b))
	case opOr:
		return truth(e.is(n.a) || e.is(n.b))
	case opIte:
		if e.is(n.a) {
			return e.eval(n.b)
		}
		return e.eval(n.c)
	case opFloor:
		return e.eval(n.a).floor()
	case opSqrt:
		return e.eval(n.a).sqrt()
	case opBit:
		return truth(e.eval(n.a).bit(n.aux))
	case opIn:
		return truth(e.d.classes[n.aux].holds(e.eval(n.a)))
	}
	a, b := e.eval(n.a), e.eval(n.b)
	switch n.op {
	case opEq:
		return truth(a.cmp(b) == 0)
	case opLe:
		return truth(a.cmp(b) <= 0)
	case opAdd:
		return a.add(b)
	case opMul:
		return a.mul(b)
	case opQuo:
		return a.quo(b)
	case opDiv:
		return a.floorDiv(b)
	default:
		return a.mod(b)
	}
}
