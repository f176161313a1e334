package route

import "github.com/boomgate/boomgate/fabric"

// Buffer numbers a place where a packet can wait: channel×lanes+lane, and after
// those, where messages cause others, the terminals' receive queues in the same way.
// Certificates hold these numbers.
type Buffer = int32

// Buffers converts between the hops of one Routing and its Buffer numbers.
type Buffers struct {
	lanes, channels, queues int
	// sharing is the network, if some of its queues serve several ports. Those have the number of the first.
	sharing *fabric.Fabric
}

// Buffers numbers the buffers of d.
func (d *Design) Buffers() Buffers {
	b := Buffers{lanes: d.Lanes(), channels: len(d.Fabric().Channels())}
	if d.Messages != nil {
		b.queues = len(d.Fabric().Terminals())
		if !d.Fabric().HasPlainHosts() {
			b.sharing = d.Fabric()
		}
	}
	return b
}

// Count is how many buffers there are.
func (b Buffers) Count() int { return (b.channels + b.queues) * b.lanes }

// IsQueue reports whether a buffer is a terminal's.
func (b Buffers) IsQueue(buffer Buffer) bool { return int(buffer) >= b.channels*b.lanes }

// Behind is the buffer that hop leads into. It reports false for a delivery to
// a terminal that has no queue and takes whatever comes.
func (b Buffers) Behind(hop Hop) (Buffer, bool) {
	if hop.Channel != fabric.NoChannel {
		return Buffer(int(hop.Channel)*b.lanes + int(hop.Lane)), true
	}
	if b.sharing != nil {
		hop.Terminal = b.sharing.FirstPort(hop.Terminal)
	}
	return Buffer((b.channels+int(hop.Terminal))*b.lanes + int(hop.Lane)), b.queues > 0
}

// Hop is the hop that leads into buffer.
func (b Buffers) Hop(buffer Buffer) Hop {
	link := int(buffer) / b.lanes
	lane := fabric.Lane(int(buffer) % b.lanes)
	if link < b.channels {
		return Over(fabric.ChannelID(link), lane)
	}
	return Hop{Channel: fabric.NoChannel, Terminal: fabric.TerminalID(link - b.channels), Lane: lane}
}
