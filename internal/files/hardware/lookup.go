package hardware

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/route"
)

// maxLookupLimbs bounds the words of all routers together, in limbs of 64 bits.
const maxLookupLimbs = 1 << 25

var errTooLarge = fmt.Errorf("as memories the routes are larger than the limit of %d words of 64 bits", maxLookupLimbs)

// Lookup is a routing as the memory of each router. It is a route.Routing itself, which decides by those words alone.
//
// An input is a tag, a lane and a port. Inputs that a router treats alike form a class. A memory starts with a word
// for each input that gives its class, unless there is only one. Then come the entries of each class, among which the
// destination's address picks (see shape).
//
// From its lowest bit, an entry holds the port and the lane of the preferred output, a valid bit, and a mask of further
// outputs if any entry needs one. Under leased credits a second mask follows (see lookup_loans.go).
type Lookup struct {
	*rules.Table // the network, and who sends; it has no rules
	shape
	plan  *route.Plan
	ports int      // of the router that has most
	limbs []uint64 // of every word of every router
}

// mostPorts is one more than the highest port in a network.
func mostPorts(f *fabric.Fabric) int {
	ports := 0
	for _, r := range f.Routers() {
		ports = max(ports, int(r.Ports)+1)
	}
	return ports
}

// Routers is how many have a memory.
func (l *Lookup) Routers() int { return len(l.Places) }

// neighbour is the router that a port leads to, or none.
func (l *Lookup) neighbour(router, port int) int {
	channel, _ := l.Network.AtPort(fabric.RouterID(router), fabric.Port(port))
	if channel == fabric.NoChannel {
		return none
	}
	return int(l.Network.Channels()[channel].To)
}

// outputs counts the lanes of all ports, which is the width of a mask.
func (l *Lookup) outputs() int { return l.LaneCount * l.ports }

// outputBit is the place of an output in a mask.
func (l *Lookup) outputBit(out rules.Output) int { return int(out.Lane())*l.ports + int(out.Port()) }

// classWords is how many words of a router give the class of an input.
func (l *Lookup) classWords() int {
	if l.Classes == 1 {
		return 0
	}
	return l.TagCount * l.outputs()
}

// input numbers an input. That is the address of the word with its class.
func (l *Lookup) input(tag, lane, port int32) int {
	return (int(tag)*l.LaneCount+int(lane))*l.ports + int(port)
}

// words is how many each router has.
func (l *Lookup) words() int { return l.classWords() + l.Classes*l.entries() }

// validBit, maskStart and loansStart are the places of an entry's parts.
func (l *Lookup) validBit() int   { return bitsFor(l.ports) + bitsFor(l.LaneCount) }
func (l *Lookup) maskStart() int  { return l.validBit() + 1 }
func (l *Lookup) loansStart() int { return l.maskStart() + l.outputs() }

// entryBits is the width of an entry.
func (l *Lookup) entryBits() int {
	switch {
	case l.plan != nil:
		return l.loansStart() + l.outputs()
	case l.Masks:
		return l.maskStart() + l.outputs()
	}
	return l.maskStart()
}

// wordBits is the width of the memory, which holds both entries and classes.
func (l *Lookup) wordBits() int { return max(l.entryBits(), bitsFor(l.Classes)) }

func (l *Lookup) limbsPerWord() int { return (l.wordBits() + 63) / 64 }

// allocate makes every word, as 0, once the shape is known.
func (l *Lookup) allocate() error {
	const maxWordBits = 4 * maxDigits // what ReadMemory takes
	if l.words() > maxLookupLimbs/l.Routers()/l.limbsPerWord() {
		return errTooLarge
	}
	if l.wordBits() > maxWordBits {
		return fmt.Errorf("a word would have %d bits, past the limit of %d", l.wordBits(), maxWordBits)
	}
	l.limbs = make([]uint64, l.Routers()*l.words()*l.limbsPerWord())
	return nil
}

func (l *Lookup) word(router, address int) mask {
	limbs := l.limbsPerWord()
	return l.limbs[(router*l.words()+address)*limbs:][:limbs]
}

// Next implements route.Routing.
func (l *Lookup) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	entry := l.entryFor(at, from, h)
	if entry == nil {
		return buf
	}
	var room [16]rules.Output // most entries have fewer outputs, and then nothing is allocated
	outputs := append(room[:0], l.preferred(entry))
	outputs = l.appendMasked(outputs, entry, l.maskStart())
	return l.Hops(buf, at, h.Dest, outputs)
}

// entryFor finds the entry for a packet. It is nil if the words mean nothing, and then the packet is dropped.
func (l *Lookup) entryFor(at fabric.RouterID, from route.Hop, h route.Header) mask {
	class, ok := l.classOf(at, from, h.Tag)
	if !ok {
		return nil
	}
	entry := l.word(int(at), l.classWords()+class*l.entries()+l.entry(at, h.Dest))
	if !entry.has(l.validBit()) || int(l.preferred(entry).Lane()) >= l.LaneCount {
		return nil
	}
	return entry
}

// classOf reads the class of an input. It reports false if the memory has no such class.
func (l *Lookup) classOf(at fabric.RouterID, from route.Hop, tag int32) (int, bool) {
	if l.Classes == 1 {
		return 0, true
	}
	if int(from.Lane) >= l.LaneCount {
		return 0, false // only another routing puts a packet there, and no word gives its class
	}
	word := l.word(int(at), l.input(tag, int32(from.Lane), int32(from.InPort(l.Network))))
	isClass := word[0] < uint64(l.Classes) && word[1:].isZero()
	return int(word[0]), isClass
}

// preferred is the output that an entry names first.
func (l *Lookup) preferred(entry mask) rules.Output {
	portBits := bitsFor(l.ports)
	port := entry[0] & uint64(lowBits(portBits))
	lane := entry[0] >> portBits & uint64(lowBits(bitsFor(l.LaneCount)))
	return rules.Output{int32(port), int32(lane)}
}

// appendMasked adds the outputs of the mask that starts at a bit of an entry, but for the preferred one.
func (l *Lookup) appendMasked(outputs []rules.Output, entry mask, start int) []rules.Output {
	if !l.Masks {
		return outputs
	}
	preferred := l.preferred(entry)
	for bit := range entry.ones() {
		place := bit - start
		if place < 0 || place >= l.outputs() {
			continue
		}
		output := rules.Output{int32(place % l.ports), int32(place / l.ports)}
		if output != preferred {
			outputs = append(outputs, output)
		}
	}
	return outputs
}

// encode fills an entry that is 0. The first of ways is the preferred one.
func (l *Lookup) encode(entry mask, ways, loans []rules.Output) {
	if len(ways) == 0 {
		return
	}
	entry[0] = uint64(ways[0].Port()) | uint64(ways[0].Lane())<<bitsFor(l.ports)
	entry.set(l.validBit())
	for _, out := range ways[1:] {
		entry.set(l.maskStart() + l.outputBit(out))
	}
	for _, out := range loans {
		entry.set(l.loansStart() + l.outputBit(out))
	}
}
