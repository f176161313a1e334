package netfile

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
)

// This file reads the topologies of the ns-3 RDMA simulators and of SimAI: a line of counts, the numbers of
// the switches, and a row for each link.

// maxHostLinks bounds the search for the nearest ports of two hosts, which tries every pair.
const maxHostLinks = 64

// ns3Quantity is a rate, a delay or an error rate: a number, and perhaps a unit.
var ns3Quantity = textio.LazyRegexp(`^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?([A-Za-z][A-Za-z/]*)?$`)

// IsNS3 reports whether head, the start of a file, is such a topology. The sign is that lines of bare numbers lead
// up to a link with a rate and a delay, which is more than a row of an edge list may have.
func IsNS3(head []byte) bool {
	lines := textio.NewLines("", bytes.NewReader(head))
	if !lines.Next() {
		return false
	}
	const fewestCounts = 3
	counts := ns3Words(lines)
	if len(counts) < fewestCounts || !areCounts(counts[:fewestCounts]) {
		return false
	}

	listed := 0 // lines of switches
	for ; lines.Next(); listed++ {
		row := ns3Words(lines)
		if !areCounts(row) {
			return isNS3Link(row)
		}
	}
	// Thousands of switches on one line leave no room for a link.
	return listed == 1 && len(head) > textio.HeadSize/2
}

func ns3Words(lines *textio.Lines) []string {
	text, _, _ := strings.Cut(lines.Text(), "#")
	return strings.Fields(text)
}

func areCounts(row []string) bool {
	return !slices.ContainsFunc(row, func(word string) bool { return !textio.IsCount(word) })
}

// isNS3Link requires a unit, without which a row could be one of any table of numbers.
func isNS3Link(row []string) bool {
	hasUnit := func(word string) bool {
		parts := ns3Quantity().FindStringSubmatch(word)
		return parts != nil && parts[1] != ""
	}
	return len(row) >= 4 && areCounts(row[:2]) && slices.ContainsFunc(row[2:4], hasUnit)
}

// ns3File is such a file while it is read. A node's number is its place in the sketch.
type ns3File struct {
	lines  *textio.Lines
	sketch *sketch
	counts ns3Counts

	isNVSwitch []bool // by node
	linksOf    []int  // likewise
	columns    int    // of the first link
}

// ns3Counts is the first line. Its switches include the NVSwitches, which are listed first.
type ns3Counts struct {
	nodes, switches, nvSwitches, links int
	// mayBeNS3RDMA is set for the form that ns3-rdma shares with HPCC and ConWeave.
	mayBeNS3RDMA bool
}

// ReadNS3 reads a topology of ns3-rdma, HPCC, ConWeave, ns3-datacenter or SimAI. Nodes are named by their numbers,
// and ports are numbered from 1 in the order of the links, as the simulators number their interfaces.
func ReadNS3(name string, r io.Reader) (*Topology, error) {
	n := &ns3File{lines: textio.NewLines(name, r), sketch: newSketch(name, r)}
	for _, step := range []func() error{n.readCounts, n.addNodes, n.readSwitches, n.readLinks, n.readRest} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	n.lines.Notef("gives links rates, delays and error rates, which are set aside")

	n.sketch.technology = fabric.Ethernet
	topology, err := n.sketch.topology()
	if err != nil {
		return nil, err
	}
	topology.Simulator = &NS3Simulator{file: name, mayBeNS3RDMA: n.counts.mayBeNS3RDMA}
	return topology, nil
}

// nextRow gives the words of a line that must be there. lacking says what the file would lack without it.
func (n *ns3File) nextRow(lacking func() string) ([]string, error) {
	if n.lines.Next() {
		return ns3Words(n.lines), nil
	}
	if err := n.lines.Err(); err != nil {
		return nil, err
	}
	return nil, n.lines.Errorf("the file ends %s; is it cut off?", lacking())
}

func (n *ns3File) readCounts() error {
	row, err := n.nextRow(func() string { return "before its counts" })
	if err != nil {
		return err
	}

	var nodes, switches, links string
	nvSwitches := "0"
	switch {
	case len(row) == 3:
		nodes, switches, links = row[0], row[1], row[2]
		n.counts.mayBeNS3RDMA = true
	case len(row) == 4 || len(row) == 6 && isBitRate(row[4]) && isBitRate(row[5]):
		// ns3-datacenter counts the ToRs among the switches, and may add two rates.
		nodes, switches, links = row[0], row[1], row[3]
	case len(row) == 6:
		// SimAI also gives the GPUs of a server, and their type.
		nodes, nvSwitches, switches, links = row[0], row[2], row[3], row[4]
	default:
		return n.lines.Errorf(`%.60q is none of "nodes switches links", "nodes switches ToRs links" and `+
			`"nodes GPUs-per-server NVSwitches switches links GPU-type"`, n.lines.Text())
	}
	return n.setCounts(nodes, nvSwitches, switches, links)
}

// isBitRate reports whether a word is a number that is too large to count links.
func isBitRate(word string) bool {
	rate, err := strconv.ParseFloat(word, 64)
	return err == nil && rate > maxLinks
}

func (n *ns3File) setCounts(nodes, nvSwitches, switches, links string) error {
	c := &n.counts
	for _, count := range []struct {
		what, text string
		limit      int
		into       *int
	}{
		{"the count of nodes", nodes, limits.Routers, &c.nodes},
		{"the count of NVSwitches", nvSwitches, limits.Routers, &c.nvSwitches},
		{"the count of switches", switches, limits.Routers, &c.switches},
		{"the count of links", links, maxLinks, &c.links},
	} {
		value, err := n.lines.Int(count.what, count.text, 0, count.limit)
		if err != nil {
			return err
		}
		*count.into = value
	}
	c.switches += c.nvSwitches

	switch hosts := c.nodes - c.switches; {
	case c.switches == 0:
		return n.lines.Errorf("no node is a switch, and links between hosts are not modelled")
	case hosts < 2:
		return n.lines.Errorf("%d nodes with %d switches leave fewer than two hosts, so nothing would be sent",
			c.nodes, c.switches)
	case hosts > maxHosts:
		return n.lines.Errorf("more than the limit of %d hosts", maxHosts)
	}
	return nil
}

// addNodes makes each node a host, until it is listed as a switch.
func (n *ns3File) addNodes() error {
	for number := range n.counts.nodes {
		i, err := n.sketch.node(strconv.Itoa(number), n.lines.Number())
		if err != nil {
			return err
		}
		n.sketch.nodes[i].isHost = true
	}
	n.isNVSwitch = make([]bool, n.counts.nodes)
	n.linksOf = make([]int, n.counts.nodes)
	return nil
}

func (n *ns3File) node(word string) (int, error) {
	return n.lines.Int("node", word, 0, n.counts.nodes-1)
}

// readSwitches takes their numbers from as many lines as they fill.
func (n *ns3File) readSwitches() error {
	listed := 0
	progress := func() string { return fmt.Sprintf("after %d of its %d switches", listed, n.counts.switches) }
	for listed < n.counts.switches {
		row, err := n.nextRow(progress)
		if err != nil {
			return err
		}
		if isNS3Link(row) {
			return n.lines.Errorf("the links start %s", progress())
		}
		if listed+len(row) > n.counts.switches {
			return n.lines.Errorf("more switches are listed than the %d that the first line counts", n.counts.switches)
		}

		for _, word := range row {
			if err := n.addSwitch(word, listed < n.counts.nvSwitches); err != nil {
				return err
			}
			listed++
		}
	}
	return nil
}

func (n *ns3File) addSwitch(word string, isNVSwitch bool) error {
	i, err := n.node(word)
	if err != nil {
		return err
	}
	if !n.sketch.nodes[i].isHost {
		return n.lines.Errorf("switch %d is listed twice", i)
	}
	n.sketch.nodes[i].isHost = false
	n.isNVSwitch[i] = isNVSwitch
	return nil
}

func (n *ns3File) readLinks() error {
	for read := range n.counts.links {
		progress := func() string { return fmt.Sprintf("after %d of its %d links", read, n.counts.links) }
		row, err := n.nextRow(progress)
		if err != nil {
			return err
		}
		if !hasLinkColumns(row) {
			return n.lines.Errorf(`%.60q stands %s, and is not "node node rate delay error_rate"`,
				n.lines.Text(), progress())
		}
		if err := n.addLink(row); err != nil {
			return err
		}
	}
	return nil
}

// hasLinkColumns allows for early files of ns3-rdma, which have no error rate.
func hasLinkColumns(row []string) bool {
	isOther := func(word string) bool { return !ns3Quantity().MatchString(word) }
	return (len(row) == 4 || len(row) == 5) && !slices.ContainsFunc(row[2:], isOther)
}

func (n *ns3File) addLink(row []string) error {
	if n.columns == 0 {
		n.columns = len(row)
	}
	// The simulators read words and not lines, so they would take all later links for others.
	if len(row) != n.columns {
		return n.lines.Errorf("this link has %d columns, and the first has %d", len(row), n.columns)
	}

	var ends [2]int
	for end := range ends {
		i, err := n.node(row[end])
		if err != nil {
			return err
		}
		n.linksOf[i]++
		if n.sketch.nodes[i].isHost && n.linksOf[i] > maxHostLinks {
			return n.lines.Errorf("host %d has more than the limit of %d links; is it a switch?", i, maxHostLinks)
		}
		ends[end] = i
	}
	if err := n.checkEnds(ends[0], ends[1]); err != nil {
		return err
	}
	return n.sketch.connect(ends[0], ends[1], false, nil, n.lines.Number())
}

// checkEnds looks for the links that the model cannot express.
func (n *ns3File) checkEnds(a, b int) error {
	aIsHost := n.sketch.nodes[a].isHost
	bIsHost := n.sketch.nodes[b].isHost
	if aIsHost && bIsHost {
		return n.lines.Errorf("the hosts %d and %d are linked, which is not modelled; "+
			"list a node that forwards among the switches", a, b)
	}
	// SimAI gives an NVSwitch traffic of its own. Among GPUs alone, that crosses no link between switches.
	if !aIsHost && !bIsHost && (n.isNVSwitch[a] || n.isNVSwitch[b]) {
		n.lines.Lack(textio.Gap{
			Missing: "links an NVSwitch to another switch, and SimAI lets an NVSwitch send",
			Assumed: "NVSwitches only forward",
			Supply:  "If they do, count them among the other switches.",
		})
	}
	return nil
}

// readRest passes over the explanation that sample files end in. The simulators would pass over further links too,
// but whoever wrote one may mean it, and it could close a cycle.
func (n *ns3File) readRest() error {
	spare := 0
	for n.lines.Next() {
		row := ns3Words(n.lines)
		switch {
		case n.isSpareHost(row):
			spare++
		case isNS3Row(row):
			return n.lines.Errorf("this row is beyond the %s that the first line counts, "+
				"so the simulators ignore it; mend the count, or remove the row", words.Count(n.counts.links, "link"))
		}
	}
	if spare > 0 {
		n.lines.Notef("has %s beyond its counts on its one switch, set aside as in the simulators",
			words.Count(spare, "host"))
	}
	return n.lines.Err()
}

// isNS3Row tells a link, or what a cut has left of one, from prose.
func isNS3Row(row []string) bool { return areCounts(row[:min(len(row), 2)]) }

// isSpareHost reports whether a row hangs an uncounted node on the only switch, as in HPCC's sample.
// Such a network has no link between switches, with or without the row.
func (n *ns3File) isSpareHost(row []string) bool {
	if n.counts.switches > 1 || !isNS3Link(row) {
		return false
	}
	a, errA := strconv.Atoi(row[0])
	b, errB := strconv.Atoi(row[1])
	if errA != nil || errB != nil {
		return false
	}
	counted := min(a, b)
	isSwitch := 0 <= counted && counted < n.counts.nodes && !n.sketch.nodes[counted].isHost
	return isSwitch && max(a, b) >= n.counts.nodes
}
