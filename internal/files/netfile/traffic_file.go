package netfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
)

const (
	flowSrc = iota
	flowDst
	flowClass
	flowReply
	flowMessage
	flowCauses
	flowQueue
	flowSink
	flowMulticast
	flowFlits
	flowLanes
	flowPlane
)

var flowColumns = []textio.Column{
	flowSrc:     {Names: []string{"src", "source"}},
	flowDst:     {Names: []string{"dst", "dest", "destination"}},
	flowClass:   {Names: []string{"class"}, Optional: true, OneWord: true},
	flowReply:   {Names: []string{"reply", "reply_class"}, Optional: true, OneWord: true},
	flowMessage: {Names: []string{"message", "msg"}, Optional: true, OneWord: true},
	flowCauses:  {Names: []string{"causes", "cause"}, Optional: true, List: true},

	flowQueue:     {Names: []string{"queue", "send_queue"}, Optional: true, OneWord: true},
	flowSink:      {Names: []string{"sink"}, Optional: true, OneWord: true},
	flowMulticast: {Names: []string{"multicast"}, Optional: true, OneWord: true},
	flowFlits:     {Names: []string{"flits"}, Optional: true, OneWord: true},
	flowLanes:     {Names: []string{"lanes"}, Optional: true, List: true},
	flowPlane:     {Names: []string{"plane"}, Optional: true, OneWord: true},
}

// replyNames are those of the columns that add to the traffic, and the likely misspellings.
var replyNames = slices.Concat([]string{"replies", "response"},
	flowColumns[flowReply].Names, flowColumns[flowCauses].Names)

// IsFlows reports whether head, the start of a file, has the header of a list
// of flows. With an unknown column it needs a class or a reply too: passed over
// as an edge list, such a file would take its protocol deadlocks with it.
func IsFlows(head []byte) bool {
	needed := func(column int) textio.Column { return textio.Column{Names: flowColumns[column].Names} }
	classOrReply := textio.Column{
		Names: slices.Concat(flowColumns[flowClass].Names, flowColumns[flowMessage].Names, replyNames),
	}
	// An edge list may well have a column of lanes or planes.
	return textio.OnlyHeader(head, flowColumns[:flowQueue]...) ||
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

// flowFile is a flows file as it is read.
type flowFile struct {
	*textio.Rows
	fabric   *fabric.Fabric
	known    *names
	rows     []traffic.Row
	classes  []string
	queues   []string
	planes   []string
	answers  []string // those that the file has used
	messages map[string]bool
	pairs    int  // that the rows stand for, with repeats
	blank    bool // the first row has no class
	// shared is set where the hardware has its lanes, and a class can add none.
	shared bool
}

// FlowOptions says how a file of flows applies to its network.
type FlowOptions struct {
	// Whole is the network before any damage. The file may name any of its hosts.
	Whole *fabric.Fabric
	// Beside is as in traffic.List.
	Beside bool
	// Apply, if set, takes the place of traffic.Apply.
	Apply traffic.ApplyFunc
}

// ReadFlows narrows a network's traffic, which has no replies of its own, to the flows or messages in a file.
func ReadFlows(ctx context.Context, name string, r io.Reader, network traffic.Network,
	opt FlowOptions) (*route.Design, error) {
	fl := &flowFile{
		Rows:     textio.NewRows(name, r, flowColumns...),
		fabric:   network.Fabric(),
		messages: map[string]bool{},
		known:    namesOf(&Topology{Fabric: opt.Whole}),
		shared:   traffic.ClassesCountAsOne(network.Fabric()),
	}
	fl.KnownGrows = true
	fl.Known = func(word string) bool {
		_, err := fl.known.hostsLike(word)
		return fl.known.isName(word) || err == nil || fl.messages[word]
	}
	if err := eachRow(fl.Rows, fl.addRow); err != nil {
		return nil, err
	}

	list := &traffic.List{
		File:      name,
		Rows:      fl.rows,
		Beside:    opt.Beside,
		IsDamaged: opt.Whole != network.Fabric(),
		Note:      func(clause string) { fl.Notef("%s", clause) },
	}
	if opt.Apply != nil {
		return opt.Apply(ctx, list, network)
	}
	return traffic.Apply(ctx, list, network)
}

// checkColumns refuses a header that mixes those of flows and of messages.
func (fl *flowFile) checkColumns() error {
	for column := flowQueue; column < len(flowColumns); column++ {
		if fl.Has(column) && !fl.Has(flowMessage) {
			return fmt.Errorf("the column %s is for messages, so the header needs a column message too",
				flowColumns[column].Names[0])
		}
	}
	if fl.Has(flowCauses) && !fl.Has(flowMessage) {
		return errors.New("causes are messages, so the header needs a column message too")
	}
	if fl.Has(flowReply) && fl.Has(flowMessage) {
		return errors.New("a file of messages has no column reply; " +
			"give the reply a row whose dst is sender, and name it under causes")
	}
	return nil
}

func (fl *flowFile) addRow() error {
	if err := fl.checkColumns(); err != nil {
		return err
	}

	row := traffic.Row{Line: fl.Number()}
	if fl.Has(flowMessage) {
		if err := fl.readMessage(&row); err != nil {
			return err
		}
	}
	if err := fl.readEnds(&row); err != nil {
		return err
	}

	fl.pairs += len(row.Src) * max(len(row.Dst), 1)
	if fl.pairs > traffic.MaxFlows {
		return traffic.ErrTooManyFlows
	}
	if len(row.Src) == 1 && slices.Equal(row.Src, row.Dst) && !row.Loopback {
		fl.Notef("has flows from a host to itself, which are taken not to enter the network")
	}

	if err := fl.readClasses(&row); err != nil {
		return err
	}
	fl.rows = append(fl.rows, row)
	return nil
}

// readEnds reads a row's sources and destinations.
func (fl *flowFile) readEnds(row *traffic.Row) error {
	var err error
	row.Src, err = fl.hosts(fl.Field(flowSrc))
	if err != nil {
		return err
	}

	dst := fl.Field(flowDst)
	isToSender := row.Message != "" && strings.EqualFold(dst, "sender")
	if !isToSender {
		row.Dst, err = fl.hosts(dst)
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

	f := fl.fabric
	hosts := []fabric.TerminalID{}
	for _, t := range named {
		same := f.Same(fl.known.fabric.Terminals()[t])
		if same != fabric.NoTerminal && int(same) < len(f.Hosts()) {
			hosts = append(hosts, same)
		}
	}
	return hosts, fl.checkPortsAreLeft(named)
}

// checkPortsAreLeft refuses ports that have all failed on a host that has others. The host is still there,
// so its traffic cannot be left out as that of a failed one is.
func (fl *flowFile) checkPortsAreLeft(named []fabric.TerminalID) error {
	whole := fl.known.fabric
	if whole == fl.fabric || whole.HasPlainHosts() {
		return nil
	}
	isLeft := func(t fabric.TerminalID) bool { return fl.fabric.Same(whole.Terminals()[t]) != fabric.NoTerminal }
	isNamedAndLeft := func(t fabric.TerminalID) bool { return isLeft(t) && slices.Contains(named, t) }
	for _, t := range named {
		ports := whole.PortsOf(t)
		if slices.ContainsFunc(ports, isLeft) && !slices.ContainsFunc(ports, isNamedAndLeft) {
			return fmt.Errorf("the port %q has failed, so this traffic is lost; name the host, and its other ports are used",
				whole.Terminals()[t].Name)
		}
	}
	return nil
}
