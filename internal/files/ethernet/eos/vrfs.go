package eos

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// vrfDocument is the output of "show vrf". It has the VRF of a port that no route leads to.
type vrfDocument struct {
	VRFs   show.Members[vrfMembers] `json:"vrfs"`
	Others show.Others              `json:",embed"`
}

type vrfMembers struct {
	Any  []string `json:"interfaces"`
	IPv4 []string `json:"interfacesV4"`
	IPv6 []string `json:"interfacesV6"`
}

func readVRFs(sw *switchfile.Switch, file *textio.Source) error {
	return show.EachDocument(file, func(top *vrfDocument) error {
		if err := top.Others.Refuse(nil); err != nil {
			return err
		}
		if top.VRFs == nil {
			return errors.New(`the output has no "vrfs"`)
		}
		return top.VRFs.Each(func(name string, members *vrfMembers) error { return members.addTo(sw, name) })
	})
}

func (m *vrfMembers) addTo(sw *switchfile.Switch, name string) error {
	if m.Any == nil && m.IPv4 == nil && m.IPv6 == nil {
		return fmt.Errorf(`the VRF %.60q has no "interfaces"; this is not the output of show vrf`, name)
	}
	vrf, err := show.VRFTable(name)
	if err != nil || vrf == "" {
		return err
	}
	show.AddVRF(sw, vrf)
	for _, dev := range slices.Concat(m.Any, m.IPv4, m.IPv6) {
		show.JoinVRF(sw, textio.Printable(dev), vrf)
	}
	return nil
}
