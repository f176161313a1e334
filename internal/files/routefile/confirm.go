package routefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file reads back what the package has written, and compares it with what was meant.

// Confirm refuses a routes file that does not state the unicast routes of meant.
func Confirm(name string, r io.Reader, meant *route.Design) error {
	read, err := Read(name, r)
	if err != nil {
		return err
	}
	if !SameCables(read.Fabric(), meant.Fabric()) || read.Fabric().Technology() != meant.Fabric().Technology() {
		return errors.New("the networks differ")
	}
	if !SamePlan(read.Plan, meant.Plan) {
		return errors.New("the OFC plans differ")
	}
	readTables := route.ForwardingOf(read)
	meantTables := route.ForwardingOf(meant)
	if readTables != nil && meantTables != nil {
		return sameEntries(readTables, meantTables)
	}
	readMeshes := route.MeshesOf(read)
	meantMeshes := route.MeshesOf(meant)
	if readMeshes != nil && meantMeshes != nil {
		return sameMeshes(readMeshes, meantMeshes)
	}
	return sameDecisions(read, meant, true)
}

// SameCables reports whether two networks have the same channels and terminals.
func SameCables(a, b *fabric.Fabric) bool {
	return slices.Equal(a.Terminals(), b.Terminals()) && slices.EqualFunc(a.Channels(), b.Channels(), sameChannel)
}

func sameChannel(a, b fabric.Channel) bool {
	a.Width, b.Width = uint8(a.Flits()), uint8(b.Flits())
	return a == b
}

// SamePlan compares two OFC plans, either of which may be nil.
func SamePlan(a, b *route.Plan) bool {
	return SameLeases(a, b) && (a == nil || slices.Equal(a.Buffers, b.Buffers) && slices.Equal(a.Reservations, b.Reservations))
}

// SameLeases is SamePlan without what the plans say of single channels and detours.
func SameLeases(a, b *route.Plan) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Packet == b.Packet && a.Buffer == b.Buffer && a.FlowControl == b.FlowControl && a.Lease == b.Lease
}

func sameMeshes(read, meant *route.Meshes) error {
	if !reflect.DeepEqual(read.Shape(), meant.Shape()) || !slices.Equal(read.Ranks(), meant.Ranks()) {
		return errors.New("the meshes or their ranks differ")
	}
	return nil
}

func sameEntries(read, meant *route.Forwarding) error {
	f := meant.Fabric()
	laneOf := func(t *route.Forwarding, r fabric.RouterID, a fabric.Address) fabric.Lane {
		if lanes, ok := t.LaneMap.(route.AddressLanes); ok {
			return lanes[a]
		}
		return t.Lane(r, a)
	}
	for r := range fabric.RouterID(len(f.Routers())) {
		for a := range fabric.Address(f.Addresses()) {
			if read.Port(r, a) != meant.Port(r, a) || laneOf(read, r, a) != laneOf(meant, r, a) {
				return fmt.Errorf("the entries of %q for address %d differ", f.Routers()[r].Name, a)
			}
		}
	}
	return nil
}

// sameDecisions compares two routings whose networks are numbered alike.
func sameDecisions(read, meant *route.Design, keepsTags bool) error {
	var hops []route.Hop
	chooses := false
	senders, err := rules.EachDecision(meant, meant.HasRows, func(d rules.Decision) error {
		if !keepsTags {
			d.Header.Tag = 0
		}
		chooses = chooses || len(d.Hops) > 1
		hops = read.Next(hops[:0], d.At, d.From, d.Header)
		if !slices.Equal(hops, d.Hops) {
			return fmt.Errorf("the routes differ at %s", d.Describe(meant.Fabric()))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if chooses && read.IsHashed() != meant.IsHashed() {
		return errors.New("a hash picks among the hops in only one of them")
	}
	if table, ok := read.Routing.(*rules.Table); ok {
		return sameSenders(table, senders)
	}
	return nil
}

func sameSenders(read, meant *rules.Table) error {
	terminals := fabric.TerminalID(len(meant.Destinations))
	for dst := range terminals {
		for src := range terminals {
			if src != dst && !slices.Equal(read.Tags(src, dst), meant.Tags(src, dst)) {
				return fmt.Errorf("the tags from terminal %d to terminal %d differ", src, dst)
			}
		}
	}
	return nil
}

// ConfirmNextHops refuses a file of next hops that does not state the routes of meant.
func ConfirmNextHops(file netfile.File, meant *route.Design) error {
	f := meant.Fabric()
	l := labelsOf(meant.Fabric())
	routers := slices.Clone(f.Routers())
	terminals := slices.Clone(f.Terminals())
	for r, label := range l.routers {
		routers[r].Name = label
	}
	for t, label := range l.hosts {
		terminals[t].Name = label
	}
	labelled, err := fabric.New(routers, slices.Clone(f.Channels()), terminals)
	if err != nil {
		return err
	}
	read, err := netfile.ReadNextHops([]netfile.File{file}, &netfile.Topology{Fabric: labelled.WithTechnologyOf(f)})
	if err != nil {
		return err
	}
	return sameDecisions(read, meant, false)
}

// ConfirmDOT refuses a topology that lacks a cable or a host of f.
func ConfirmDOT(name string, r io.Reader, f *fabric.Fabric) error {
	read, err := netfile.ReadDOT(name, r)
	if err != nil {
		return err
	}
	hostsOf := func(f *fabric.Fabric) []int {
		counts := make([]int, len(f.Routers()))
		for _, host := range f.Hosts() {
			counts[host.Router]++
		}
		return counts
	}
	if !slices.EqualFunc(read.Channels(), f.Channels(), sameChannel) || !slices.Equal(hostsOf(read.Fabric), hostsOf(f)) {
		return errors.New("the networks differ")
	}
	return nil
}

// ConfirmOpenSM refuses tables for OpenSM that do not have the entries of t for every LID that has an owner.
func ConfirmOpenSM(name string, r io.Reader, t *route.Forwarding) error {
	f := t.Fabric()
	read := route.NewForwarding(f)
	at := geometry.NoRouter
	lines := textio.NewLines(name, r)
	for lines.Next() {
		line := lines.Bytes()
		if _, guid, isHeading := bytes.Cut(line, []byte(" guid ")); isHeading && bytes.HasPrefix(line, []byte("Unicast lids")) {
			at++
			if int(at) == len(f.Routers()) || !bytes.HasPrefix(guid, fmt.Appendf(nil, "0x%016x ", f.Routers()[at].GUID)) {
				return lines.Errorf("this is not the table that is due")
			}
		} else if bytes.HasPrefix(line, []byte("0x")) {
			lid, port, ok := openSMRow(line)
			if !ok || at == geometry.NoRouter || int(lid) >= f.Addresses() {
				return lines.Errorf("this is no entry of the tables")
			}
			read.SetPort(at, lid, port)
		}
	}
	return cmp.Or(lines.Err(), sameLoadedEntries(read, t))
}

func openSMRow(line []byte) (fabric.Address, fabric.Port, bool) {
	lidText, rest, _ := bytes.Cut(line, []byte(" "))
	portText, _, _ := bytes.Cut(rest, []byte(" "))
	lid, lidErr := strconv.ParseUint(string(lidText), 0, 16)
	port, portErr := strconv.ParseUint(string(portText), 10, 8)
	return fabric.Address(lid), fabric.Port(port), lidErr == nil && portErr == nil
}

// sameLoadedEntries passes over those that OpenSM cannot load: for no port's LID, in a dead switch, or to a port that the switch lacks.
func sameLoadedEntries(read, meant *route.Forwarding) error {
	f := meant.Fabric()
	for id, router := range f.Routers() {
		r := fabric.RouterID(id)
		for lid := range fabric.Address(f.Addresses()) {
			want := meant.Port(r, lid)
			if f.Owner(lid) == fabric.NoTerminal || f.IsDead(r) || want > router.Ports {
				want = fabric.NoPort
			}
			if read.Port(r, lid) != want {
				return fmt.Errorf("the entries of %q for LID %d differ", router.Name, lid)
			}
		}
	}
	return nil
}
