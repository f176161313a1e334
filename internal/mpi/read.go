package mpi

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/chunked"
	"github.com/boomgate/boomgate/internal/textio"
)

// syntheticMark starts the comment by which a written trace stays known as synthetic.
const syntheticMark = "// synthetic "

// parser reads one statement after another. It keeps only its first fault, and
// goes on to the end of the statement, so that its steps need not each return an error.
type parser struct {
	*textio.Lines
	program *Program
	err     error

	words      []string   // what is left of the current line
	room       [16]string // for the words of a usual line
	inComment  bool       // within /* */
	titleLines int        // that were skipped before num_ranks

	hasBlock []bool // by rank; nil before num_ranks

	// Of the open block.
	rank    int // outside if there is none
	labels  map[string]OpID
	repeats map[string]int                   // the line in which a label stands for the second time
	ahead   chunked.List[labelledDependency] // those that stand above one of their labels
}

const outside = -1

// labelledDependency is a dependency as the file has it.
type labelledDependency struct {
	op, on  string
	onStart bool
	line    int32
	index   int32 // of its place in Program.pending
}

// Read reads a trace in LogGOPSim's GOAL text format. It refuses one that is
// cut off, or whose dependencies go round in a circle.
func Read(name string, r io.Reader) (*Program, error) {
	p := &parser{
		Lines:   textio.NewLines(name, r),
		program: &Program{name: name},
		rank:    outside,
		labels:  map[string]OpID{},
		repeats: map[string]int{},
	}
	p.OnComment = p.comment
	for p.err == nil && p.Next() {
		p.line(p.Text())
	}
	if p.err != nil {
		return nil, p.err
	}
	if err := p.Err(); err != nil {
		return nil, err
	}

	if err := p.checkComplete(); err != nil {
		return nil, err
	}
	if err := p.program.refuseCircle(); err != nil {
		return nil, err
	}
	return p.program, nil
}

// checkComplete refuses a file that has ended too soon.
func (p *parser) checkComplete() error {
	missing := slices.Index(p.hasBlock, false)
	switch {
	case p.inComment:
		return p.Errorf("a comment has no closing */: the file is cut off")
	case p.hasBlock == nil:
		return textio.Errorf(p.program.name, 0,
			"no num_ranks line: the file is empty, or not a trace in GOAL's text format")
	case p.rank != outside:
		return p.Errorf("rank %d has no closing }: the file is cut off", p.rank)
	case missing >= 0:
		return p.Errorf("num_ranks is %d, but rank %d has no block: the file is cut off", len(p.hasBlock), missing)
	case p.program.ops.Len() == 0:
		return textio.Errorf(p.program.name, 0, "the trace has no operations")
	}
	return nil
}

// comment sees the lines that start with # or //, which may yet end a /* comment.
func (p *parser) comment(line []byte) {
	if p.inComment {
		p.line(string(line))
		return
	}
	what, isMarked := bytes.CutPrefix(line, []byte(syntheticMark))
	if isMarked && p.hasBlock == nil {
		p.program.synthetic = string(what)
	}
}

func (p *parser) line(text string) {
	p.split(text)
	for len(p.words) > 0 && p.err == nil {
		p.statement()
	}
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = p.Errorf(format, args...)
	}
}

// rankNumber reads a rank. The lowest is 0, or Wildcard where that is allowed.
func (p *parser) rankNumber(what string, lowest int64) int32 {
	return int32(p.number(what, lowest, int64(p.program.ranks)-1))
}

func (p *parser) statement() {
	switch {
	case p.rank != outside:
		p.statementInBlock()
	case p.take("num_ranks"):
		p.numRanks()
	case p.hasBlock == nil:
		p.title()
	case p.take("rank"):
		p.openBlock()
	default:
		p.fail("%.40q stands outside the block of a rank", p.words[0])
	}
}

func (p *parser) numRanks() {
	if p.hasBlock != nil {
		p.fail("num_ranks stands twice")
	}
	p.program.ranks = int(p.number("the number of ranks", 1, maxRanks))
	p.hasBlock = make([]bool, p.program.ranks)
}

// title skips a line above num_ranks. It may start with the word "rank", so long as it opens no block.
func (p *parser) title() {
	if slices.Contains(p.words, "{") && p.take("rank") {
		p.fail("num_ranks must come before the first rank")
		return
	}
	p.words = nil
	p.titleLines++
	if p.titleLines > textio.MaxTitle {
		p.fail("no num_ranks line so far: this is not a trace in GOAL's text format")
	}
}

func (p *parser) openBlock() {
	p.rank = int(p.rankNumber("the rank", 0))
	if p.hasBlock[p.rank] {
		p.fail("rank %d has a second block", p.rank)
	}
	p.hasBlock[p.rank] = true
}

func (p *parser) closeBlock() {
	for _, d := range p.ahead.All() {
		if unknown := p.resolve(d); unknown != "" {
			p.err = textio.Errorf(p.program.name, int(d.line),
				"rank %d has no operation with the label %.40s", p.rank, unknown)
			return
		}
	}
	p.program.endRank()

	p.rank = outside
	p.ahead = chunked.List[labelledDependency]{}
	p.labels = map[string]OpID{}
	p.repeats = map[string]int{}
}

func (p *parser) statementInBlock() {
	switch {
	case p.take("{"):
		// The brace may stand on a line of its own, and says nothing.
	case p.take("}"):
		p.closeBlock()
	case p.atLabel():
		p.label()
		p.operation()
	case p.atDependency():
		p.dependency()
	case p.take("rank"):
		p.fail("rank %d has no closing }", p.rank)
	default:
		p.operation()
	}
}

// label may repeat an earlier one, as in txt2bin, so long as no later dependency has to choose between them.
func (p *parser) label() {
	// A copy does not keep the whole line in memory.
	label := strings.Clone(p.words[0])
	if _, twice := p.labels[label]; twice {
		p.repeats[label] = p.Number()
	} else {
		p.labels[label] = OpID(p.program.ops.Len())
	}
	p.words = p.words[2:] // the label and its colon
	p.limitLabels()
}

func (p *parser) limitLabels() {
	if len(p.labels)+len(p.repeats)+p.ahead.Len() > maxLabels {
		p.fail("rank %d has more than the limit of %d labels, counting each dependency above its labels as one",
			p.rank, maxLabels)
	}
}

// dependency reads "a requires b" or "a irequires b".
func (p *parser) dependency() {
	if p.program.waiting.Len()+p.program.pending.Len() == maxDependencies {
		p.fail("the trace has more than the limit of %d dependencies", maxDependencies)
	}
	d := labelledDependency{line: int32(p.Number())}
	d.op = p.word("a label")
	verb := p.word("requires")
	d.onStart = !strings.EqualFold(verb, "requires")
	d.on = p.word("a label")
	if d.on == "" {
		return // word has reported it
	}
	d.index = p.program.pending.Add(dependency{})

	if unknown := p.resolve(d); unknown != "" {
		d.op = strings.Clone(d.op)
		d.on = strings.Clone(d.on)
		p.ahead.Add(d)
		p.limitLabels()
	}
}

// resolve fills in a dependency, or gives the label that it lacks.
func (p *parser) resolve(d labelledDependency) (unknown string) {
	op, known := p.lookUp(d.op, d.line)
	if !known {
		return d.op
	}
	on, known := p.lookUp(d.on, d.line)
	if !known {
		return d.on
	}
	*p.program.pending.At(d.index) = dependency{Dependent: dependentOf(op, d.onStart), on: on}
	return ""
}

// lookUp finds the operation that a label in some line means. It is a fault if there are two.
func (p *parser) lookUp(label string, line int32) (OpID, bool) {
	id, known := p.labels[label]
	secondLine := p.repeats[label]
	if secondLine > 0 && p.err == nil {
		p.err = textio.Errorf(p.program.name, secondLine,
			"the label %.40s is already used in line %d, and line %d could mean either",
			label, p.program.ops.At(id).line, line)
	}
	return id, known
}

func (p *parser) operation() {
	o := Operation{Rank: int32(p.rank), line: int32(p.Number())}
	switch {
	case p.keyword("calc"):
		o.Kind = Calc
		o.Size = p.number("the duration", 0, maxSize)
	case p.keyword("send"):
		o.Kind = Send
		o.Size = p.messageSize("to")
		o.Peer = p.rankNumber("the destination rank", 0)
	case p.keyword("recv"):
		o.Kind = Recv
		o.Size = p.messageSize("from")
		o.Peer = p.rankNumber("the source rank", Wildcard)
	default:
		word := p.word("send, recv or calc")
		p.fail("%.40q is not send, recv or calc, nor a label before requires or irequires", word)
	}
	p.options(&o)

	if p.program.ops.Len() == maxOperations {
		p.fail("the trace has more than the limit of %d operations", maxOperations)
	}
	p.program.ops.Add(o)
}

// messageSize reads "64b to", or "64 b to".
func (p *parser) messageSize(preposition string) int64 {
	size := p.number("the size in bytes", 0, maxSize)
	p.keyword("b")
	if !p.keyword(preposition) {
		p.fail("%q must follow the size", preposition)
	}
	return size
}

// options reads tag, cpu and nic, in any order and each at most once.
func (p *parser) options(o *Operation) {
	mayHaveTag := o.Kind != Calc
	mayHaveNIC := o.Kind != Calc
	mayHaveCPU := true
	for {
		switch {
		case mayHaveTag && p.keyword("tag"):
			o.Tag = p.tag()
			mayHaveTag = false
		case mayHaveCPU && p.keyword("cpu"):
			o.CPU = uint16(p.number("the cpu", 0, math.MaxUint16))
			mayHaveCPU = false
		case mayHaveNIC && p.keyword("nic"):
			o.nic = uint8(p.number("the nic", 0, math.MaxUint8))
			mayHaveNIC = false
		default:
			return
		}
	}
}
