package iproute

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of bridge -json vlan show.

const maxVLAN = 4094

// jsonVLANs are a range of those on one interface.
type jsonVLANs struct {
	First int      `json:"vlan"`
	Last  int      `json:"vlanEnd"`
	Flags []string `json:"flags"`
	// State is shown under -details, as spanning tree may block each VLAN by itself.
	State string `json:"state"`
}

func readVLANJSON(sw *switchfile.Switch, file *textio.Source) error {
	return switchfile.EachItem(file, nil, func(i *item) error {
		members, err := membersOf(i.text)
		if err != nil {
			return err
		}
		ports, err := portsIn(members)
		if err != nil {
			return err
		}
		for _, port := range ports {
			if err := addVLANs(sw, port); err != nil {
				return err
			}
		}
		return nil
	})
}

// portsIn gives each interface as the key of its list, which is how old releases print them.
func portsIn(members []member) ([]member, error) {
	atName := slices.IndexFunc(members, func(m member) bool { return m.key == "ifname" && m.value.Kind() == '"' })
	if atName < 0 {
		return members, nil
	}
	atList := slices.IndexFunc(members, func(m member) bool { return m.key == "vlans" })
	if atList < 0 {
		return nil, errors.New("an interface has no list of VLANs")
	}
	return []member{{key: textOf(members[atName].value), value: members[atList].value}}, nil
}

func addVLANs(sw *switchfile.Switch, port member) error {
	name, err := interfaceOf(port.key)
	if err != nil {
		return err
	}
	var ranges []jsonVLANs
	if json.Unmarshal(port.value, &ranges) != nil {
		return fmt.Errorf("the VLANs of %.40q are not as bridge writes them", name)
	}

	link := sw.Links[name]
	carried := carriedFrom(link.Carries)
	for _, vlans := range ranges {
		if err := carried.add(vlans); err != nil {
			return fmt.Errorf("%.40q %w", name, err)
		}
	}
	link.Carries = carried.listed()
	sw.Links[name] = link
	return nil
}

// egress is how the frames of a VLAN leave an interface.
type egress uint8

const (
	notCarried egress = iota
	tagged
	untagged
)

// carriedVLANs are those of one interface, in a form that can be added to.
type carriedVLANs struct {
	egress [maxVLAN + 1]egress
	native int
}

func carriedFrom(known *switchfile.PortVLANs) *carriedVLANs {
	c := &carriedVLANs{}
	if known == nil {
		return c
	}
	for _, vlan := range known.Tagged {
		c.egress[vlan] = tagged
	}
	for _, vlan := range known.Untagged {
		c.egress[vlan] = untagged
	}
	c.native = known.Native
	return c
}

// add words its errors to follow the interface's name.
func (c *carriedVLANs) add(vlans jsonVLANs) error {
	last := cmp.Or(vlans.Last, vlans.First)
	if vlans.First < 1 || last < vlans.First || last > maxVLAN {
		return fmt.Errorf("has the VLANs %d to %d, which are not within 1 to %d", vlans.First, last, maxVLAN)
	}
	if vlans.State != "" && vlans.State != "forwarding" {
		return nil
	}

	way, err := c.takeFlags(vlans)
	if err != nil {
		return err
	}
	for vlan := vlans.First; vlan <= last; vlan++ {
		if c.egress[vlan] != notCarried && c.egress[vlan] != way {
			return fmt.Errorf("has the VLAN %d both tagged and untagged", vlan)
		}
		c.egress[vlan] = way
	}
	return nil
}

func (c *carriedVLANs) takeFlags(vlans jsonVLANs) (egress, error) {
	way := tagged
	for _, flag := range vlans.Flags {
		switch {
		case flag == "Egress Untagged":
			way = untagged
		case flag != "PVID":
			return way, fmt.Errorf("has a VLAN with the unknown flag %.40q", flag)
		case vlans.Last > vlans.First || c.native != 0 && c.native != vlans.First:
			return way, errors.New("has more than one PVID")
		default:
			c.native = vlans.First
		}
	}
	return way, nil
}

func (c *carriedVLANs) listed() *switchfile.PortVLANs {
	list := &switchfile.PortVLANs{Native: c.native}
	for vlan, way := range c.egress {
		switch way {
		case tagged:
			list.Tagged = append(list.Tagged, vlan)
		case untagged:
			list.Untagged = append(list.Untagged, vlan)
		}
	}
	return list
}
