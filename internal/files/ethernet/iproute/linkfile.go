package iproute

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file adds the interfaces of a file to those of other files. What a file names outweighs what is inferred.

var (
	vlanName = textio.LazyRegexp(`(?i)(?:\.|^vlan[-_]?)(\d+)$`)
	// tunnelHardware has what only tunnels show after "link/".
	tunnelHardware = setOf("ipip sit gre gre6 ip6gre tunnel6")
)

// linkFile gathers the interfaces of one file, as each may tell of others.
type linkFile struct {
	sw     *switchfile.Switch
	listed []*printedLink
	// isNamed has all listed interfaces, and says whether the file names their kind.
	isNamed map[string]bool
}

func newLinkFile(sw *switchfile.Switch) *linkFile {
	return &linkFile{sw: sw, isNamed: map[string]bool{}}
}

// add takes what an interface says of itself.
func (f *linkFile) add(p *printedLink) error {
	if err := p.cleanNames(); err != nil {
		return err
	}
	link := f.sw.Links[p.name]
	if p.master != "" && link.Master != "" && p.master != link.Master {
		return fmt.Errorf("%.40q has the master %.40q here, and %.40q elsewhere", p.name, p.master, link.Master)
	}
	if p.kind != "" {
		described, err := p.described()
		if err != nil {
			return err
		}
		takeKind(&link, described)
	}

	link.Master = cmp.Or(p.master, link.Master)
	link.IsDown = link.IsDown || p.isDown()
	link.IsStandby = (link.IsStandby || p.isStandby()) && !link.IsDown
	link.IsBlocked = link.IsBlocked || p.isBlocked()
	link.Addresses = append(link.Addresses, p.addresses...)
	f.sw.Links[p.name] = link

	f.listed = append(f.listed, p)
	f.isNamed[p.name] = f.isNamed[p.name] || p.kind != ""
	_, err := tableOf(p.memberDetails)
	return err
}

func (p *printedLink) cleanNames() (err error) {
	if p.name == "" {
		return errors.New("an interface has no name")
	}
	for _, name := range []*string{&p.name, &p.parent, &p.master} {
		*name, err = nameOf(*name)
		if err != nil {
			return err
		}
	}
	return nil
}

func takeKind(link *switchfile.Link, described switchfile.Link) {
	link.Kind = described.Kind
	link.Parent = described.Parent
	link.VLAN = described.VLAN
	link.MayFilter = described.MayFilter
	link.MinLinks = described.MinLinks
	link.HidesMinLinks = described.HidesMinLinks
	link.Table = cmp.Or(described.Table, link.Table)
	link.Local = described.Local
	link.Remote = described.Remote
	link.VNI = described.VNI
}

// finish infers the kinds that no file has named, from the surest signs first.
func (f *linkFile) finish() {
	for _, p := range f.listed {
		f.infer(p.name, f.kindByOwnSigns(p))
	}
	for _, p := range f.listed {
		if p.master != "" {
			f.infer(p.master, kindByMember(p))
			f.takeTable(p)
		}
	}
	for name := range f.isNamed {
		link := f.sw.Links[name]
		link.Addresses = withoutRepeats(link.Addresses)
		f.sw.Links[name] = link
	}
}

func (f *linkFile) infer(name string, inferred switchfile.Link) {
	link := f.sw.Links[name]
	if link.Kind == switchfile.Plain && !f.isNamed[name] {
		takeKind(&link, inferred)
		f.sw.Links[name] = link
	}
}

func (f *linkFile) kindByOwnSigns(p *printedLink) switchfile.Link {
	switch {
	case p.hasFlag("LOOPBACK"):
		return switchfile.Link{Kind: switchfile.Loopback}
	case p.hasFlag("MASTER") && p.hasFlag("NOARP"):
		return switchfile.Link{Kind: switchfile.VRF}
	case p.hasFlag("MASTER"):
		return switchfile.Link{Kind: switchfile.Bond}
	case tunnelHardware[p.hardware]:
		return switchfile.Link{Kind: switchfile.Tunnel}
	}

	// A veth names its peer in the same way as a VLAN its parent, so only the name tells them apart.
	_, hasParent := f.isNamed[p.parent]
	match := vlanName().FindStringSubmatch(p.name)
	if !hasParent || match == nil {
		return switchfile.Link{}
	}
	tag, err := strconv.Atoi(match[1])
	if err != nil || tag > maxVLAN {
		tag = 0
	}
	return switchfile.Link{Kind: switchfile.VLAN, Parent: p.parent, VLAN: tag}
}

// kindByMember is that of the member's master.
func kindByMember(member *printedLink) switchfile.Link {
	kind := switchfile.Bridge
	switch {
	case member.memberKind != "":
		kind = kindOf(member.memberKind)
	case switchfile.IsBondName(member.master):
		kind = switchfile.Bond
	case member.master == "ovs-system":
		kind = switchfile.Foreign
	}
	isTeam := kind == switchfile.Bond && member.memberKind != "bond" && !member.hasFlag("SLAVE")
	return switchfile.Link{Kind: kind, MayFilter: kind == switchfile.Bridge, HidesMinLinks: isTeam}
}

// takeTable gives a VRF the table that a member shows.
func (f *linkFile) takeTable(member *printedLink) {
	master := f.sw.Links[member.master]
	if master.Kind == switchfile.VRF && master.Table == "" {
		master.Table, _ = tableOf(member.memberDetails) // add has seen to the error
		f.sw.Links[member.master] = master
	}
}

// withoutRepeats keeps the first of each value.
func withoutRepeats[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(value T) bool {
		isRepeat := seen[value]
		seen[value] = true
		return isRepeat
	})
}
