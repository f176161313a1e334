package trace

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/sim/internal/chunked"
)

// syntheticMark starts the comment by which a written trace stays known as synthetic.
const syntheticMark = "// synthetic "

type parser struct {
	*textio.Lines
	trace     *Trace
	words     []string   // what is left of the current line
	room      [16]string // for the words of a usual line
	err       error      // the first fault
	commented bool       // within /* */
	titles    int

	blocks  []bool // by rank: whether it has been seen
	rank    int    // of the open block, or outside
	labels  map[string]opID
	repeats map[string]int     // the line in which a label stands for the second time
	links   chunked.List[link] // of the open block
}

const outside = -1

// link is a dependency whose labels lie ahead.
type link struct {
	op, on  string
	onStart bool
	line    int32
	index   int32 // into Trace.deps
}

// Read reads a trace in LogGOPSim's GOAL text format. It refuses one that is
// cut off, or whose dependencies go round in a circle.
func Read(name string, r io.Reader) (*Trace, error) {
	p := &parser{
		Lines:   textio.NewLines(name, r),
		trace:   &Trace{name: name},
		rank:    outside,
		labels:  map[string]opID{},
		repeats: map[string]int{},
	}
	p.OnComment = p.comment
	for p.err == nil && p.Next() {
		p.line(p.Text())
	}
	switch missing := slices.Index(p.blocks, false); {
	case p.err != nil:
		return nil, p.err
	case p.Err() != nil:
		return nil, p.Err()
	case p.commented:
		return nil, p.Errorf("a comment has no closing */: the file is cut off")
	case p.blocks == nil:
		return nil, textio.Errorf(name, 0, "no num_ranks line: the file is empty, or not a trace in GOAL's text format")
	case p.rank != outside:
		return nil, p.Errorf("rank %d has no closing }: the file is cut off", p.rank)
	case missing >= 0:
		return nil, p.Errorf("num_ranks is %d, but rank %d has no block: the file is cut off", len(p.blocks), missing)
	case p.trace.ops.Len() == 0:
		return nil, textio.Errorf(name, 0, "the trace has no operations")
	}
	if err := p.trace.refuseCircle(); err != nil {
		return nil, err
	}
	return p.trace, nil
}

// comment sees the lines that start with # or //, which may yet end a /* comment.
func (p *parser) comment(line []byte) {
	if p.commented {
		p.line(string(line))
	} else if what, ok := bytes.CutPrefix(line, []byte(syntheticMark)); ok && p.blocks == nil {
		p.trace.synthetic = string(what)
	}
}

func (p *parser) line(text string) {
	for p.split(text); len(p.words) > 0 && p.err == nil; {
		p.statement()
	}
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = p.Errorf(format, args...)
	}
}

// someRank reads a rank, or from low on a wildcard.
func (p *parser) someRank(what string, low int64) int32 {
	return int32(p.number(what, low, int64(p.trace.ranks)-1))
}

func (p *parser) statement() {
	switch {
	case p.rank != outside:
		p.inBlock()
	case p.take("num_ranks"):
		if p.blocks != nil {
			p.fail("num_ranks stands twice")
		}
		p.trace.ranks = int(p.number("the number of ranks", 1, maxRanks))
		p.blocks = make([]bool, p.trace.ranks)
	case (p.blocks != nil || slices.Contains(p.words, "{")) && p.take("rank"):
		p.open()
	case p.blocks != nil:
		p.fail("%.40q stands outside the block of a rank", p.words[0])
	default:
		p.words, p.titles = nil, p.titles+1
		if p.titles > textio.MaxTitle {
			p.fail("no num_ranks line so far: this is not a trace in GOAL's text format")
		}
	}
}

func (p *parser) open() {
	if p.blocks == nil {
		p.fail("num_ranks must come before the first rank")
		return
	}
	p.rank = int(p.someRank("the rank", 0))
	if p.blocks[p.rank] {
		p.fail("rank %d has a second block", p.rank)
	}
	p.blocks[p.rank] = true
}

func (p *parser) inBlock() {
	switch {
	case p.take("{"):
	case p.take("}"):
		p.close()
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
		p.labels[label] = opID(p.trace.ops.Len())
	}
	p.words = p.words[2:]
	p.limitLabels()
}

func (p *parser) limitLabels() {
	if len(p.labels)+len(p.repeats)+p.links.Len() > maxLabels {
		p.fail("rank %d has more than the limit of %d labels, counting each dependency above its labels as one", p.rank, maxLabels)
	}
}

func (p *parser) dependency() {
	if p.trace.waiting.Len()+p.trace.deps.Len() == maxDependencies {
		p.fail("the trace has more than the limit of %d dependencies", maxDependencies)
	}
	l := link{
		op:      p.word("a label"),
		onStart: !strings.EqualFold(p.word("requires"), "requires"),
		on:      p.word("a label"),
		line:    int32(p.Number()),
		index:   p.trace.deps.Add(dependency{}),
	}
	if _, resolved := p.resolve(l); !resolved {
		l.op = strings.Clone(l.op)
		l.on = strings.Clone(l.on)
		p.links.Add(l)
		p.limitLabels()
	}
}

// resolve fills in a dependency, or gives the label that it lacks.
func (p *parser) resolve(l link) (lacks string, resolved bool) {
	var ids [2]opID
	for i, label := range [2]string{l.op, l.on} {
		ids[i], resolved = p.labels[label]
		if !resolved {
			return label, false
		}
		if again := p.repeats[label]; again > 0 && p.err == nil {
			p.err = textio.Errorf(p.trace.name, again, "the label %.40s is already used in line %d, and line %d could mean either", label, p.trace.ops.At(ids[i]).line, l.line)
		}
	}
	*p.trace.deps.At(l.index) = dependency{dependent: dependentOf(ids[0], l.onStart), on: ids[1]}
	return "", true
}

func (p *parser) close() {
	for _, l := range p.links.All() {
		if label, resolved := p.resolve(l); !resolved {
			p.err = textio.Errorf(p.trace.name, int(l.line), "rank %d has no operation with the label %.40s", p.rank, label)
			return
		}
	}
	p.trace.seal()
	p.rank = outside
	p.links = chunked.List[link]{}
	p.labels = map[string]opID{}
	p.repeats = map[string]int{}
}

func (p *parser) operation() {
	o := operation{rank: int32(p.rank), line: int32(p.Number())}
	switch {
	case p.keyword("calc"):
		o.size = p.number("the duration", 0, maxSize)
	case p.keyword("send"):
		o.kind, o.size = send, p.messageSize("to")
		o.peer = p.someRank("the destination rank", 0)
	case p.keyword("recv"):
		o.kind, o.size = recv, p.messageSize("from")
		o.peer = p.someRank("the source rank", wildcard)
	default:
		p.fail("%.40q is not send, recv or calc, nor a label before requires or irequires", p.word("send, recv or calc"))
	}
	p.options(&o)
	if p.trace.ops.Len() == maxOperations {
		p.fail("the trace has more than the limit of %d operations", maxOperations)
	}
	p.trace.ops.Add(o)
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

func (p *parser) options(o *operation) {
	var tag, cpu, nic bool
	for {
		switch {
		case !tag && o.kind != calc && p.keyword("tag"):
			o.tag, tag = p.tag(), true
		case !cpu && p.keyword("cpu"):
			o.cpu = uint16(p.number("the cpu", 0, math.MaxUint16))
			cpu = true
		case !nic && o.kind != calc && p.keyword("nic"):
			o.nic = uint8(p.number("the nic", 0, math.MaxUint8))
			nic = true
		default:
			return
		}
	}
}
