package frr

import (
	"fmt"
	"strconv"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// table is a routing table. Its name is "" for the main one.
type table struct {
	name  string
	isVRF bool
}

// tables gives the candidates of one file to a switch.
type tables struct {
	sw     *switchfile.Switch
	routes *show.Routes
	// numbers has the table of each VRF whose number was shown.
	numbers map[string]uint32
}

func newTables(sw *switchfile.Switch, file *textio.Source) *tables {
	return &tables{sw: sw, routes: show.NewRoutes(sw, file.Name), numbers: map[string]uint32{}}
}

const mainTableNumber = 254

// find takes a VRF's name, and a table's number or 0.
func (t *tables) find(vrf string, number uint32) (table, error) {
	name, err := show.VRFTable(vrf)
	switch {
	case err != nil:
		return table{}, err
	case name == "" && (number == 0 || number == mainTableNumber):
		return table{}, nil
	case name == "":
		return table{name: strconv.FormatUint(uint64(number), 10)}, nil
	}

	if number != 0 {
		if known := t.numbers[name]; known != 0 && known != number {
			return table{}, fmt.Errorf("the VRF %.60q has several tables, which cannot be kept apart", name)
		}
		t.numbers[name] = number
	}
	return table{name: name, isVRF: true}, nil
}

// add takes all candidates for one destination.
func (t *tables) add(all []candidate) error {
	for i := range all {
		if err := checkSingleASIC(&all[i]); err != nil {
			return err
		}
		t.noteLinks(&all[i])
	}
	chosen := choose(all)
	if chosen == nil {
		return nil
	}
	return t.routes.Add(chosen.route())
}

// noteLinks keeps what a candidate shows of the interfaces. It need not forward for that:
// an unnumbered port may show its VRF only by one of many routes for fe80::/64.
func (t *tables) noteLinks(c *candidate) {
	if c.table.isVRF {
		show.AddVRF(t.sw, c.table.name)
		for _, hop := range c.hops {
			if hop.Dev != "" && hop.isUsable() && !hop.isInOtherVRF {
				show.JoinVRF(t.sw, hop.Dev, c.table.name)
			}
		}
	}
	if c.isOnLoopback() {
		show.MarkLoopback(t.sw, c.dev())
	}
}
