package routefile

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// Read reads a routes file.
func Read(name string, r io.Reader) (*route.Design, error) {
	file, err := textio.ReadObject(name, r, Format, version)
	if err != nil {
		return nil, err
	}
	f, err := ReadFabric(file)
	if err != nil {
		return nil, err
	}
	// A misspelt "lanes" would change the verdict, so no other keys are taken.
	keys := []string{"tables", "lanes", "entry_lanes", "grid"}
	read := readTables
	if _, ok := file.Get("meshes"); ok {
		keys = []string{"meshes", "ranks", "ofc"}
		read = readMeshes
	} else if _, ok := file.Get("rules"); ok {
		keys = slices.Clip(decisionKeys)
		read = readDecisions
	}
	if err := file.Only(slices.Concat(keys, FabricKeys, []string{"format", "version", "note"})...); err != nil {
		return nil, err
	}
	return read(file, f)
}

func eachOf(file *textio.Object, key string, limit int, visit func(i int, item textio.Value) error) (count int, err error) {
	list, err := file.Field(key)
	if err != nil {
		return 0, err
	}
	err = list.Each(func(i int, item textio.Value) error {
		count++
		if i == limit {
			return item.Errorf("%q has more than %d entries", key, limit)
		}
		return visit(i, item)
	})
	return count, err
}

func decodeStrictly(item textio.Value, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(item.Raw()))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return item.Errorf("%.200s", err)
	}
	return nil
}

// numbers reads a list of exactly count whole numbers.
func numbers(list textio.Value, what string, count, low, high int, set func(i, value int)) error {
	read := 0
	err := list.Each(func(i int, item textio.Value) error {
		value, err := textio.Int(what, string(item.Raw()), low, high)
		read++
		if err != nil {
			return item.Errorf("%w", err)
		}
		if i < count {
			set(i, value)
		}
		return nil
	})
	if err == nil && read != count {
		return list.Errorf("the list has %d entries, where %d are needed", read, count)
	}
	return err
}

// FabricKeys are those that ReadFabric reads.
var FabricKeys = []string{"technology", "routers", "links", "terminals"}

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

func readParts(file *textio.Object) (*fabric.Fabric, error) {
	var routers []fabric.Router
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	_, err := eachOf(file, "routers", limits.Routers, func(_ int, item textio.Value) error {
		var row routerRow
		err := decodeStrictly(item, &row)
		routers = append(routers, fabric.Router{Name: row.Name, GUID: uint64(row.GUID), Ports: row.Ports})
		return err
	})
	if err != nil {
		return nil, err
	}
	_, err = eachOf(file, "links", limits.Channels, func(i int, item textio.Value) error {
		var v [6]int
		count := 5
		if bytes.Count(item.Raw(), []byte(",")) == count {
			count++
		}
		if err := numbers(item, "a link's value", count, 0, 1<<20, func(i, value int) { v[i] = value }); err != nil {
			return err
		}
		c := fabric.Channel{
			From:     fabric.RouterID(v[0]),
			FromPort: fabric.Port(v[1]),
			To:       fabric.RouterID(v[2]),
			ToPort:   fabric.Port(v[3]),
			Latency:  int32(v[4]),
			Width:    uint8(v[5]),
		}
		switch {
		case count == len(v) && (v[5] < 1 || v[5] > limits.Width):
			return item.Errorf("a link's width is 1 to %d", limits.Width)
		case max(v[0], v[2]) >= len(routers) || max(v[1], v[3]) >= int(fabric.NoPort):
			return item.Errorf("a link is [from, port, to, port, latency], between routers 0 to %d", len(routers)-1)
		case i > 0 && (c.From < channels[i-1].From || c.From == channels[i-1].From && c.FromPort <= channels[i-1].FromPort):
			return item.Errorf("links are listed once each, in the order of their router and port")
		}
		channels = append(channels, c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	_, err = eachOf(file, "terminals", limits.Terminals, func(_ int, item textio.Value) error {
		var t terminalRow
		err := decodeStrictly(item, &t)
		if err == nil && t.Latency < 0 {
			err = item.Errorf("a latency is not negative")
		}
		terminals = append(terminals, fabric.Terminal{
			Name:     t.Name,
			Router:   t.Router,
			Port:     t.Port,
			Internal: t.Internal,
			Address:  t.Address,
			LMC:      t.LMC,
			GUID:     uint64(t.GUID),
			NodeGUID: uint64(t.NodeGUID),
			NodePort: t.NodePort,
			Latency:  t.Latency,
		})
		return err
	})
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
	list, byAddress := file.Get("lanes")
	switch _, byEntry := file.Get("entry_lanes"); {
	case err != nil:
	case byAddress && byEntry:
		err = list.Errorf("the tables have \"lanes\" or \"entry_lanes\", not both")
	case byAddress:
		lanes := make(route.AddressLanes, f.Addresses())
		t.LaneMap, err = lanes, numbers(list, "lane", len(lanes), 0, fabric.MaxLanes-1, func(a, lane int) { lanes[a] = fabric.Lane(lane) })
	case byEntry:
		err = eachRouter(file, "entry_lanes", f, func(r fabric.RouterID, row textio.Value) error {
			return numbers(row, "lane", f.Addresses(), 0, fabric.MaxLanes-1, func(a, lane int) { t.SetLane(r, fabric.Address(a), fabric.Lane(lane)) })
		})
	}
	return route.DesignOf(t), err
}

// eachRouter visits a list that must have a row for each router.
func eachRouter(file *textio.Object, key string, f *fabric.Fabric, visit func(fabric.RouterID, textio.Value) error) error {
	rows, err := eachOf(file, key, len(f.Routers()), func(r int, row textio.Value) error { return visit(fabric.RouterID(r), row) })
	if list, _ := file.Get(key); err == nil && rows < len(f.Routers()) {
		return list.Errorf("%q has %d rows, and there are %d routers", key, rows, len(f.Routers()))
	}
	return err
}

func readMeshes(file *textio.Object, f *fabric.Fabric) (*route.Design, error) {
	var shape route.Shape
	stated, _ := file.Get("meshes")
	if err := decodeStrictly(stated, &shape); err != nil {
		return nil, err
	}
	grid := fabric.Grid{Dimensions: shape.Dimensions}
	if shape.GroupSize > 0 {
		grid = fabric.Grid{Dimensions: []int{len(f.Routers()) / shape.GroupSize, shape.GroupSize}, Grouped: true}
	}
	// A shape that fits no grid is refused below, in its own words.
	if placed, err := f.WithGrid(grid); err == nil {
		f = placed
	}
	var r *route.Meshes
	list, err := file.Field("ranks")
	if ranks := make([]int32, len(f.Channels())); err == nil {
		if err := numbers(list, "rank", len(ranks), -1, 1<<31-1, func(c, rank int) { ranks[c] = int32(rank) }); err != nil {
			return nil, err
		}
		r, err = route.MeshesFromRanks(f, shape, ranks)
	} else if shape.DetourLanes {
		r, err = route.NewMeshes(f, shape, func(route.Submesh) (*mesh.Numbering, error) { return nil, nil })
	} else {
		return nil, err
	}
	if err != nil {
		return nil, stated.Errorf("%w", err)
	}
	if at, ok := file.Get("ofc"); ok {
		plan, err := route.ReadPlan(at)
		if err != nil {
			return nil, err
		}
		if r, err = r.WithPlan(plan); err != nil {
			return nil, at.Errorf("%w", err)
		}
	}
	return route.DesignOf(r), nil
}
