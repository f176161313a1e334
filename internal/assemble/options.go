package assemble

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
)

// This file refuses the options that nothing has taken up, or that the design does not meet.

// refuseUnheededOptions lets those of evidence pass, which may have been made from other files of the design.
func (a *assembly) refuseUnheededOptions(context.Context) error {
	if a.contents.Recalled {
		return nil
	}
	if a.IsEmpty() && !reflect.DeepEqual(a.opt, files.Options{}) {
		return fmt.Errorf("the %s describe a design, and none is given", option.Plural)
	}
	if err := a.contents.RefuseForeignOptions(); err != nil {
		return fmt.Errorf("%s: %w", a.names(), err)
	}
	return a.refuseUnmet(a.opt, a.classLanes, a.names())
}

// refuseUnmet holds the design to SwitchLIDs and Lanes. The names are those of its files.
// classLanes is how many lanes each class has, or 0 if the routes are under no flows.
func (d *Design) refuseUnmet(opt files.Options, classLanes int, names string) error {
	if opt.SwitchLIDs && !d.hasSwitchLIDs() {
		return fmt.Errorf("%s: %s needs switches that have LIDs, and tables with entries for them", names, option.SwitchLIDs)
	}
	if opt.Lanes < 0 || opt.Lanes > fabric.MaxLanes {
		return fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, opt.Lanes)
	}
	if d.Routes == nil {
		return nil
	}

	if d.Algorithm != "" {
		if err := d.HasLanesFor(d.Routes); err != nil {
			return fmt.Errorf("%s: %w", names, err)
		}
	}
	lanes := cmp.Or(classLanes, d.Routes.Lanes())
	if opt.Lanes > 0 && lanes > opt.Lanes {
		return fmt.Errorf("%s: the routing has %d lanes, and %s allows %d", names, lanes, option.Lanes, opt.Lanes)
	}
	return nil
}

// hasSwitchLIDs reports whether the first switch with a LID sends, or will once there are routes.
func (d *Design) hasSwitchLIDs() bool {
	if d.IsEmpty() || isPlainMesh(d.Routes) {
		return false
	}
	f := d.Network()
	firstSwitch := fabric.TerminalID(len(f.Hosts()))
	terminals := fabric.TerminalID(len(f.Terminals()))
	if firstSwitch == terminals {
		return false
	}
	if d.Routes == nil {
		return true
	}

	for dst := range terminals {
		if dst != firstSwitch && len(d.Routes.Headers(nil, firstSwitch, dst)) > 0 {
			return true
		}
	}
	return false
}

// refuseIdleRoots refuses roots where nothing goes up and down.
func refuseIdleRoots(opt files.Options) error {
	const upDown = "up-down"
	if opt.Roots == nil || opt.AdaptiveRouting == upDown || opt.Settle == upDown {
		return nil
	}
	return fmt.Errorf("%s is for %s, or %s", option.Roots, option.AdaptiveRouting.Is(upDown), option.Settle.Is(upDown))
}
