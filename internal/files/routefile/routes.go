// Package routefile writes the routes of a network: as a routes file, which it
// also reads, as next hops with their topology, and as tables for OpenSM.
package routefile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/route"
)

// Format is the name that a routes file declares.
const (
	Format = "boomgate-routes"
	// withRules is the version that adds rules, OFC plans, lanes for detours and entries, grids, widths and the latencies of hosts' links.
	withRules = 2
	// version adds the technology. A file is written in the lowest version that holds it.
	version = 3
)

// noEntry stands in a table for fabric.NoPort.
const noEntry = -1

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

// unicast refuses a routing that has more than the files here can state. Multicast is loaded from elsewhere, and is left out.
func unicast(r *route.Design) error {
	if r.Messages != nil {
		return errors.New("the format has no place for requests and replies, or other messages that cause each other")
	}
	return nil
}

// Write writes a routes file. Forwarding tables and routes within full meshes have short forms, and all else is written as rules.
// The lines of the note are for people.
func Write(w io.Writer, routing *route.Design, note ...string) error {
	var body func(*bufio.Writer)
	if err := unicast(routing); err != nil {
		return err
	}
	f := routing.Fabric()
	newer := slices.ContainsFunc(f.Terminals(), func(t fabric.Terminal) bool { return t.Latency > 0 }) || f.IsWide()
	if m := route.MeshesOf(routing); m != nil && (m.Ranks() != nil || m.Shape().DetourLanes) {
		body, newer = func(out *bufio.Writer) { writeMeshes(out, m) }, newer || m.Plan() != nil || m.Shape().DetourLanes
	} else if t := route.ForwardingOf(routing); t != nil {
		newer = newer || f.Grid().Dimensions != nil || t.LaneMap == nil && t.Lanes() > 1
		if _, byAddress := t.LaneMap.(route.AddressLanes); byAddress || t.LaneMap == nil || t.Lanes() == 1 {
			body = func(out *bufio.Writer) { writeTables(out, t) }
		}
	}
	if body == nil {
		t, err := spelt(routing)
		if err != nil {
			return err
		}
		if routing.Plan != nil {
			return errors.New("an OFC plan is written only with the routes of full meshes alone")
		}
		body = func(out *bufio.Writer) { writeDecisions(out, t) }
		newer = true
	}
	needed := 1
	if StatesTechnology(f) {
		needed = version
	} else if newer {
		needed = withRules
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "{\"format\": %q, \"version\": %d", Format, needed)
	if len(note) > 0 {
		writeList(out, "note", note, asJSON)
	}
	WriteFabric(out, f)
	body(out)
	out.WriteString("}\n")
	return out.Flush()
}

// StatesTechnology reports whether WriteFabric has to name the technology. A subnet with LIDs is stored
// with its GUIDs instead, from which ReadFabric tells it.
func StatesTechnology(f *fabric.Fabric) bool {
	shownByGUIDs := f.HasLIDs() && f.Routers()[0].GUID != 0
	return f.Technology() != fabric.Custom && !shownByGUIDs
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
		if c.Flits() > 1 {
			line = fmt.Appendf(line, ",%d", c.Width)
		}
		return append(line, ']')
	})
	writeList(out, "terminals", f.Terminals(), func(line []byte, _ int, t fabric.Terminal) []byte {
		return appendJSON(line, terminalRow{
			Name:     t.Name,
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

// Spellable refuses what rules cannot state. That includes a choice of flows, as the routes of the other pairs are not proved.
func Spellable(r *route.Design) error {
	_, statesSenders := r.Routing.(rules.Spelt)
	// Forwarding tables keep their entries for hosts that are left out, and other routings have none.
	isNarrowed := r.Scope.OmitsPairs() || r.Scope.Only != "" && route.ForwardingOf(r) != nil
	if isNarrowed && !statesSenders {
		return cmp.Or(unicast(r), fmt.Errorf("the format cannot state a choice of flows, and these routes are proved only for %s", r.Scope.Only))
	}
	return unicast(r)
}

func spelt(r *route.Design) (*rules.Table, error) {
	if err := Spellable(r); err != nil {
		return nil, err
	}
	return rules.Of(r)
}

func writeGrid(out *bufio.Writer, f *fabric.Fabric) {
	if grid := f.Grid(); grid.Dimensions != nil {
		fmt.Fprintf(out, ",\n \"grid\": %s", appendJSON(nil, grid))
	}
}

func writeMeshes(out *bufio.Writer, m *route.Meshes) {
	fmt.Fprintf(out, ",\n \"meshes\": %s", appendJSON(nil, m.Shape()))
	if ranks := m.Ranks(); ranks != nil {
		fmt.Fprintf(out, ",\n \"ranks\": %s", appendJSON(nil, ranks))
	}
	if m.Plan() != nil {
		route.WritePlan(out, m.Plan())
	}
}

func writeTables(out *bufio.Writer, t *route.Forwarding) {
	f := t.Fabric()
	writeGrid(out, f)
	row := func(line []byte, value func(fabric.Address) int) []byte {
		line = append(line, '[')
		for a := range fabric.Address(f.Addresses()) {
			if a > 0 {
				line = append(line, ',')
			}
			line = strconv.AppendInt(line, int64(value(a)), 10)
		}
		return append(line, ']')
	}
	if lanes, ok := t.LaneMap.(route.AddressLanes); ok {
		fmt.Fprintf(out, ",\n \"lanes\": %s", row(nil, func(a fabric.Address) int { return int(lanes[a]) }))
	}
	writeList(out, "tables", f.Routers(), func(line []byte, r int, _ fabric.Router) []byte {
		return row(line, func(a fabric.Address) int {
			if port := t.Port(fabric.RouterID(r), a); port != fabric.NoPort {
				return int(port)
			}
			return noEntry
		})
	})
	if t.LaneMap == nil && t.Lanes() > 1 {
		writeList(out, "entry_lanes", f.Routers(), func(line []byte, r int, _ fabric.Router) []byte {
			return row(line, func(a fabric.Address) int { return int(t.Lane(fabric.RouterID(r), a)) })
		})
	}
}

// appendJSON takes only values that cannot fail to encode.
func appendJSON(line []byte, value any) []byte {
	text, _ := json.Marshal(value)
	return append(line, text...)
}

func writeList[T any](out *bufio.Writer, key string, items []T, item func(line []byte, i int, item T) []byte) {
	fmt.Fprintf(out, ",\n %q: [", key)
	var line []byte
	for i := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		line = item(append(line[:0], "\n  "...), i, items[i])
		out.Write(line)
	}
	out.WriteByte(']')
}
