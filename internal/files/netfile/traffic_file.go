package netfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

const (
	flowSrc = iota
	flowDst
	flowClass
	flowReply
	flowMessage
	flowCauses
)

var flowColumns = []textio.Column{
	flowSrc:     {Names: []string{"src", "source"}},
	flowDst:     {Names: []string{"dst", "dest", "destination"}},
	flowClass:   {Names: []string{"class"}, Optional: true, OneWord: true},
	flowReply:   {Names: []string{"reply", "reply_class"}, Optional: true, OneWord: true},
	flowMessage: {Names: []string{"message", "msg"}, Optional: true, OneWord: true},
	flowCauses:  {Names: []string{"causes", "cause"}, Optional: true, List: true},
}

// replyNames are those of the columns that add to the traffic, and the likely misspellings.
var replyNames = slices.Concat([]string{"replies", "response"},
	flowColumns[flowReply].Names, flowColumns[flowCauses].Names)

// maxFlows bounds the pairs that the rows of a flows file stand for.
const maxFlows = 1 << 22

// IsFlows reports whether head, the start of a file, has the header of a list
// of flows. With an unknown column it needs a class or a reply too: passed over
// as an edge list, such a file would take its protocol deadlocks with it.
func IsFlows(head []byte) bool {
	needed := func(column int) textio.Column { return textio.Column{Names: flowColumns[column].Names} }
	classOrReply := textio.Column{
		Names: slices.Concat(flowColumns[flowClass].Names, flowColumns[flowMessage].Names, replyNames),
	}
	return textio.OnlyHeader(head, flowColumns...) ||
		textio.HasHeader(head, needed(flowSrc), needed(flowDst), classOrReply) ||
		textio.HasHeader(head, needed(flowClass), needed(flowReply)) ||
		textio.HasHeader(head, needed(flowMessage), needed(flowCauses))
}

// OnlyRestricts reports whether a header has no columns but those of pairs and their classes,
// so that the file adds no traffic.
func OnlyRestricts(head []byte) bool { return textio.OnlyHeader(head, flowColumns[:flowReply]...) }

// IsLikeFlows reports a header with src and dst that is no edge list's either,
// as when a column is misspelt. ReadFlows then names the column.
func IsLikeFlows(head []byte) bool {
	return textio.HasHeader(head, flowColumns...) && !textio.OnlyHeader(head, edgeColumns...)
}

// Network is what flows run on.
type Network interface {
	Fabric() *fabric.Fabric
	Lanes() int
	// Routing routes a message, or plain flows if that is "", at least between these pairs.
	// If those are nil, it routes all.
	Routing(ctx context.Context, message string, pairs iter.Seq[pair]) (*route.Design, error)
}

// Routed is the Network of a routing that treats all messages alike.
func Routed(design *route.Design) Network { return routed{design: design} }

type routed struct{ design *route.Design }

func (r routed) Fabric() *fabric.Fabric { return r.design.Fabric() }
func (r routed) Lanes() int             { return r.design.Lanes() }

func (r routed) Routing(context.Context, string, iter.Seq[pair]) (*route.Design, error) {
	return r.design, nil
}

// flowRow is a row of a flows file.
type flowRow struct {
	line              int
	src, dst          []fabric.TerminalID // in order; dst is nil for the sender of a cause
	class, replyClass int
	message           string
	causes            []string
}

// flowFile is a flows file as it is read.
type flowFile struct {
	*textio.Rows
	name     string
	network  Network
	known    *names
	rows     []flowRow
	classes  []string
	answers  []string       // those that the file has used
	messages map[string]int // the number of each, from 1
	pairs    int            // that the rows stand for, with repeats
	blank    bool           // the first row has no class
	// shared is set where the hardware has its lanes, and a class can add none.
	shared bool
	beside bool // as in FlowOptions
}

// FlowOptions says how a file of flows applies to its network.
type FlowOptions struct {
	// Whole is the network before any damage. The file may name any of its hosts.
	Whole *fabric.Fabric
	// Beside keeps all the traffic that the network has without the file, on the lanes of the first class.
	// A proof then holds whether the file is meant or not.
	Beside bool
}

// ReadFlows narrows a network's traffic, which has no replies of its own, to the flows or messages in a file.
func ReadFlows(ctx context.Context, name string, r io.Reader, network Network,
	opt FlowOptions) (*route.Design, error) {
	fl := &flowFile{
		Rows:     textio.NewRows(name, r, flowColumns...),
		name:     name,
		network:  network,
		messages: map[string]int{},
		known:    namesOf(&Topology{Fabric: opt.Whole}),
		shared:   network.Fabric().Technology() != fabric.Custom,
		beside:   opt.Beside,
	}
	fl.KnownGrows = true
	fl.Known = func(word string) bool {
		_, err := fl.known.hostsLike(word)
		return fl.known.isName(word) || err == nil || fl.messages[word] != 0
	}
	if err := eachRow(fl.Rows, fl.addRow); err != nil {
		return nil, err
	}
	if fl.Has(flowMessage) {
		return fl.protocol(ctx)
	}
	return fl.plainFlows(ctx)
}

func (fl *flowFile) addRow() error {
	if fl.Has(flowCauses) && !fl.Has(flowMessage) {
		return errors.New("causes are messages, so the header needs a column message too")
	}
	if fl.Has(flowReply) && fl.Has(flowMessage) {
		return errors.New("a file of messages has no column reply; " +
			"give the reply a row whose dst is sender, and name it under causes")
	}

	row := flowRow{line: fl.Number()}
	if fl.Has(flowMessage) {
		if err := fl.readMessage(&row); err != nil {
			return err
		}
	}
	if err := fl.readEnds(&row); err != nil {
		return err
	}

	fl.pairs += len(row.src) * max(len(row.dst), 1)
	if fl.pairs > maxFlows {
		return errTooManyFlows
	}
	if len(row.src) == 1 && slices.Equal(row.src, row.dst) {
		fl.Notef("has flows from a host to itself, which are taken not to enter the network")
	}

	if err := fl.readClasses(&row); err != nil {
		return err
	}
	fl.rows = append(fl.rows, row)
	return nil
}

// readEnds reads a row's sources and destinations.
func (fl *flowFile) readEnds(row *flowRow) error {
	var err error
	row.src, err = fl.hosts(fl.Field(flowSrc))
	if err != nil {
		return err
	}

	dst := fl.Field(flowDst)
	isToSender := row.message != "" && strings.EqualFold(dst, "sender")
	if !isToSender {
		row.dst, err = fl.hosts(dst)
		return err
	}
	if fl.known.matches(dst) != nil {
		return fmt.Errorf("%q could be the host of that name, or the one that a cause came from; rename the host", dst)
	}
	return nil
}

// hosts lists those of a name that take part, which after damage may be none. It is not nil.
func (fl *flowFile) hosts(name string) ([]fabric.TerminalID, error) {
	named, err := fl.known.hostsLike(name)
	if err != nil {
		return nil, err
	}

	f := fl.network.Fabric()
	hosts := []fabric.TerminalID{}
	for _, t := range named {
		same := f.Same(fl.known.fabric.Terminals()[t])
		if same != fabric.NoTerminal && int(same) < len(f.Hosts()) {
			hosts = append(hosts, same)
		}
	}
	return hosts, nil
}

var errTooManyFlows = fmt.Errorf("more than the limit of %d flows", maxFlows)
