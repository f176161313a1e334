package trace

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// syntheticMark starts the comment by which a written trace stays known as synthetic.
const syntheticMark = "// synthetic "

type parser struct {
	*textio.Lines
	trace     *Trace
	words     []string // what is left of the current line
	err       error    // the first fault
	commented bool     // within /* */
	titles    int

	blocks []bool // by rank: whether it has been seen
	rank   int    // of the open block, or outside
	labels map[string]opID
	links  []link // of the open block
}

const outside = -1

// link is a dependency whose labels may still lie ahead.
type link struct {
	op, on  string
	onStart bool
	line    int
}

// Read reads a trace in LogGOPSim's GOAL text format. It refuses one that is
// cut off, or whose dependencies go round in a circle.
func Read(name string, r io.Reader) (*Trace, error) {
	p := &parser{Lines: textio.NewLines(name, r), trace: &Trace{name: name}, rank: outside, labels: map[string]opID{}}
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
	case len(p.trace.ops) == 0:
		return nil, textio.Errorf(name, 0, "the trace has no operations")
	}
	p.trace.seal()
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

// split cuts a line into words and the marks { } :, without its comments.
func (p *parser) split(text string) {
	p.words = make([]string, 0, 8)
	for text != "" {
		if p.commented {
			_, rest, closed := strings.Cut(text, "*/")
			text, p.commented = rest, !closed
			continue
		}
		end := strings.IndexAny(text, " \t;{}:/#")
		switch {
		case end < 0:
			p.words, text = append(p.words, text), ""
		case end > 0:
			p.words, text = append(p.words, text[:end]), text[end:]
		case text[0] == '#' || strings.HasPrefix(text, "//"):
			return
		case strings.HasPrefix(text, "/*"):
			text, p.commented = text[2:], true
		case text[0] == ' ' || text[0] == '\t' || text[0] == ';':
			text = text[1:]
		default:
			p.words, text = append(p.words, text[:1]), text[1:]
		}
	}
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = p.Errorf(format, args...)
	}
}

// take consumes the next word if it is this one, in any letter case.
func (p *parser) take(word string) bool {
	found := len(p.words) > 0 && strings.EqualFold(p.words[0], word)
	if found {
		p.words = p.words[1:]
	}
	return found
}

func (p *parser) word(what string) string {
	if len(p.words) == 0 {
		p.fail("the line ends where %s should follow", what)
		return ""
	}
	word := p.words[0]
	p.words = p.words[1:]
	return word
}

// number has 64 bits on every machine, as sizes and tags need.
func (p *parser) number(what string, low, high int64) int64 {
	word := p.word(what)
	switch value, err := strconv.ParseInt(word, 10, 64); {
	case errors.Is(err, strconv.ErrSyntax):
		p.fail("%s %.40q is not a whole number", what, word)
	case value < low || value > high:
		p.fail("%s %.40s is outside the limits of %d to %d", what, word, low, high)
	default:
		return value
	}
	return 0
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
		if p.words, p.titles = nil, p.titles+1; p.titles > textio.MaxTitle {
			p.fail("no num_ranks line so far: this is not a trace in GOAL's text format")
		}
	}
}

func (p *parser) open() {
	if p.blocks == nil {
		p.fail("num_ranks must come before the first rank")
		return
	}
	if p.rank = int(p.someRank("the rank", 0)); p.blocks[p.rank] {
		p.fail("rank %d has a second block", p.rank)
	}
	p.blocks[p.rank] = true
}

func (p *parser) inBlock() {
	switch {
	case p.take("{"):
	case p.take("}"):
		p.close()
	case len(p.words) > 1 && p.words[1] == ":":
		label := p.words[0]
		if earlier, twice := p.labels[label]; twice {
			p.fail("the label %.40s is already used in line %d", label, p.trace.ops[earlier].line)
		}
		p.words, p.labels[label] = p.words[2:], opID(len(p.trace.ops))
		p.operation()
	case len(p.words) > 1 && (strings.EqualFold(p.words[1], "requires") || strings.EqualFold(p.words[1], "irequires")):
		l := link{op: p.word("a label"), onStart: !strings.EqualFold(p.word("requires"), "requires"), on: p.word("a label"), line: p.Number()}
		if p.links = append(p.links, l); len(p.trace.deps)+len(p.links) > maxDependencies {
			p.fail("the trace has more than the limit of %d dependencies", maxDependencies)
		}
	case p.take("rank"):
		p.fail("rank %d has no closing }", p.rank)
	default:
		p.operation()
	}
}

func (p *parser) close() {
	for _, l := range p.links {
		for _, label := range []string{l.op, l.on} {
			if _, known := p.labels[label]; !known {
				p.err = textio.Errorf(p.trace.name, l.line, "rank %d has no operation with the label %.40s", p.rank, label)
				return
			}
		}
		p.trace.deps = append(p.trace.deps, dependency{p.labels[l.op], p.labels[l.on], l.onStart})
	}
	p.rank, p.links, p.labels = outside, p.links[:0], map[string]opID{}
}

func (p *parser) operation() {
	o := operation{rank: int32(p.rank), line: int32(p.Number())}
	switch {
	case p.take("calc"):
		o.size = p.number("the duration", 0, maxSize)
	case p.take("send"):
		o.kind, o.size = send, p.messageSize("to")
		o.peer = p.someRank("the destination rank", 0)
	case p.take("recv"):
		o.kind, o.size = recv, p.messageSize("from")
		o.peer = p.someRank("the source rank", wildcard)
	default:
		p.fail("%.40q is not send, recv or calc, nor a label before requires or irequires", p.word("send, recv or calc"))
	}
	p.options(&o)
	if len(p.trace.ops) == maxOperations {
		p.fail("the trace has more than the limit of %d operations", maxOperations)
	}
	p.trace.ops = append(p.trace.ops, o)
}

// messageSize reads "64b to", or "64 b to".
func (p *parser) messageSize(preposition string) int64 {
	if len(p.words) > 0 {
		p.words[0] = strings.TrimSuffix(strings.ToLower(p.words[0]), "b")
	}
	size := p.number("the size in bytes", 0, maxSize)
	if p.take("b"); !p.take(preposition) {
		p.fail("%q must follow the size", preposition)
	}
	return size
}

func (p *parser) options(o *operation) {
	var tag, cpu, nic bool
	for {
		switch {
		case !tag && o.kind != calc && p.take("tag"):
			o.tag, tag = int32(p.number("the tag", wildcard, math.MaxUint32)), true
		case !cpu && p.take("cpu"):
			o.cpu, cpu = uint8(p.number("the cpu", 0, math.MaxUint8)), true
		case !nic && o.kind != calc && p.take("nic"):
			o.nic, nic = uint8(p.number("the nic", 0, math.MaxUint8)), true
		default:
			return
		}
	}
}
