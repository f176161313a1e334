package routefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Limits of InfiniBand's unicast tables. OpenSM drops a file that passes them.
const (
	highestPort = 254
	highestLID  = 0xbfff
)

// CheckOpenSM refuses a fabric that OpenSM could not recognise in a file.
func CheckOpenSM(f *fabric.Fabric) error {
	if f.Addresses()-1 > highestLID {
		return fmt.Errorf("the fabric has addresses past the highest unicast LID, %#x", highestLID)
	}
	for id, router := range f.Routers() {
		r := fabric.RouterID(id)
		lacksLID := ownLID(f, r) == 0 && !f.IsDead(r)
		if !f.HasLIDs() || router.GUID == 0 || lacksLID {
			return errors.New("OpenSM knows switches by GUID and destinations by LID, and this topology has neither; " +
				"give the output of ibnetdiscover, or opensm-subnet.lst")
		}
		if router.Ports > highestPort {
			return fmt.Errorf("switch %q has ports past %d, the highest in InfiniBand", router.Name, highestPort)
		}
	}
	return nil
}

// ownLID is that of a switch's port 0, or 0 if it has none.
func ownLID(f *fabric.Fabric, r fabric.RouterID) fabric.Address {
	for _, id := range f.Attached(r) {
		if t := f.Terminals()[id]; t.Internal && t.Port == 0 {
			return t.Address
		}
	}
	return 0
}

// WriteOpenSM writes what OpenSM's file engine loads, in the layout of its own
// dump. The port GUID on each row lets OpenSM follow a port whose LID changes.
// Lanes are not written, so the caller must know the tables to be sound on one.
func WriteOpenSM(w io.Writer, t *route.Forwarding) error {
	f := t.Fabric()
	if err := CheckOpenSM(f); err != nil {
		return err
	}
	if hasEntryLanes(t) {
		return errors.New("OpenSM's file engine has no lanes for entries")
	}

	rows := lidRowsOf(f)
	lastLID := f.Addresses() - 1
	out := bufio.NewWriter(w)
	for id, router := range f.Routers() {
		r := fabric.RouterID(id)
		fmt.Fprintf(out, "Unicast lids [0-%d] of switch Lid %d guid 0x%016x ('%s'):\n",
			lastLID, ownLID(f, r), router.GUID, description(router.Name))
		if !f.IsDead(r) {
			writeOpenSMRows(out, t, r, rows)
		}
		if _, err := fmt.Fprintf(out, "%d lids dumped\n", lastLID); err != nil {
			return err
		}
	}
	return out.Flush()
}

// lidRow is the text before and after the port in a row, which is the same for every switch.
// It is empty for a LID that no port has.
type lidRow struct{ lid, owner string }

func lidRowsOf(f *fabric.Fabric) []lidRow {
	rows := make([]lidRow, f.Addresses())
	for _, t := range f.Terminals() {
		kind := "Channel Adapter"
		if t.Internal && t.Port == 0 {
			kind = "Switch"
		}
		owner := fmt.Sprintf(" # %s portguid 0x%016x: '%s'\n", kind, t.GUID, description(t.Name))
		for offset := range fabric.Address(t.Addresses()) {
			lid := t.Address + offset
			rows[lid] = lidRow{lid: fmt.Sprintf("0x%04x ", int(lid)), owner: owner}
		}
	}
	return rows
}

func writeOpenSMRows(out *bufio.Writer, t *route.Forwarding, r fabric.RouterID, rows []lidRow) {
	ports := t.Fabric().Routers()[r].Ports
	for lid, row := range rows {
		port := t.Port(r, fabric.Address(lid))
		if row.lid == "" || port > ports {
			continue
		}
		out.WriteString(row.lid)
		// This is %03d, which is too slow for the many millions of rows of a large subnet.
		out.Write(append(out.AvailableBuffer(), byte('0'+port/100), byte('0'+port/10%10), byte('0'+port%10)))
		out.WriteString(row.owner)
	}
}

// description keeps a name on its line, and as short as InfiniBand allows.
func description(name string) string {
	oneLine := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
	return fmt.Sprintf("%.64s", oneLine)
}

// ConfirmOpenSM refuses tables for OpenSM that do not have the entries of t for every LID that has an owner.
func ConfirmOpenSM(name string, r io.Reader, t *route.Forwarding) error {
	f := t.Fabric()
	read := route.NewForwarding(f)
	at := geometry.NoRouter
	lines := textio.NewLines(name, r)
	for lines.Next() {
		line := lines.Bytes()
		if bytes.HasPrefix(line, []byte("0x")) {
			lid, port, ok := openSMRow(line)
			if !ok || at == geometry.NoRouter || int(lid) >= f.Addresses() {
				return lines.Errorf("this is no entry of the tables")
			}
			read.SetPort(at, lid, port)
			continue
		}

		_, guid, hasGUID := bytes.Cut(line, []byte(" guid "))
		if hasGUID && bytes.HasPrefix(line, []byte("Unicast lids")) {
			at++
			isDue := int(at) < len(f.Routers()) && bytes.HasPrefix(guid, fmt.Appendf(nil, "0x%016x ", f.Routers()[at].GUID))
			if !isDue {
				return lines.Errorf("this is not the table that is due")
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return sameLoadedEntries(read, t)
}

func openSMRow(line []byte) (fabric.Address, fabric.Port, bool) {
	lidText, rest, _ := bytes.Cut(line, []byte(" "))
	portText, _, _ := bytes.Cut(rest, []byte(" "))
	lid, lidErr := strconv.ParseUint(string(lidText), 0, 16)
	port, portErr := strconv.ParseUint(string(portText), 10, 8)
	return fabric.Address(lid), fabric.Port(port), lidErr == nil && portErr == nil
}

// sameLoadedEntries passes over those that OpenSM cannot load:
// for no port's LID, in a dead switch, or to a port that the switch lacks.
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
