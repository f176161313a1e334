package eos

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// channels finds the port channel of an interface. A channel lists only the members that carry its traffic.
type channels struct {
	interfaces map[string]*iface
	activeIn   map[string]string
}

func findChannels(all show.Members[iface]) (channels, error) {
	c := channels{interfaces: map[string]*iface{}, activeIn: map[string]string{}}
	for i := range all {
		c.interfaces[all[i].Key] = &all[i].Value
	}
	err := all.Each(func(name string, channel *iface) error {
		if c.interfaces[name] != channel {
			return fmt.Errorf("%.60q is listed twice", name)
		}
		for _, member := range slices.Sorted(maps.Keys(channel.ActiveMembers)) {
			// Under MLAG, the ports of the other switch are listed too.
			if strings.HasPrefix(member, "Peer") {
				continue
			}
			if c.interfaces[member] == nil {
				return fmt.Errorf("%.60q has the member %.60q, which is not listed", name, member)
			}
			if c.activeIn[member] != "" {
				return fmt.Errorf("%.60q is a member of two port channels", member)
			}
			c.activeIn[member] = name
		}
		return nil
	})
	return c, err
}

// place gives a member its master.
func (c channels) place(name string, listed *iface, link *switchfile.Link) error {
	if channel := c.activeIn[name]; channel != "" {
		link.Master = textio.Printable(channel)
		return nil
	}
	if listed.Membership == "" {
		return nil
	}
	channelName, isMember := strings.CutPrefix(listed.Membership, "Member of ")
	if !isMember {
		link.Kind = switchfile.Foreign
		return nil
	}

	channel := c.interfaces[channelName]
	if channel == nil {
		return fmt.Errorf("%.60q is a member of %.60q, which is not listed", name, channelName)
	}
	// Where LACP falls back, a port may forward by itself.
	if channel.MayFallBack && listed.Model != "dataLink" {
		return nil
	}
	link.Master = textio.Printable(channelName)
	link.IsDown = link.IsDown || channel.ActiveMembers != nil
	return nil
}
