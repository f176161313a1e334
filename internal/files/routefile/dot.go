package routefile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/geometry"
)

// WriteDOT writes the routers, hosts and cables of f with their ports.
func WriteDOT(w io.Writer, f *fabric.Fabric) error {
	out := bufio.NewWriter(w)
	l := labelsOf(f)
	out.WriteString("digraph network {\n  edge [dir=none];\n")
	writeDOTRouters(out, f, l)
	writeDOTHosts(out, f, l)
	writeDOTCables(out, f, l)
	out.WriteString("}\n")
	return out.Flush()
}

func writeDOTRouters(out *bufio.Writer, f *fabric.Fabric, l labels) {
	coords := geometry.CoordsOf(f)
	if coords != nil && coords.Grouped {
		coords = nil // the file has no place for groups, and would read as a lattice
	}

	for id, name := range l.routers {
		r := fabric.RouterID(id)
		attached := f.Attached(r)
		hasOneHost := len(attached) == 1 && int(attached[0]) < len(l.hosts)
		unnamedHosts := 0
		if hasOneHost && l.hosts[attached[0]] == name {
			unnamedHosts = 1
		}

		fmt.Fprintf(out, "  \"%s\" [shape=box, terminals=%d", name, unnamedHosts)
		if f.Technology() != fabric.Custom {
			fmt.Fprintf(out, ", technology=%q", f.Technology())
		}
		if coords != nil && coords.Of(r) != nil {
			fmt.Fprintf(out, ", coord=%q", coordText(coords.Of(r)))
		}
		out.WriteString("];\n")
	}
}

func coordText(coord []int) string {
	words := make([]string, len(coord))
	for d, x := range coord {
		words[d] = strconv.Itoa(x)
	}
	return strings.Join(words, ",")
}

func writeDOTHosts(out *bufio.Writer, f *fabric.Fabric, l labels) {
	for id, host := range f.Hosts() {
		if standsForRouter(f, host) {
			continue
		}
		t := fabric.TerminalID(id)
		part, hasSeveral := l.parts[t]
		node := cmp.Or(part.host, l.hosts[id])
		if f.FirstPort(t) == t {
			fmt.Fprintf(out, "  \"%s\" [type=host];\n", node)
		}

		fmt.Fprintf(out, "  \"%s\" -> \"%s\" [sourceport=%d", l.routers[host.Router], node, host.Port)
		if hasSeveral {
			fmt.Fprintf(out, ", targetport=\"%s\"", part.port)
		}
		switch host.Way {
		case fabric.SendsOnly:
			out.WriteString(", dir=back")
		case fabric.ReceivesOnly:
			out.WriteString(", dir=forward")
		}
		if host.Latency > 0 {
			fmt.Fprintf(out, ", latency=%d", host.Latency)
		}
		out.WriteString("];\n")
	}
}

// writeDOTCables writes one edge for two opposite channels that are alike, and an arrow for any other.
func writeDOTCables(out *bufio.Writer, f *fabric.Fabric, l labels) {
	channels := f.Channels()
	for id, c := range channels {
		back := f.Reverse(fabric.ChannelID(id))
		isTwoWay := back != fabric.NoChannel && areAlike(c, channels[back])
		if isTwoWay && int(back) < id {
			continue
		}

		fmt.Fprintf(out, "  \"%s\" -> \"%s\" ", l.routers[c.From], l.routers[c.To])
		fmt.Fprintf(out, "[sourceport=%d, targetport=%d", c.FromPort, c.ToPort)
		if !isTwoWay {
			out.WriteString(", dir=forward")
		}
		if c.Latency > 0 {
			fmt.Fprintf(out, ", latency=%d", c.Latency)
		}
		if c.Flits() > 1 {
			fmt.Fprintf(out, ", width=%d", c.Width)
		}
		if c.Length() > 1 {
			fmt.Fprintf(out, ", weight=%d", c.Weight)
		}
		out.WriteString("];\n")
	}
}

func areAlike(a, b fabric.Channel) bool {
	return a.Latency == b.Latency && a.Flits() == b.Flits() && a.Length() == b.Length()
}

// ConfirmDOT refuses a topology that lacks a cable or a host of f.
func ConfirmDOT(name string, r io.Reader, f *fabric.Fabric) error {
	read, err := netfile.ReadDOT(name, r)
	if err != nil {
		return err
	}
	sameChannels := slices.EqualFunc(read.Channels(), f.Channels(), func(a, b fabric.Channel) bool {
		if !f.IsWeighted() {
			b.Weight = a.Weight // the reader drops weights that are all alike
		}
		return sameChannel(a, b)
	})
	if !sameChannels || !slices.Equal(hostCounts(read.Fabric), hostCounts(f)) || !samePorts(read.Fabric, f) {
		return errors.New("the networks differ")
	}
	return nil
}

// samePorts reports whether each host that is not plain has the same ports in both networks, with the same ways.
func samePorts(read, meant *fabric.Fabric) bool {
	for id, host := range meant.Hosts() {
		ports := meant.PortsOf(fabric.TerminalID(id))
		if len(ports) == 1 && host.Way == fabric.BothWays {
			continue
		}
		same := read.Same(host)
		if same == fabric.NoTerminal || read.Terminals()[same].Way != host.Way {
			return false
		}
		readPorts := read.PortsOf(same)
		if len(readPorts) != len(ports) || !slices.Contains(readPorts, read.Same(meant.Terminals()[ports[0]])) {
			return false
		}
	}
	return true
}

// hostCounts is by router.
func hostCounts(f *fabric.Fabric) []int {
	counts := make([]int, len(f.Routers()))
	for _, host := range f.Hosts() {
		counts[host.Router]++
	}
	return counts
}
