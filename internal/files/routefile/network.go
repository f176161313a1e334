package routefile

import (
	"bufio"
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file writes and reads the network in a routes file. Hardware images hold it in the same way.

// FabricKeys are those that ReadFabric reads.
var FabricKeys = []string{"technology", "routers", "links", "terminals"}

// guid is text in JSON, where most readers would round a number of 64 bits.
type guid uint64

func (g guid) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "0x%016x", uint64(g)), nil }

func (g *guid) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 0, 64)
	*g = guid(value)
	if err != nil {
		return fmt.Errorf("%.40q is not a GUID", text)
	}
	return nil
}

type routerRow struct {
	Name  string      `json:"name"`
	GUID  guid        `json:"guid,omitempty"`
	Ports fabric.Port `json:"ports"`
}

type terminalRow struct {
	Name     string          `json:"name"`
	Host     string          `json:"host,omitempty"`
	Only     string          `json:"only,omitempty"`
	Router   fabric.RouterID `json:"router"`
	Port     fabric.Port     `json:"port"`
	Internal bool            `json:"internal,omitempty"`
	Address  fabric.Address  `json:"address"`
	LMC      uint8           `json:"lmc,omitempty"`
	GUID     guid            `json:"guid,omitempty"`
	NodeGUID guid            `json:"node_guid,omitempty"`
	NodePort fabric.Port     `json:"node_port,omitempty"`
	Latency  int32           `json:"latency,omitempty"`
}

// wayWords are the values of a terminal's "only".
var wayWords = []string{fabric.BothWays: "", fabric.SendsOnly: "sends", fabric.ReceivesOnly: "receives"}

// StatesPortsOrWeights reports whether WriteFabric has to tell of the ports of hosts, or of the weights of links.
func StatesPortsOrWeights(f *fabric.Fabric) bool {
	return !f.HasPlainHosts() || slices.ContainsFunc(f.Channels(), func(c fabric.Channel) bool { return c.Length() > 1 })
}

// StatesTechnology reports whether WriteFabric has to name the technology. A subnet with LIDs is stored
// with its GUIDs instead, from which ReadFabric tells it.
func StatesTechnology(f *fabric.Fabric) bool {
	shownByGUIDs := f.HasLIDs() && f.Routers()[0].GUID != 0
	return f.Technology() != fabric.Custom && !shownByGUIDs
}

func versionOfFabric(f *fabric.Fabric) int {
	hasLatency := func(t fabric.Terminal) bool { return t.Latency > 0 }
	switch {
	case StatesPortsOrWeights(f):
		return withPorts
	case StatesTechnology(f):
		return withTechnology
	case f.IsWide() || slices.ContainsFunc(f.Terminals(), hasLatency):
		return withRules
	}
	return firstVersion
}

// WriteFabric continues a JSON object with the FabricKeys.
func WriteFabric(out *bufio.Writer, f *fabric.Fabric) {
	if StatesTechnology(f) {
		fmt.Fprintf(out, ",\n \"technology\": %q", f.Technology())
	}
	// ReadFabric takes a network whose first router has a GUID for a subnet with LIDs.
	guidsMislead := !f.HasLIDs() && f.Routers()[0].GUID != 0
	writeList(out, "routers", f.Routers(), func(line []byte, _ int, r fabric.Router) []byte {
		if guidsMislead {
			r.GUID = 0
		}
		return appendJSON(line, routerRow{Name: r.Name, GUID: guid(r.GUID), Ports: r.Ports})
	})
	writeList(out, "links", f.Channels(), func(line []byte, _ int, c fabric.Channel) []byte {
		line = fmt.Appendf(line, "[%d,%d,%d,%d,%d", c.From, c.FromPort, c.To, c.ToPort, c.Latency)
		if c.Flits() > 1 || c.Length() > 1 {
			line = fmt.Appendf(line, ",%d", c.Flits())
		}
		if c.Length() > 1 {
			line = fmt.Appendf(line, ",%d", c.Weight)
		}
		return append(line, ']')
	})
	writeList(out, "terminals", f.Terminals(), func(line []byte, _ int, t fabric.Terminal) []byte {
		return appendJSON(line, terminalRow{
			Name:     t.Name,
			Host:     t.Host,
			Only:     wayWords[t.Way],
			Router:   t.Router,
			Port:     t.Port,
			Internal: t.Internal,
			Address:  t.Address,
			LMC:      t.LMC,
			GUID:     guid(t.GUID),
			NodeGUID: guid(t.NodeGUID),
			NodePort: t.NodePort,
			Latency:  t.Latency,
		})
	})
}

// ReadFabric reads the network in an object that WriteFabric has added to.
func ReadFabric(file *textio.Object) (*fabric.Fabric, error) {
	f, err := readParts(file)
	if err != nil {
		return nil, err
	}
	technology, err := readTechnology(file)
	if err != nil {
		return nil, err
	}
	// Every version of the file shows an InfiniBand subnet by the GUIDs of its switches alone.
	if f.Routers()[0].GUID != 0 {
		return f.WithLIDs(), nil
	}
	return f.WithTechnology(technology), nil
}

func readTechnology(file *textio.Object) (fabric.Technology, error) {
	stated, isStated := file.Get("technology")
	if !isStated {
		return fabric.Custom, nil
	}
	var technology fabric.Technology
	if err := decodeStrictly(stated, &technology); err != nil {
		return "", err
	}
	if technology != fabric.InfiniBand && technology != fabric.Ethernet {
		return "", stated.Errorf("the technology is %q or %q, not %.40q", fabric.InfiniBand, fabric.Ethernet, technology)
	}
	return technology, nil
}

// readParts reads the routers, links and terminals.
func readParts(file *textio.Object) (*fabric.Fabric, error) {
	routers, err := readRouters(file)
	if err != nil {
		return nil, err
	}
	channels, err := readLinks(file, len(routers))
	if err != nil {
		return nil, err
	}
	terminals, err := readTerminals(file)
	if err != nil {
		return nil, err
	}

	if len(terminals) < 2 {
		return nil, file.Errorf("the network has fewer than two terminals, so nothing would be sent")
	}
	f, err := fabric.New(routers, channels, terminals)
	if err != nil {
		return nil, file.Errorf("%w", err)
	}
	return f, nil
}

func readRouters(file *textio.Object) ([]fabric.Router, error) {
	var routers []fabric.Router
	_, err := eachOf(file, "routers", limits.Routers, func(_ int, item textio.Value) error {
		var row routerRow
		if err := decodeStrictly(item, &row); err != nil {
			return err
		}
		routers = append(routers, fabric.Router{Name: row.Name, GUID: uint64(row.GUID), Ports: row.Ports})
		return nil
	})
	return routers, err
}

func readLinks(file *textio.Object, routers int) ([]fabric.Channel, error) {
	var channels []fabric.Channel
	_, err := eachOf(file, "links", limits.Channels, func(i int, item textio.Value) error {
		c, err := readLink(item, routers)
		if err != nil {
			return err
		}
		if i > 0 && !comesBefore(channels[i-1], c) {
			return item.Errorf("links are listed once each, in the order of their router and port")
		}
		channels = append(channels, c)
		return nil
	})
	return channels, err
}

func comesBefore(a, b fabric.Channel) bool {
	return a.From < b.From || a.From == b.From && a.FromPort < b.FromPort
}

// maxLatency is the longest that a topology may state.
const maxLatency = 1 << 20

// readLink reads [from, port, to, port, latency], which a width and a weight may follow.
func readLink(item textio.Value, routers int) (fabric.Channel, error) {
	const required = 5
	var values [required + 2]int
	count := bytes.Count(item.Raw(), []byte(",")) + 1
	if count < required || count > len(values) {
		count = required
	}
	hasWidth := count > required
	hasWeight := count == len(values)
	err := numbers(item, "a link's value", count, 0, fabric.MaxWeight, func(i, value int) { values[i] = value })
	if err != nil {
		return fabric.Channel{}, err
	}

	from, fromPort := values[0], values[1]
	to, toPort := values[2], values[3]
	latency, width, weight := values[4], values[5], values[6]
	if latency > maxLatency {
		return fabric.Channel{}, item.Errorf("a link's latency is 0 to %d", maxLatency)
	}
	if hasWeight && weight < 1 {
		return fabric.Channel{}, item.Errorf("a link's weight is 1 to %d", fabric.MaxWeight)
	}
	if hasWidth && (width < 1 || width > limits.Width) {
		return fabric.Channel{}, item.Errorf("a link's width is 1 to %d", limits.Width)
	}
	if max(from, to) >= routers || max(fromPort, toPort) >= int(fabric.NoPort) {
		return fabric.Channel{}, item.Errorf("a link is [from, port, to, port, latency], between routers 0 to %d", routers-1)
	}
	return fabric.Channel{
		From:     fabric.RouterID(from),
		FromPort: fabric.Port(fromPort),
		To:       fabric.RouterID(to),
		ToPort:   fabric.Port(toPort),
		Latency:  int32(latency),
		Width:    uint8(width),
		Weight:   uint32(weight),
	}, nil
}

func readTerminals(file *textio.Object) ([]fabric.Terminal, error) {
	var terminals []fabric.Terminal
	_, err := eachOf(file, "terminals", limits.Terminals, func(_ int, item textio.Value) error {
		var row terminalRow
		if err := decodeStrictly(item, &row); err != nil {
			return err
		}
		if row.Latency < 0 {
			return item.Errorf("a latency is not negative")
		}
		way := slices.Index(wayWords, row.Only)
		if way < 0 {
			return item.Errorf(`"only" is "sends" or "receives", not %.40q`, row.Only)
		}
		terminals = append(terminals, fabric.Terminal{
			Name:     row.Name,
			Host:     row.Host,
			Way:      fabric.Way(way),
			Router:   row.Router,
			Port:     row.Port,
			Internal: row.Internal,
			Address:  row.Address,
			LMC:      row.LMC,
			GUID:     uint64(row.GUID),
			NodeGUID: uint64(row.NodeGUID),
			NodePort: row.NodePort,
			Latency:  row.Latency,
		})
		return nil
	})
	return terminals, err
}

func writeGrid(out *bufio.Writer, f *fabric.Fabric) {
	if grid := f.Grid(); grid.Dimensions != nil {
		fmt.Fprintf(out, ",\n \"grid\": %s", appendJSON(nil, grid))
	}
}

func readGrid(file *textio.Object, f *fabric.Fabric) (*fabric.Fabric, error) {
	stated, ok := file.Get("grid")
	if !ok {
		return f, nil
	}
	var grid fabric.Grid
	if err := decodeStrictly(stated, &grid); err != nil {
		return nil, err
	}
	f, err := f.WithGrid(grid)
	if err != nil {
		return nil, stated.Errorf("%w", err)
	}
	return f, nil
}
