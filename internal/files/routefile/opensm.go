package routefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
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
	for r, router := range f.Routers() {
		if !f.HasLIDs() || router.GUID == 0 || ownLID(f, fabric.RouterID(r)) == 0 && !f.IsDead(fabric.RouterID(r)) {
			return errors.New("OpenSM knows switches by GUID and destinations by LID, and this topology has neither; give the output of ibnetdiscover, or opensm-subnet.lst")
		}
		if router.Ports > highestPort {
			return fmt.Errorf("switch %q has ports past %d, the highest in InfiniBand", router.Name, highestPort)
		}
	}
	return nil
}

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
	if t.LaneMap == nil && t.Lanes() > 1 {
		return errors.New("OpenSM's file engine has no lanes for entries")
	}
	lids := make([]string, f.Addresses())
	owners := make([]string, f.Addresses())
	for _, owner := range f.Terminals() {
		kind := "Channel Adapter"
		if owner.Internal && owner.Port == 0 {
			kind = "Switch"
		}
		for a := owner.Address; a < owner.Address+fabric.Address(owner.Addresses()); a++ {
			lids[a], owners[a] = fmt.Sprintf("0x%04x ", int(a)), fmt.Sprintf(" # %s portguid 0x%016x: '%s'\n", kind, owner.GUID, description(owner.Name))
		}
	}
	out := bufio.NewWriter(w)
	for r, router := range f.Routers() {
		fmt.Fprintf(out, "Unicast lids [0-%d] of switch Lid %d guid 0x%016x ('%s'):\n", len(lids)-1, ownLID(f, fabric.RouterID(r)), router.GUID, description(router.Name))
		for a, lid := range lids {
			if port := t.Port(fabric.RouterID(r), fabric.Address(a)); lid != "" && port <= router.Ports && !f.IsDead(fabric.RouterID(r)) {
				out.WriteString(lid)
				out.Write(append(out.AvailableBuffer(), byte('0'+port/100), byte('0'+port/10%10), byte('0'+port%10)))
				out.WriteString(owners[a])
			}
		}
		if _, err := fmt.Fprintf(out, "%d lids dumped\n", len(lids)-1); err != nil {
			return err
		}
	}
	return out.Flush()
}

// description keeps a name on its line, and as short as InfiniBand allows.
func description(name string) string {
	return fmt.Sprintf("%.64s", strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name))
}
