// Package traffic puts a routing under a list of flows or of messages, whatever file that comes from.
//
// A reader fills a [List], and calls [Apply]. The design that results has the listed traffic alone,
// with each class on its own lanes. classes.go lays those out, chains.go finds all that hosts can send under
// a protocol, and routing.go numbers the packets.
package traffic

import (
	"context"
	"fmt"
	"iter"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// List is the traffic that a file states.
type List struct {
	File string // for errors
	Rows []Row
	// Beside keeps all the traffic that the network has without the list, on the lanes of the first class.
	// A proof then holds whether the list is meant or not.
	Beside bool
	// IsDamaged says that some of the listed hosts may have failed, and are left out of the Rows.
	IsDamaged bool
	// Note, if set, is told what is taken for granted in reading the list, as a clause that follows the file's name.
	Note func(clause string)
}

// Row is traffic from each of some hosts to each of some others.
type Row struct {
	Line int
	// Src and Dst are in rising order. A nil Dst is the host that sent the cause of a message.
	Src, Dst []fabric.TerminalID
	// Class has lanes and queues of its own. An empty one goes by the name of its Plane.
	Class string

	// Reply, for Flows, is the class on which Dst answers, if HasReply.
	Reply    string
	HasReply bool

	// The rest is for Protocol. The rows of one Message must agree in Class, Plane and Queue.
	Message string
	// Causes names the messages that the receiver must send.
	Causes []string
	// Queue names a send queue, in place of that of the class.
	Queue string
	// Sink says that the receiver has room reserved, so that what the message causes waits outside the network.
	Sink bool
	// Multicast says that one packet goes to all of Dst but the sender.
	Multicast bool
	// Loopback says that a sender among those gets a copy after all, from its router.
	Loopback bool
	// Flits is the length of a packet, or 0 for any.
	Flits int
	// Lanes, if set, are those that the class may use on its plane. Other classes may have some of them too.
	Lanes []fabric.Lane
	// Plane names a physical copy of the network.
	Plane string
}

// HasMessages tells a list for Protocol from one for Flows.
func (l *List) HasMessages() bool { return len(l.Rows) > 0 && l.Rows[0].Message != "" }

// Apply is Protocol or Flows, as the list needs.
func Apply(ctx context.Context, list *List, network Network) (*route.Design, error) {
	if list.HasMessages() {
		return Protocol(ctx, list, network)
	}
	return Flows(ctx, list, network)
}

// ErrorAt is a fault in one of the Rows, with its file and line.
func (l *List) ErrorAt(row int, format string, args ...any) error {
	return textio.Errorf(l.File, l.Rows[row].Line, format, args...)
}

func (l *List) errNothingSent() error {
	return textio.Errorf(l.File, 0, "no flow joins two different hosts, so nothing would be checked")
}

const (
	// MaxFlows bounds the pairs that the rows of a list stand for.
	MaxFlows = 1 << 22
	// MaxMessages bounds the names of its messages.
	MaxMessages = 1 << 10
)

// ErrTooManyFlows refuses a list that stands for more than MaxFlows.
var ErrTooManyFlows = fmt.Errorf("more than the limit of %d flows", MaxFlows)

// Pair is a source and a destination.
type Pair = [2]fabric.TerminalID

// Network is what traffic runs on. Its routings have no messages of their own.
type Network interface {
	Fabric() *fabric.Fabric
	Lanes() int
	// Routing routes a message, or plain flows if that is "", at least between these pairs.
	// If those are nil, it routes all.
	Routing(ctx context.Context, message string, pairs iter.Seq[Pair]) (*route.Design, error)
}

// ApplyFunc is Apply, or what takes its place for hardware that comes with traffic of its own.
type ApplyFunc func(context.Context, *List, Network) (*route.Design, error)

// Routed is the Network of a routing that treats all messages alike.
func Routed(design *route.Design) Network { return routed{design: design} }

type routed struct{ design *route.Design }

func (r routed) Fabric() *fabric.Fabric { return r.design.Fabric() }
func (r routed) Lanes() int             { return r.design.Lanes() }

func (r routed) Routing(context.Context, string, iter.Seq[Pair]) (*route.Design, error) {
	return r.design, nil
}

// ClassesCountAsOne reports whether the switches of f have their lanes, so that a class can add none.
func ClassesCountAsOne(f *fabric.Fabric) bool { return f.Technology() != fabric.Custom }
