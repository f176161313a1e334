package netfile

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

const (
	flowSrc = iota
	flowDst
	flowClass
	flowReply
)

var flowColumns = []textio.Column{
	flowSrc:   {Names: []string{"src", "source"}},
	flowDst:   {Names: []string{"dst", "dest", "destination"}},
	flowClass: {Names: []string{"class"}, Optional: true, OneWord: true},
	flowReply: {Names: []string{"reply", "reply_class"}, Optional: true, OneWord: true},
}

// replyNames are those of the reply column, and the likely misspellings.
var replyNames = append([]string{"replies", "response"}, flowColumns[flowReply].Names...)

// maxFlows bounds the pairs that the rows of a flows file stand for.
const maxFlows = 1 << 22

// IsFlows reports whether head, the start of a file, has the header of a list
// of flows. With an unknown column it needs a class or a reply too: passed over
// as an edge list, such a file would take its protocol deadlocks with it.
func IsFlows(head []byte) bool {
	classOrReply := textio.Column{Names: slices.Concat(flowColumns[flowClass].Names, replyNames)}
	return textio.OnlyHeader(head, flowColumns...) || textio.HasHeader(head, flowColumns[flowSrc], flowColumns[flowDst], classOrReply) ||
		textio.HasHeader(head, textio.Column{Names: flowColumns[flowClass].Names}, textio.Column{Names: flowColumns[flowReply].Names})
}

// HasReplies reports whether the header has a column for replies, which add to the traffic.
func HasReplies(head []byte) bool { return textio.HasHeader(head, textio.Column{Names: replyNames}) }

// IsLikeFlows reports a header with src and dst that is no edge list's either,
// as when a column is misspelt. ReadFlows then names the column.
func IsLikeFlows(head []byte) bool {
	return textio.HasHeader(head, flowColumns...) && !textio.OnlyHeader(head, edgeColumns...)
}

// message is a header of the routing underneath, on the lanes of one class.
type message struct {
	header route.Header
	class  int
	reply  int32 // the number of the message that answers it, or noReply
}

const noReply = -1

// flows narrows the unicast traffic between hosts to what is listed, and gives each
// class its own copy of the lanes. A header's tag is the number of its message. All
// other traffic passes on the lanes of the first class, under the complement of its tag.
type flows struct {
	route.Routing
	classes  []string
	answers  []string // those that the file has used
	messages []message
	numbers  map[message]int32
	sent     map[[2]fabric.TerminalID][]int32
	count    int
	replies  bool
	// shared is set where the hardware has its lanes, and a class can add none.
	shared bool
}

// answeredFlows are flows of which some get a reply.
type answeredFlows struct{ *flows }

// ReadFlows narrows a routing, which has no replies of its own, to the flows in a file.
func ReadFlows(name string, r io.Reader, under route.Routing) (route.Routing, error) {
	fl := &flows{Routing: under, numbers: map[message]int32{}, sent: map[[2]fabric.TerminalID][]int32{}, shared: under.Fabric().Routers()[0].GUID != 0}
	rows, known := textio.NewRows(name, r, flowColumns...), namesOf(&Topology{Fabric: under.Fabric()})
	rows.Known = known.isName
	if err := eachRow(rows, func() error { return fl.addRow(rows, known) }); err != nil {
		return nil, err
	}
	if len(fl.sent) == 0 {
		return nil, rows.Errorf("no flow joins two different hosts, so nothing would be checked")
	}
	if fl.replies {
		return answeredFlows{fl}, nil
	}
	return fl, nil
}

func (fl *flows) Scope() route.Scope {
	under := route.ScopeOf(fl.Routing)
	own := route.Scope{Only: "the listed flows", Covers: "only the listed flows, between " + words.Count(len(fl.sent), "pair") + " of hosts"}
	if classes := strings.Join(fl.classes, ", "); len(fl.classes) > 1 && fl.shared {
		own.Assume("the classes (%s) count as one, as in InfiniBand only the SL of a path chooses its lanes", classes)
	} else if len(fl.classes) > 1 {
		own.Covers += fmt.Sprintf(", in classes that share no lane (%s)", classes)
	}
	if fl.replies {
		own.Covers += ", with replies that depend on their requests"
	}
	if fl.shared && under.Covers != "" {
		own.Covers += ", out of " + under.Covers
	}
	return under.With(own)
}

func (fl *flows) class(name string) (int, error) {
	name = strings.TrimSuffix(name, ".0")
	if name == "" {
		name = "0"
	}
	if !slices.Contains(fl.classes, name) {
		fl.classes = append(fl.classes, name)
	}
	if lanes := max(fl.Lanes(), len(fl.classes)); lanes > fabric.MaxLanes {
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
func (fl *flows) replyClass(text string, class int) (int, error) {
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
func (fl *flows) classesOf(rows *textio.Rows) (class, replyClass int, err error) {
	var texts [2]string
	for i, column := range []int{flowClass, flowReply} {
		texts[i] = strings.ToLower(rows.Plain(column))
		if !rows.Unterminated() || !strings.HasSuffix(rows.Text(), rows.Field(column)) {
			continue
		}
		if whole := fl.completion(texts[i], texts[0]); whole != "" {
			return 0, 0, fmt.Errorf("the file ends in %q, the start of %q; if it is not cut off, end it with a newline", texts[i], whole)
		}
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
func (fl *flows) completion(word, class string) string {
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

func (fl *flows) addRow(rows *textio.Rows, known *names) error {
	var ends [2][]fabric.TerminalID
	for i, column := range []int{flowSrc, flowDst} {
		p, err := known.findOrAny(rows.Field(column))
		if err != nil {
			return err
		}
		if ends[i] = p.hosts(fl.Fabric()); len(ends[i]) == 0 {
			return fmt.Errorf("the router %q has no hosts", rows.Field(column))
		}
	}
	if fl.count += len(ends[0]) * len(ends[1]); fl.count > maxFlows {
		return fmt.Errorf("more than the limit of %d flows", maxFlows)
	}
	if len(ends[0]) == 1 && slices.Equal(ends[0], ends[1]) {
		rows.Notef("has flows from a host to itself, which are taken not to enter the network")
	}
	class, replyClass, err := fl.classesOf(rows)
	for _, src := range ends[0] {
		for _, dst := range ends[1] {
			if err == nil && src != dst {
				err = fl.add(src, dst, class, replyClass)
			}
		}
	}
	return err
}

func (fl *flows) add(src, dst fabric.TerminalID, class, replyClass int) error {
	replies := []int32{noReply}
	if replyClass != noReply {
		var err error
		if replies, err = fl.number(nil, dst, src, replyClass, noReply); err != nil {
			return err
		}
		fl.replies = true
	}
	pair := [2]fabric.TerminalID{src, dst}
	for _, reply := range replies {
		var err error
		if fl.sent[pair], err = fl.number(fl.sent[pair], src, dst, class, reply); err != nil {
			return err
		}
	}
	return nil
}

// number adds to list the messages that src can send to dst.
func (fl *flows) number(list []int32, src, dst fabric.TerminalID, class int, reply int32) ([]int32, error) {
	headers := fl.Routing.Headers(nil, src, dst)
	if terminals := fl.Fabric().Terminals(); len(headers) == 0 {
		return nil, fmt.Errorf("the routing has no path from %q to %q", terminals[src].Name, terminals[dst].Name)
	}
	for _, h := range headers {
		m := message{h, class, reply}
		if _, known := fl.numbers[m]; !known {
			fl.numbers[m], fl.messages = int32(len(fl.messages)), append(fl.messages, m)
		}
		if !slices.Contains(list, fl.numbers[m]) {
			list = append(list, fl.numbers[m])
		}
	}
	if len(fl.messages) > 2*maxFlows {
		return nil, fmt.Errorf("more than the limit of %d flows", maxFlows)
	}
	return list, nil
}

func (fl *flows) Lanes() int {
	if fl.shared {
		return fl.Routing.Lanes()
	}
	return len(fl.classes) * fl.Routing.Lanes()
}

// passing complements the tags of the headers from buf[from] on.
func passing(buf []route.Header, from int) []route.Header {
	for i := from; i < len(buf); i++ {
		buf[i].Tag = ^buf[i].Tag
	}
	return buf
}

func (fl *flows) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if int(max(src, dst)) >= len(fl.Fabric().Hosts()) {
		return passing(fl.Routing.Headers(buf, src, dst), len(buf))
	}
	for _, number := range fl.sent[[2]fabric.TerminalID{src, dst}] {
		buf = append(buf, route.Header{Dest: dst, Tag: number})
	}
	return buf
}

func (fl *flows) Groups(buf []route.Header, src fabric.TerminalID) []route.Header {
	if under, ok := fl.Routing.(route.Multicast); ok {
		return passing(under.Groups(buf, src), len(buf))
	}
	return buf
}

func (fl *flows) message(h route.Header) message {
	if h.Tag < 0 {
		return message{route.Header{Dest: h.Dest, Tag: ^h.Tag}, 0, noReply}
	}
	return fl.messages[h.Tag]
}

func (fl *flows) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	m, lanes, before := fl.message(h), fabric.Lane(fl.Routing.Lanes()), len(buf)
	from.Lane %= lanes
	buf = fl.Routing.Next(buf, at, from, m.header)
	for i := before; i < len(buf); i++ {
		buf[i].Lane += fabric.Lane(m.class) * lanes
	}
	return buf
}

func (fl *flows) Plan() *route.Plan { return route.PlanOf(fl.Routing) }

func (fl *flows) Opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	under, ok := fl.Routing.(route.Opportunistic)
	if !ok {
		return buf
	}
	m, lanes, before := fl.message(h), fabric.Lane(under.Lanes()), len(buf)
	from.Lane %= lanes
	buf = under.Opened(buf, at, from, m.header)
	for i := before; i < len(buf); i++ {
		buf[i][0].Lane += fabric.Lane(m.class) * lanes
		buf[i][1].Lane += fabric.Lane(m.class) * lanes
	}
	return buf
}

// Unnarrowed tells the simulator what routes the listed pairs. It is nil if classes add lanes.
func (fl *flows) Unnarrowed() route.Routing {
	if fl.Lanes() > fl.Routing.Lanes() {
		return nil
	}
	return fl.Routing
}

func (fl answeredFlows) Reply(request route.Header) (route.Header, bool) {
	reply := fl.message(request).reply
	if reply == noReply {
		return route.Header{}, false
	}
	return route.Header{Dest: fl.messages[reply].header.Dest, Tag: reply}, true
}
