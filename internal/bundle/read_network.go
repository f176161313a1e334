package bundle

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// withoutBubbles stands for any technology whose switches are bought. A bundle does not say which.
const withoutBubbles fabric.Technology = "the design's"

type networkReader struct {
	*scanner
	*Network
	// causesLine has the number of each header's line "causes", which names batches before they are read.
	causesLine map[int]int
	opensLine  int // the number of some line "opens", or 0
}

// readNetwork reads any plan too. It is nil after an error.
func readNetwork(s *scanner) *Network {
	r := &networkReader{scanner: s, Network: new(Network), causesLine: map[int]int{}}
	technology := r.readTraits()
	f := readFabric(s)
	if s.err != nil {
		return nil
	}
	r.Fabric = f.WithTechnology(technology)

	r.readWays()
	for s.takesLine("rule") {
		r.Rules = append(r.Rules, Rule{Way: r.way(), Exceptions: r.entries("inputs", r.input, r.way)})
	}
	for r.readHeader() {
		r.readHeaderLines(len(r.Headers) - 1)
	}
	r.readBatches()
	r.checkCauses()
	r.readNetworkPlan()
	return r.Network
}

func (r *networkReader) readTraits() fabric.Technology {
	r.needLine("network")
	r.Lanes = r.within("count of lanes", 1, fabric.MaxLanes)
	if r.takesWord("steady") {
		r.Hashing = route.SteadilyHashed
	} else if r.takesWord("hashed") {
		r.Hashing = route.Hashed
	}
	r.OnlyWormhole = r.takesWord("wormhole")
	technology := fabric.Custom
	if r.takesWord("no-bubbles") {
		technology = withoutBubbles
	}
	r.HasQueues = r.takesWord("queues")
	return technology
}

func (r *networkReader) input() uint32  { return r.number("input") }
func (r *networkReader) output() uint32 { return r.number("output") }
func (r *networkReader) way() uint32    { return uint32(r.index("way", len(r.Ways))) }
func (r *networkReader) rule() uint32   { return uint32(r.index("rule", len(r.Rules))) }
func (r *networkReader) header() uint32 { return uint32(r.index("header", len(r.Headers))) }
func (r *networkReader) router() uint32 { return uint32(r.index("router", len(r.Fabric.Routers()))) }

func (r *networkReader) terminal() fabric.TerminalID {
	return fabric.TerminalID(r.index("terminal", len(r.Fabric.Terminals())))
}

func (r *networkReader) entries(what string, key, value func() uint32) []Entry {
	entry := func() Entry { return Entry{Key: key(), Value: value()} }
	return risingList(r.scanner, what, entry, func(a, b Entry) bool { return a.Key < b.Key })
}

func (r *networkReader) readWays() {
	for r.takesLine("way") {
		way := Way{Outputs: list(r.scanner, r.output)}
		if r.takesLine("opens") {
			r.opensLine = r.line
			way.Opens = list(r.scanner, func() [2]uint32 { return [2]uint32{r.output(), r.output()} })
		}
		r.Ways = append(r.Ways, way)
	}
}

// readHeader reads a line "header" or "group", and reports false if the next is neither.
func (r *networkReader) readHeader() bool {
	var h Header
	switch {
	case r.takesLine("group"):
		h.Header = route.Header{Dest: fabric.NoTerminal, Tag: int32(r.number("tag"))}
	case r.takesLine("header"):
		h.Header = route.Header{Dest: r.terminal(), Tag: int32(r.number("tag"))}
		h.SendQueue = r.count("send queue")
		h.Flits = r.count("count of flits")
	default:
		return false
	}

	if !r.HasQueues && (h.SendQueue != 0 || h.Flits != 0) {
		r.fail(`without the trait "queues", the send queue and the flits are 0`)
	}
	if count := len(r.Headers); count > 0 {
		r.needRising("groups and the headers", CompareHeaders(r.Headers[count-1].Header, h.Header) < 0)
	}
	r.Headers = append(r.Headers, h)
	return true
}

// readHeaderLines reads those that follow the line of a header.
func (r *networkReader) readHeaderLines(number int) {
	h := &r.Headers[number]
	if r.takesLine("from") {
		h.Senders = risingList(r.scanner, "runs of senders", r.run, func(a, b Run) bool { return a.Last < b.First })
	}
	if r.takesLine("route") {
		h.Routes = r.entries("routers", r.router, r.rule)
	}
	if h.Dest == fabric.NoTerminal {
		return
	}
	if r.takesLineAboutQueues("causes") {
		r.causesLine[number] = r.line
		h.Causes = list(r.scanner, func() uint32 { return r.number("batch") })
	}
	h.MayOvertake = r.takesLineAboutQueues("overtakes")
}

func (r *networkReader) run() Run {
	run := Run{First: r.terminal(), Last: r.terminal()}
	if run.Last < run.First {
		r.fail("a run of senders starts at %d, and ends at %d", run.First, run.Last)
	}
	return run
}

func (r *networkReader) takesLineAboutQueues(keyword string) bool {
	if r.takesLine(keyword) && !r.HasQueues {
		r.fail(`a line %q needs the trait "queues"`, keyword)
	}
	return r.isOpen && r.err == nil
}

func (r *networkReader) readBatches() {
	batch := func() Batch { return Batch{Sender: r.terminal(), Headers: list(r.scanner, r.header)} }
	for r.takesLineAboutQueues("batch") {
		r.Batches = append(r.Batches, batch())
	}
	for r.takesLineAboutQueues("multicast") {
		copies := batch()
		for _, number := range copies.Headers {
			if r.err == nil && r.Headers[number].Dest == fabric.NoTerminal {
				r.fail("header %d is a group, and so no copy for one terminal", number)
			}
		}
		r.Multicasts = append(r.Multicasts, copies)
	}
}

func (r *networkReader) checkCauses() {
	for number, h := range r.Headers {
		for _, batch := range h.Causes {
			switch {
			case r.err != nil:
				return
			case uint64(batch) >= uint64(len(r.Batches)):
				r.line = r.causesLine[number]
				r.fail("there is no batch %d", batch)
			case r.Fabric.FirstPort(r.Batches[batch].Sender) != r.Fabric.FirstPort(h.Dest):
				r.line = r.causesLine[number]
				r.fail("batch %d is sent by another host than that of terminal %d", batch, h.Dest)
			}
		}
	}
}

func (r *networkReader) readNetworkPlan() {
	var links map[[2]int]bool
	isLinked := func(from, to int) bool {
		if links == nil {
			links = linksOf(r.Fabric)
		}
		return links[[2]int{from, to}]
	}
	neverLegal := func(_, _, _ int) bool { return false }
	r.Plan = readPlan(r.scanner, planned{routers: len(r.Fabric.Routers()), isLinked: isLinked, isLegal: neverLegal})

	if r.Plan == nil && r.opensLine != 0 {
		r.line = r.opensLine
		r.fail(`a line "opens" needs a plan`)
	}
}

func linksOf(f *fabric.Fabric) map[[2]int]bool {
	links := map[[2]int]bool{}
	for _, c := range f.Channels() {
		links[[2]int{int(c.From), int(c.To)}] = true
	}
	return links
}
