package netfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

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
var replyNames = slices.Concat([]string{"replies", "response"}, flowColumns[flowReply].Names, flowColumns[flowCauses].Names)

// maxFlows bounds the pairs that the rows of a flows file stand for.
const maxFlows = 1 << 22

// IsFlows reports whether head, the start of a file, has the header of a list
// of flows. With an unknown column it needs a class or a reply too: passed over
// as an edge list, such a file would take its protocol deadlocks with it.
func IsFlows(head []byte) bool {
	classOrReply := textio.Column{Names: slices.Concat(flowColumns[flowClass].Names, flowColumns[flowMessage].Names, replyNames)}
	return textio.OnlyHeader(head, flowColumns...) || textio.HasHeader(head, flowColumns[flowSrc], flowColumns[flowDst], classOrReply) ||
		textio.HasHeader(head, textio.Column{Names: flowColumns[flowClass].Names}, textio.Column{Names: flowColumns[flowReply].Names}) ||
		textio.HasHeader(head, textio.Column{Names: flowColumns[flowMessage].Names}, textio.Column{Names: flowColumns[flowCauses].Names})
}

// HasReplies reports whether the header has a column for replies or causes, which add to the traffic.
func HasReplies(head []byte) bool { return textio.HasHeader(head, textio.Column{Names: replyNames}) }

// IsLikeFlows reports a header with src and dst that is no edge list's either,
// as when a column is misspelt. ReadFlows then names the column.
func IsLikeFlows(head []byte) bool {
	return textio.HasHeader(head, flowColumns...) && !textio.OnlyHeader(head, edgeColumns...)
}

// Network is what flows run on.
type Network interface {
	Fabric() *fabric.Fabric
	Lanes() int
	// Routing routes a message, or plain flows if that is "", at least between the pairs for which sends holds.
	Routing(ctx context.Context, message string, sends func(src, dst fabric.TerminalID) bool) (route.Routing, error)
}

// Routed is the Network of a routing that treats all messages alike.
func Routed(r route.Routing) Network { return routed{r} }

type routed struct{ routing route.Routing }

func (r routed) Fabric() *fabric.Fabric { return r.routing.Fabric() }
func (r routed) Lanes() int             { return r.routing.Lanes() }

func (r routed) Routing(context.Context, string, func(src, dst fabric.TerminalID) bool) (route.Routing, error) {
	return r.routing, nil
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
	count    int
	blank    bool // the first row has no class
	// shared is set where the hardware has its lanes, and a class can add none.
	shared bool
}

// ReadFlows narrows a network's traffic, which has no replies of its own, to the flows or messages in a file.
// That may name any host of whole, of which the network is a part.
func ReadFlows(ctx context.Context, name string, r io.Reader, network Network, whole *fabric.Fabric) (route.Routing, error) {
	f := network.Fabric()
	fl := &flowFile{Rows: textio.NewRows(name, r, flowColumns...), name: name, network: network, messages: map[string]int{},
		known: namesOf(&Topology{Fabric: whole}), shared: f.Routers()[0].GUID != 0}
	fl.Known = func(word string) bool {
		_, err := fl.known.hostsLike(word)
		return fl.known.isName(word) || err == nil || fl.messages[word] != 0
	}
	if err := eachRow(fl.Rows, fl.addRow); err != nil {
		return nil, err
	} else if fl.Has(flowMessage) {
		return fl.protocol(ctx)
	}
	return fl.plainFlows(ctx)
}

func (fl *flowFile) addRow() (err error) {
	row := flowRow{line: fl.Number()}
	switch {
	case fl.Has(flowCauses) && !fl.Has(flowMessage):
		return errors.New("causes are messages, so the header needs a column message too")
	case fl.Has(flowReply) && fl.Has(flowMessage):
		return errors.New("a file of messages has no column reply; give the reply a row whose dst is sender, and name it under causes")
	case fl.Has(flowMessage):
		if err := fl.readMessage(&row); err != nil {
			return err
		}
	}
	if row.src, err = fl.hosts(fl.Field(flowSrc)); err != nil {
		return err
	}
	if text := fl.Field(flowDst); row.message == "" || !strings.EqualFold(text, "sender") {
		if row.dst, err = fl.hosts(text); err != nil {
			return err
		}
	} else if fl.known.matches(text) != nil {
		return fmt.Errorf("%q could be the host of that name, or the one that a cause came from; rename the host", text)
	}
	if fl.count += len(row.src) * max(len(row.dst), 1); fl.count > maxFlows {
		return errTooManyFlows
	}
	if len(row.src) == 1 && slices.Equal(row.src, row.dst) {
		fl.Notef("has flows from a host to itself, which are taken not to enter the network")
	}
	row.class, row.replyClass, err = fl.classesOf()
	fl.rows = append(fl.rows, row)
	return err
}

// hosts lists those of a name that take part. It is not nil.
func (fl *flowFile) hosts(name string) ([]fabric.TerminalID, error) {
	named, err := fl.known.hostsLike(name)
	f, hosts := fl.network.Fabric(), []fabric.TerminalID{}
	for _, t := range named {
		if same := f.Same(fl.known.fabric.Terminals()[t]); same != fabric.NoTerminal && int(same) < len(f.Hosts()) {
			hosts = append(hosts, same)
		}
	}
	return hosts, err
}

var errTooManyFlows = fmt.Errorf("more than the limit of %d flows", maxFlows)

func (fl *flowFile) class(name string) (int, error) {
	name = strings.TrimSuffix(name, ".0")
	if name == "" {
		name = "0"
	}
	if !slices.Contains(fl.classes, name) {
		fl.classes = append(fl.classes, name)
	}
	lanes := len(fl.classes)
	if !fl.shared {
		lanes *= fl.network.Lanes()
	}
	if lanes > fabric.MaxLanes {
		return 0, fmt.Errorf("%d classes need %d lanes, more than the limit of %d", len(fl.classes), lanes, fabric.MaxLanes)
	}
	if fl.shared {
		return 0, nil
	}
	return slices.Index(fl.classes, name), nil
}

// answers are the words of the reply column that name no class.
var answers = map[string]bool{"no": false, "n": false, "none": false, "false": false, "-": false,
	"same": true, "yes": true, "y": true, "true": true, "x": true}

// replyClass is noReply for a flow that gets no answer.
func (fl *flowFile) replyClass(text string, class int) (int, error) {
	if yes, isAnswer := answers[text]; text == "" {
		return noReply, nil
	} else if isAnswer {
		if !slices.Contains(fl.answers, text) {
			fl.answers = append(fl.answers, text)
		}
		if !yes {
			return noReply, nil
		}
		return class, nil
	}
	if strings.Trim(text, "0123456789.") == "" {
		// Read as a class, a 1 that means "yes" would prove a design on lanes that it does not have.
		return 0, fmt.Errorf("reply %q could be a class or a yes or no; write same, no, or a class with a name", text)
	}
	if letters := slices.Sorted(slices.Values([]rune(text))); string(letters) == "aems" {
		return 0, fmt.Errorf("reply %q would be a class with lanes of its own; did you mean \"same\"?", text)
	}
	return fl.class(text)
}

// classesOf reads a row's class and that of its reply. Any new word makes a class
// with lanes of its own, so a damaged word would hide a deadlock.
func (fl *flowFile) classesOf() (class, replyClass int, err error) {
	var texts [2]string
	for i, column := range []int{flowClass, flowReply} {
		texts[i] = strings.ToLower(fl.Plain(column))
		if !fl.Unterminated() || !strings.HasSuffix(fl.Text(), fl.Field(column)) {
			continue
		}
		if whole := fl.completion(texts[i], texts[0]); whole != "" {
			return 0, 0, fmt.Errorf("the file ends in %q, the start of %q; if it is not cut off, end it with a newline", texts[i], whole)
		}
	}
	if blank := texts[0] == "" || texts[0] == "-"; len(fl.rows) == 0 {
		fl.blank = blank
	} else if blank != fl.blank && fl.Has(flowMessage) {
		return 0, 0, errors.New("some rows name a class and others none, which would be a class with lanes of its own; name them all")
	} else if blank != fl.blank {
		fl.Notef("has rows without a class, which are taken for a class with lanes of its own")
	}
	if class, err = fl.class(texts[0]); err == nil {
		replyClass, err = fl.replyClass(texts[1], class)
	}
	for _, name := range fl.classes {
		if name == "same" || slices.Contains(fl.answers, name) {
			return 0, 0, fmt.Errorf("a class is called %q, which as a reply means yes or no; rename it", name)
		}
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("/(),;", r) }) {
			if word != name && (answers[word] || slices.Contains(fl.classes, word)) {
				return 0, 0, fmt.Errorf("%q would be a class with lanes of its own; did you mean %q? Otherwise join its words by _", name, word)
			}
		}
	}
	return class, replyClass, err
}

// completion is a known word of which the unknown word is the start, or "".
func (fl *flowFile) completion(word, class string) string {
	if _, isAnswer := answers[word]; word == "" || isAnswer || slices.Contains(fl.classes, word) {
		return ""
	}
	for _, whole := range slices.Concat(fl.classes, []string{class, "same", "yes", "true"}) {
		if whole != word && strings.HasPrefix(whole, word) {
			return whole
		}
	}
	return ""
}
