package assemble

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// damageRoutes carries the routes of files over, unchanged, to what is left of their network.
func (a *assembly) damageRoutes(context.Context) error {
	isWhole := len(a.opt.Fail) == 0 && len(a.opt.LeaveOut) == 0 && isNone(a.furtherDamage)
	if a.contents.Routes == nil || isWhole {
		return nil
	}
	if err := a.refuseImageOfOtherPart(); err != nil {
		return err
	}
	left, err := a.whatIsLeft()
	if err != nil || left == a.Whole() {
		return err
	}

	a.Routes, err = a.Routes.CarriedTo(left)
	if err != nil {
		return fmt.Errorf("%s: %w", a.names(), err)
	}
	if a.Image != nil {
		a.note(uncomparedImage(a.Image))
		a.Image = nil
	}
	return nil
}

// refuseImageOfOtherPart lets an image pass that was written under the damage that the options state.
func (a *assembly) refuseImageOfOtherPart() error {
	if a.Image == nil || a.Image.UnlessDamaged == nil {
		return nil
	}
	stated := *a
	stated.furtherDamage = fabric.Damage{}
	left, err := stated.whatIsLeft()
	if err == nil && !routefile.SameCables(left, a.Routes.Fabric()) {
		return a.Image.UnlessDamaged
	}
	return err
}

func isNone(damage fabric.Damage) bool { return len(damage.Outlets) == 0 && len(damage.Routers) == 0 }

// uncomparedImage is a gap if the image is known not to be what was meant.
func uncomparedImage(image *files.Image) route.Caveat {
	contradictsItself := image.StoredLayout != nil && image.Overlap != nil
	return route.Caveat{
		Accepted: !contradictsItself && image.Differences == nil,
		OfRoutes: true,
		Assumed:  "the memory images are what was meant",
		Missing:  "their bits are not compared under failures",
		Supply:   fmt.Sprintf("Verify the images without %s or %s too.", option.Fail, option.LeaveOut),
	}
}

// whatIsLeft is the network without what has failed or is left out.
func (a *assembly) whatIsLeft() (*fabric.Fabric, error) {
	damage, failed, err := a.findDamage()
	if err != nil {
		return nil, err
	}
	f, err := a.withoutHostsLeftOut()
	if err != nil || isNone(damage) {
		return f, err
	}
	left, err := f.Damaged(damage)
	if err != nil || failed == nil {
		return left, err
	}

	clause := fmt.Sprintf("these have failed, as %s says: %s", option.Fail, strings.Join(failed, ", "))
	if lost := len(f.Hosts()) - len(left.Hosts()); lost > 0 {
		gone := "host"
		if !f.HasPlainHosts() {
			gone = "host port"
		}
		clause += "; with them go " + words.Count(lost, gone)
	}
	a.scope.Assume("%s", clause)
	return left, nil
}

// findDamage gives all damage, and the words of Options.Fail that name some of it.
// The options of evidence may name what is gone already from files that were exported under them.
func (a *assembly) findDamage() (fabric.Damage, []string, error) {
	damage := a.furtherDamage
	var failed []string
	for _, word := range a.opt.Fail {
		named, err := topology.FindDamage(a.Whole(), word)
		if err != nil && a.contents.Recalled {
			continue
		}
		if err != nil {
			return fabric.Damage{}, nil, fmt.Errorf("%s: %w", option.Fail, err)
		}
		damage = damage.With(named)
		failed = append(failed, word)
	}
	return damage, failed, nil
}

// withoutHostsLeftOut is the whole network, with the hosts of Options.LeaveOut set aside.
func (a *assembly) withoutHostsLeftOut() (*fabric.Fabric, error) {
	whole := a.Whole()
	if len(a.opt.LeaveOut) > 0 && a.opt.SwitchLIDs {
		return nil, fmt.Errorf("hosts that are left out count as switch LIDs do, so %s would bring them back",
			option.SwitchLIDs)
	}

	var hosts []fabric.TerminalID
	for _, pattern := range a.opt.LeaveOut {
		found, err := netfile.HostsLike(whole, pattern)
		if err != nil && !a.contents.Recalled {
			return nil, fmt.Errorf("%s: %w", option.LeaveOut, err)
		}
		hosts = append(hosts, found...)
	}
	if len(hosts) == 0 {
		return whole, nil
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)

	a.scope.SetHostsAside()
	a.scope.Assume("the hosts that match %s (%d) send and receive nothing", strings.Join(a.opt.LeaveOut, ", "), len(hosts))
	return whole.Aside(hosts)
}
