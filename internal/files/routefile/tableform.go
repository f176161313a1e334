package routefile

import (
	"bufio"
	"fmt"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file has the form of a routes file for forwarding tables: a port for each router and address.

var tableKeys = []string{"tables", "lanes", "entry_lanes", "grid"}

// fitsTableForm reports whether a packet's lane depends on nothing but its address and router.
func fitsTableForm(t *route.Forwarding) bool {
	_, byAddress := t.LaneMap.(route.AddressLanes)
	return byAddress || t.LaneMap == nil || t.Lanes() == 1
}

func hasEntryLanes(t *route.Forwarding) bool { return t.LaneMap == nil && t.Lanes() > 1 }

func tableForm(t *route.Forwarding) form {
	version := firstVersion
	if t.Fabric().Grid().Dimensions != nil || hasEntryLanes(t) {
		version = withRules
	}
	return form{version: version, write: func(out *bufio.Writer) { writeTables(out, t) }}
}

func writeTables(out *bufio.Writer, t *route.Forwarding) {
	f := t.Fabric()
	writeGrid(out, f)
	if lanes, ok := t.LaneMap.(route.AddressLanes); ok {
		row := appendRow(nil, f, func(a fabric.Address) int { return int(lanes[a]) })
		fmt.Fprintf(out, ",\n \"lanes\": %s", row)
	}

	writeList(out, "tables", f.Routers(), func(line []byte, r int, _ fabric.Router) []byte {
		return appendRow(line, f, func(a fabric.Address) int {
			port := t.Port(fabric.RouterID(r), a)
			if port == fabric.NoPort {
				return noEntry
			}
			return int(port)
		})
	})

	if hasEntryLanes(t) {
		writeList(out, "entry_lanes", f.Routers(), func(line []byte, r int, _ fabric.Router) []byte {
			return appendRow(line, f, func(a fabric.Address) int { return int(t.Lane(fabric.RouterID(r), a)) })
		})
	}
}

// appendRow appends a list with a value for each address.
func appendRow(line []byte, f *fabric.Fabric, value func(fabric.Address) int) []byte {
	line = append(line, '[')
	for a := range fabric.Address(f.Addresses()) {
		if a > 0 {
			line = append(line, ',')
		}
		line = strconv.AppendInt(line, int64(value(a)), 10)
	}
	return append(line, ']')
}

func readTables(file *textio.Object, f *fabric.Fabric) (*route.Design, error) {
	f, err := readGrid(file, f)
	if err != nil {
		return nil, err
	}

	t := route.NewForwarding(f)
	err = eachRouter(file, "tables", f, func(r fabric.RouterID, row textio.Value) error {
		ports := make([]fabric.Port, f.Addresses())
		t.SetPorts(r, ports)
		return numbers(row, "port", len(ports), noEntry, int(fabric.NoPort)-1, func(a, port int) {
			ports[a] = fabric.Port(port)
			if port == noEntry {
				ports[a] = fabric.NoPort
			}
		})
	})
	if err != nil {
		return nil, err
	}

	if err := readLanes(file, t); err != nil {
		return nil, err
	}
	return route.DesignOf(t), nil
}

// readLanes gives t the lanes of its addresses, or of its entries, if the file has any.
func readLanes(file *textio.Object, t *route.Forwarding) error {
	f := t.Fabric()
	list, byAddress := file.Get("lanes")
	_, byEntry := file.Get("entry_lanes")
	switch {
	case byAddress && byEntry:
		return list.Errorf(`the tables have "lanes" or "entry_lanes", not both`)
	case byAddress:
		lanes := make(route.AddressLanes, f.Addresses())
		t.LaneMap = lanes
		return numbers(list, "lane", len(lanes), 0, limits.Levels-1, func(a, lane int) {
			lanes[a] = fabric.Lane(lane)
		})
	case byEntry:
		return eachRouter(file, "entry_lanes", f, func(r fabric.RouterID, row textio.Value) error {
			return numbers(row, "lane", f.Addresses(), 0, fabric.MaxLanes-1, func(a, lane int) {
				t.SetLane(r, fabric.Address(a), fabric.Lane(lane))
			})
		})
	}
	return nil
}

// noEntry stands in a table for fabric.NoPort.
const noEntry = -1

// eachRouter visits a list that must have a row for each router.
func eachRouter(file *textio.Object, key string, f *fabric.Fabric,
	visit func(fabric.RouterID, textio.Value) error) error {
	routers := len(f.Routers())
	rows, err := eachOf(file, key, routers, func(r int, row textio.Value) error {
		return visit(fabric.RouterID(r), row)
	})
	if err != nil {
		return err
	}
	if rows < routers {
		list, _ := file.Get(key)
		return list.Errorf("%q has %d rows, and there are %d routers", key, rows, routers)
	}
	return nil
}
