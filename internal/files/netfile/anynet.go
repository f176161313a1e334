package netfile

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

var anynetLine = regexp.MustCompile(`(?i)^(?:router|node)[\s,;]+\d+(?:[\s,;]*$|[\s,;]+(?:router|node)\b)`)

// IsAnynet reports whether head, the start of a file, is BookSim's anynet format.
func IsAnynet(head []byte) bool {
	lines := textio.NewLines("", bytes.NewReader(head))
	return lines.Next() && anynetLine.Match(lines.Bytes())
}

// anynet is a file as BookSim understands it.
type anynet struct {
	lines    *textio.Lines
	latency  map[[2]int]int32 // by the routers at the two ends
	routerOf map[int]int      // by node
	toNode   map[int]int32    // the latency of a node's link, if it is more than 1
	routers  map[int]bool     // true once a line starts with the router
}

// anynetItem is "router 3" or "node 5".
type anynetItem struct {
	isNode bool
	id     int
}

// ReadAnynet reads a topology in BookSim's anynet format. Routers are named by
// their numbers and nodes "node0" and so on; ports are numbered as in BookSim.
func ReadAnynet(name string, r io.Reader) (*Topology, error) {
	a := &anynet{
		lines:    textio.NewLines(name, r),
		latency:  map[[2]int]int32{},
		routerOf: map[int]int{},
		toNode:   map[int]int32{},
		routers:  map[int]bool{},
	}
	for a.lines.Next() {
		line, _, _ := strings.Cut(strings.ToLower(a.lines.Text()), "#")
		if err := a.readLine(strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(line))); err != nil {
			return nil, err
		}
	}
	if err := a.lines.Err(); err != nil {
		return nil, err
	}
	for _, kind := range []struct {
		word string
		ids  []int
	}{{word: "router", ids: slices.Sorted(maps.Keys(a.routers))}, {word: "node", ids: slices.Sorted(maps.Keys(a.routerOf))}} {
		for want, id := range kind.ids {
			if id != want {
				return nil, a.lines.Errorf("%s %d is missing, though there is a %s %d; is the file cut off?", kind.word, want, kind.word, id)
			}
		}
	}
	if len(a.routerOf) < 2 {
		return nil, a.lines.Errorf("the network has fewer than two nodes, so nothing would be sent")
	}
	f, err := a.fabric()
	if err != nil {
		return nil, textio.Errorf(name, 0, "%w", err)
	}
	// The format has no end mark, but a cut tends to leave a link that leads nowhere.
	for r := range fabric.RouterID(len(f.Routers())) {
		if first, end := f.Out(r); !a.routers[int(r)] && end-first == 1 && len(f.Attached(r)) == 0 {
			return nil, a.lines.Errorf("router %d has one link, no node and no line of its own; if the file is not cut off, add the line \"router %d\"", r, r)
		}
		if !a.routers[int(r)] && len(f.Attached(r)) == 0 {
			a.lines.Notef("has routers with no node and no line of their own, and is taken not to be cut off")
		}
	}
	return &Topology{Fabric: f}, nil
}

func (a *anynet) item(words []string, startsLine bool) (anynetItem, error) {
	if len(words) < 2 || words[0] != "router" && words[0] != "node" {
		return anynetItem{}, a.lines.Errorf("%.40q stands where \"router N\" or \"node N\" must", strings.Join(words[:min(len(words), 2)], " "))
	}
	id, err := a.lines.Int(words[0], words[1], 0, maxHosts-1)
	if err == nil && words[0] == "router" {
		a.routers[id] = a.routers[id] || startsLine
	}
	return anynetItem{isNode: words[0] == "node", id: id}, err
}

func (a *anynet) readLine(words []string) error {
	if len(words) == 0 {
		return nil
	}
	head, err := a.item(words, true)
	for words = words[min(2, len(words)):]; err == nil && len(words) > 0; {
		var body anynetItem
		if body, err = a.item(words, false); err != nil {
			return err
		}
		latency := 1
		words = words[2:]
		if len(words) > 0 && words[0] != "router" && words[0] != "node" {
			if latency, err = a.lines.Int("latency", words[0], 1, maxLatency); err != nil {
				return err
			}
			// BookSim files the latency of node n under its router's link to router n, and routes by that.
			if link := [2]int{head.id, body.id}; !head.isNode && body.isNode && a.latency[link] != 0 {
				a.latency[link] = int32(latency)
			}
			words = words[1:]
		}
		err = a.join(head, body, int32(latency))
	}
	return err
}

func (a *anynet) join(head, body anynetItem, latency int32) error {
	if head.isNode {
		head, body = body, head
	}
	switch earlier, attached := a.routerOf[body.id]; {
	case head.isNode:
		return a.lines.Errorf("node %d is linked to node %d; a node needs a router", body.id, head.id)
	case body.isNode && attached && earlier != head.id:
		return a.lines.Errorf("node %d is on router %d and on router %d", body.id, earlier, head.id)
	case body.isNode:
		a.routerOf[body.id] = head.id
		if latency > 1 {
			a.toNode[body.id] = latency
		}
	case head.id == body.id:
		return a.lines.Errorf("router %d is linked to itself", head.id)
	case len(a.latency) > 2*maxLinks:
		return a.lines.Errorf("more than the limit of %d links", maxLinks)
	default:
		// A latency holds for one direction; the other has 1 until it is stated.
		back := [2]int{body.id, head.id}
		a.latency[[2]int{head.id, body.id}], a.latency[back] = latency, cmp.Or(a.latency[back], 1)
	}
	return nil
}

func (a *anynet) fabric() (*fabric.Fabric, error) {
	routers := make([]fabric.Router, len(a.routers))
	for r := range routers {
		routers[r].Name = strconv.Itoa(r)
	}
	used := make([]fabric.Port, len(routers))
	terminals := make([]fabric.Terminal, len(a.routerOf))
	for n := range terminals {
		r := a.routerOf[n]
		terminals[n] = fabric.Terminal{
			Name:    "node" + strconv.Itoa(n),
			Router:  fabric.RouterID(r),
			Port:    used[r],
			Latency: a.toNode[n],
		}
		used[r]++
	}
	links := slices.SortedFunc(maps.Keys(a.latency), func(x, y [2]int) int { return slices.Compare(x[:], y[:]) })
	portOf := map[[2]int]fabric.Port{}
	for _, l := range links {
		portOf[l] = used[l[0]]
		used[l[0]]++
	}
	channels := make([]fabric.Channel, len(links))
	for i, l := range links {
		channels[i] = fabric.Channel{
			From:     fabric.RouterID(l[0]),
			To:       fabric.RouterID(l[1]),
			FromPort: portOf[l],
			ToPort:   portOf[[2]int{l[1], l[0]}],
			Latency:  a.latency[l],
		}
	}
	return fabric.New(routers, channels, terminals)
}
