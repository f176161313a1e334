package files

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// Under is the design with further damage. A named routing or a script is run anew, and routes
// from files stay as they are. It may be called concurrently.
func (c *Contents) Under(ctx context.Context, damage fabric.Damage) (*Contents, error) {
	again := c.unrouted.clone()
	again.further = damage
	for i, in := range again.flows {
		source, err := in.Reopened()
		again.flows[i].Source = source
		if err != nil {
			return nil, err
		}
	}
	return again.finish(ctx)
}

func (c *reading) clone() *reading {
	again := *c
	again.Files, again.PassedOver, again.flows, again.Scope.Caveats = slices.Clip(c.Files), slices.Clip(c.PassedOver), slices.Clone(c.flows), slices.Clip(c.Scope.Caveats)
	return &again
}

// Network is the Fabric, which a table on a plain mesh makes on demand.
func (c *Contents) Network() *fabric.Fabric {
	if c.Fabric == nil && c.Design != nil {
		return c.Design.Fabric()
	}
	return c.Fabric
}

// Whole is the network before any damage.
func (c *Contents) Whole() *fabric.Fabric { return c.unrouted.Network() }

// Recipe names the algorithm of the routing, and the options that could change its routes under damage.
func (c *Contents) Recipe() string {
	opt := c.unrouted.Options
	if IsScript(opt.Routing) {
		opt.Routing = filepath.Base(opt.Routing)
	}
	text, _ := json.Marshal(opt)
	return string(text)
}

// damageNetwork comes before an algorithm is run.
func (c *reading) damageNetwork(context.Context) (err error) {
	if c.Design == nil && c.Fabric != nil {
		c.Fabric, err = c.whatIsLeft()
		c.Algorithm = cmp.Or(c.scriptPath, c.Options.Routing, "BookSim")
	}
	return err
}

// damageRoutes carries the routes of files over to what is left.
func (c *reading) damageRoutes(context.Context) error {
	if c.whole != nil || c.Design == nil || len(c.Fail)+len(c.LeaveOut)+len(c.further.Outlets)+len(c.further.Routers) == 0 {
		return nil
	}
	left, err := c.whatIsLeft()
	if err != nil || left == c.whole {
		return err
	}
	if c.Design, err = c.Design.CarriedTo(left); err != nil {
		return fmt.Errorf("%s: %w", c.names(), err)
	}
	if c.Fabric != nil || !isPlainTable(c.Design) {
		c.Fabric = left
	}
	if c.Image != nil {
		c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{
			Proof:    c.Image.Burnt != nil && c.Image.Overlap != nil || c.Image.Differences != nil,
			OfRoutes: true,
			Assumed:  "the memory images are what was meant",
			Missing:  "their bits are not compared under failures",
			Supply:   fmt.Sprintf("Verify the images without %s or %s too.", option.Fail, option.LeaveOut),
		})
		c.Image = nil
	}
	return nil
}

// whatIsLeft applies the options. A certificate's may name what is gone already from files that were exported under them.
func (c *reading) whatIsLeft() (f *fabric.Fabric, err error) {
	f, c.whole = c.Network(), c.Network()
	damage, failed := c.further, []string(nil)
	for _, word := range c.Fail {
		if d, err := topology.FindDamage(f, word); err == nil {
			damage = damage.With(d)
			failed = append(failed, word)
		} else if !c.Recalled {
			return nil, fmt.Errorf("%s: %w", option.Fail, err)
		}
	}
	f, err = c.setAside(f)
	if err != nil || len(damage.Outlets)+len(damage.Routers) == 0 {
		return f, err
	}
	left, err := f.Damaged(damage)
	if err == nil && failed != nil {
		clause := fmt.Sprintf("these have failed, as %s says: ", option.Fail) + strings.Join(failed, ", ")
		if lost := len(f.Hosts()) - len(left.Hosts()); lost > 0 {
			clause += "; with them go " + words.Count(lost, "host")
		}
		c.Scope.Assume("%s", clause)
	}
	return left, err
}

func (c *reading) setAside(f *fabric.Fabric) (*fabric.Fabric, error) {
	if len(c.LeaveOut) == 0 {
		return f, nil
	}
	if c.SwitchLIDs {
		return nil, fmt.Errorf("hosts that are left out count as switch LIDs do, so %s would bring them back", option.SwitchLIDs)
	}
	var hosts []fabric.TerminalID
	for _, pattern := range c.LeaveOut {
		found, err := netfile.HostsLike(f, pattern)
		hosts = append(hosts, found...)
		if err != nil && !c.Recalled {
			return nil, fmt.Errorf("%s: %w", option.LeaveOut, err)
		}
	}
	hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	if hosts == nil {
		return f, nil
	}
	c.Scope.Only = cmp.Or(c.Scope.Only, route.OnlyHostsLeftIn)
	c.Scope.Assume("the hosts that match %s (%d) send and receive nothing", strings.Join(c.LeaveOut, ", "), len(hosts))
	return f.Aside(hosts)
}
