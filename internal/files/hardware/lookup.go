package hardware

import (
	"math/bits"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/route"
)

// maxLookup bounds the words of all routers together, in limbs of 64 bits.
const maxLookup = 1 << 25

// Lookup is a routing as the memory of each router.
//
// A destination's address is a few fields. The first that differs from the router's own, or else the
// last, picks an entry by its value. Under dimension order the fields are the coordinates, and
// the entries as many as the dimensions are long. Inputs that are routed alike form a class,
// and each class has its own entries.
type Lookup struct {
	*rules.Table // the network, and who sends; it has no rules
	shape
	plan  *route.Plan
	ports int
	limbs []uint64 // of every word
}

// shape says how the words are to be read.
type shape struct {
	Fields    []int `json:"fields"`    // how many values each has, the highest first
	Places    []int `json:"places"`    // by router: its own address
	Addresses []int `json:"addresses"` // by terminal
	TagCount  int   `json:"tags"`
	Classes   int   `json:"classes"`
	// Masks says that entries have a mask of further outputs.
	Masks bool `json:"masks"`
}

func bitsFor(values int) int { return bits.Len(uint(values - 1)) }

func (s *shape) addressBits() (total int) {
	for _, values := range s.Fields {
		total += bitsFor(values)
	}
	return total
}

// entries is how many each class has.
func (s *shape) entries() (total int) {
	for _, values := range s.Fields {
		total += values
	}
	return total
}

func (s *shape) entry(at fabric.RouterID, dst fabric.TerminalID) (entry int) {
	address := s.Addresses[dst]
	place := s.Places[at]
	below := s.addressBits()
	for i, values := range s.Fields {
		below -= bitsFor(values)
		if address>>below != place>>below || i == len(s.Fields)-1 {
			return entry + address>>below&(1<<bitsFor(values)-1)
		}
		entry += values
	}
	return 0
}

func portsOf(f *fabric.Fabric) (ports int) {
	for _, r := range f.Routers() {
		ports = max(ports, int(r.Ports)+1)
	}
	return ports
}

// outputs counts the lanes of all ports.
func (l *Lookup) outputs() int { return l.LaneCount * l.ports }

// inputs is how many words give a class. They come first.
func (l *Lookup) inputs() int { return min(1, l.Classes-1) * l.TagCount * l.outputs() }

func (l *Lookup) input(tag, lane, port int32) int {
	return (int(tag)*l.LaneCount+int(lane))*l.ports + int(port)
}

// words is how many each router has.
func (l *Lookup) words() int { return l.inputs() + l.Classes*l.entries() }

// validBit follows the port and the lane of an entry, and the mask follows it.
func (l *Lookup) validBit() int { return bitsFor(l.ports) + bitsFor(l.LaneCount) }

// loanBit starts a second mask, under leased credits: the first hops of illegal detours.
func (l *Lookup) loanBit() int { return l.validBit() + 1 + l.outputs() }

func (l *Lookup) wordBits() int {
	width := l.validBit() + 1
	if l.plan != nil {
		width = l.loanBit() + l.outputs()
	} else if l.Masks {
		width += l.outputs()
	}
	return max(width, bitsFor(l.Classes))
}

func (l *Lookup) stride() int { return (l.wordBits() + 63) / 64 }

func (l *Lookup) word(router, address int) mask {
	return l.limbs[(router*l.words()+address)*l.stride():][:l.stride()]
}

// Routers is how many have a memory.
func (l *Lookup) Routers() int { return len(l.Places) }

// entryFor is nil if the words mean nothing, and then the packet is dropped.
func (l *Lookup) entryFor(at fabric.RouterID, from route.Hop, h route.Header) mask {
	var class uint64
	if l.Classes > 1 {
		if int(from.Lane) >= l.LaneCount {
			return nil // only another routing puts a packet there, and no word gives its class
		}
		word := l.word(int(at), l.input(h.Tag, int32(from.Lane), int32(from.InPort(l.Network))))
		for bit := range word.ones() {
			class |= 1 << min(bit, 63)
			if class >= uint64(l.Classes) {
				return nil
			}
		}
	}
	word := l.word(int(at), l.inputs()+int(class)*l.entries()+l.entry(at, h.Dest))
	if !word.has(l.validBit()) || int(l.preferred(word)[1]) >= l.LaneCount {
		return nil
	}
	return word
}

func (l *Lookup) preferred(word mask) rules.Output {
	return rules.Output{int32(word[0] & (1<<bitsFor(l.ports) - 1)), int32(word[0] & (1<<l.validBit() - 1) >> bitsFor(l.ports))}
}

// appendMask adds the outputs of the mask that starts at a bit, but for the preferred one.
func (l *Lookup) appendMask(outputs []rules.Output, word mask, start int) []rules.Output {
	for bit := range word.ones() {
		bit -= start
		if l.Masks && uint(bit) < uint(l.outputs()) {
			if other := (rules.Output{int32(bit % l.ports), int32(bit / l.ports)}); other != l.preferred(word) {
				outputs = append(outputs, other)
			}
		}
	}
	return outputs
}

// Next implements route.Routing.
func (l *Lookup) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	word := l.entryFor(at, from, h)
	if word == nil {
		return buf
	}
	return l.Hops(buf, at, h.Dest, l.appendMask(append(make([]rules.Output, 0, 16), l.preferred(word)), word, l.validBit()+1))
}
