package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// DefaultSeed is that of a random topology and of a named routing, wherever no flag chooses one.
const DefaultSeed = 1

// Source is a file that has been opened, whose Head shows its kind.
type Source = textio.Source

// Reader reads the files of one design.
type Reader struct {
	Options
	// Seed picks a random built-in topology.
	Seed uint64
	// Route computes the routing that the Options name.
	Route func(context.Context, *Contents, Options) (*route.Design, error)
	// Reserve gives a routing the default plan of static and dynamic OFC.
	Reserve func(_ context.Context, _ *route.Design, packet, buffer, linkLatency int) (*route.Design, error)
	// Recalled says that the Options come from a certificate, which may have been
	// made from other files of the same design. Those that do not apply are then no error.
	Recalled bool
	// HoldFlows leaves a file of flows for Contents.Narrowed, since the routes have yet to be computed.
	HoldFlows bool
	// Divert, if set, may take files that are no part of a design. Nothing else need then be there.
	Divert func(*Source) bool
}

// Read takes files, folders and the name of a built-in topology, in any order. It
// knows each file by its content, gzipped or not, and "-" is standard input. In a
// folder, files of no known kind are passed over; a named file must be understood.
func (r Reader) Read(ctx context.Context, paths []string) (*Contents, error) {
	c := &reading{Reader: &r}
	inputs, err := c.gather(paths)
	if err != nil {
		return nil, err
	}
	return c.readAll(ctx, inputs, paths)
}

func (c *reading) readAll(ctx context.Context, inputs []input, paths []string) (*Contents, error) {
	claimed := make([][]input, len(families))
	for _, in := range inputs {
		if c.Divert != nil && c.Divert(in.Source) {
			continue
		}
		switch i := slices.IndexFunc(families, func(f family) bool { return f.claims(in) }); {
		case in.named && (i < 0 || in.looksLoose()) && foreignKind(in.Source) != nil:
			return nil, foreignKind(in.Source)
		case i >= 0:
			claimed[i] = append(claimed[i], in)
		case in.named:
			return nil, unknownKind(in.Source)
		default:
			c.PassedOver = append(c.PassedOver, in.Name)
		}
	}
	for i, files := range claimed {
		if len(files) == 0 {
			continue
		}
		if err := cmp.Or(families[i].read(ctx, c, files), ctx.Err()); err != nil {
			return nil, err
		}
	}
	if err := c.readCapture(ctx); err != nil {
		return nil, err
	}
	if c.isEmpty() && (c.Divert == nil || c.scriptPath != "") {
		return nil, fmt.Errorf("%s: no table or topology is there", strings.Join(paths, ", "))
	}
	if err := c.placeHosts(); err != nil {
		return nil, err
	}
	c.inputs = inputs
	c.noteStrays()
	c.inheritConditions()
	c.addNotes()
	c.unrouted = c.clone()
	c.unrouted.unrouted = c.unrouted
	return c.finish(ctx)
}

// addNotes takes over what the readers have said so far.
func (c *reading) addNotes() {
	for _, in := range c.inputs {
		if in.Notes != nil || in.Gaps != nil {
			c.Scope = c.Scope.With(notesOn(in.Source))
		}
	}
}

// finish makes a design of what the files say.
func (c *reading) finish(ctx context.Context) (*Contents, error) {
	defer c.closeScript()
	steps := []func(context.Context) error{
		c.damageNetwork, c.addRouting, c.addTrees, c.addPlan, c.damageRoutes, c.addAdaptivity,
		c.readFlows, c.runScript, c.noteLaneMaps, c.checkDirections, c.refuseUnheeded,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	c.addNotes()
	if c.Design != nil {
		c.Scope = c.Scope.With(c.Design.Scope)
		c.Design = c.Design.WithScope(c.Scope)
	}
	return new(c.Contents), nil
}

func (c *reading) placeHosts() (err error) {
	switch table := route.TableOf(c.Design); {
	case c.Hosts == 0 || c.builtIn != "":
	case table != nil && table.IsPlain():
		err = c.setTable(table.WithHosts(c.Hosts))
	case table != nil:
		replaced := "each router has " + words.Count(c.Hosts, "host") + fmt.Sprintf(", as %s says, in place of those in the files", option.Hosts)
		c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{Assumed: replaced, OfFiles: true})
		c.Fabric, err = table.Fabric().WithHosts(c.Hosts)
		if err == nil {
			err = c.setTable(table.On(c.Fabric))
		}
	case !c.Recalled:
		err = errors.New("the number of hosts can be set only for a built-in topology or a full mesh; this fabric has its own")
	}
	return err
}

func (c *reading) addRouting(ctx context.Context) (err error) {
	switch name := cmp.Or(c.scriptPath, c.Options.Routing); {
	case c.scriptPath != "" && c.Design != nil:
		return fmt.Errorf("%s: the network has routes of its own, and %s is for one without", c.names(), name)
	case name != "" && c.Design != nil && !c.Recalled:
		return fmt.Errorf("%s: %s is for a network without routes, and this one has its own; %s replaces them", c.names(), option.Routing, option.Route)
	case c.Design != nil || c.Fabric == nil:
	case c.capture != nil:
		return c.routeCapture()
	case IsScript(name):
		return c.loadScript(ctx, name)
	case name != "" && c.Route == nil:
		return fmt.Errorf("%s has no routes, and none are computed here; write them with %s, and give that file", c.names(), option.LoadAndSave.With(option.Routing.Is(name)))
	case name != "":
		c.Design, err = c.Route(ctx, &c.Contents, c.Options)
	case c.isAnynet:
		var tables *route.Forwarding
		if tables, err = netfile.BookSimRouting(ctx, c.Fabric); err == nil {
			c.Design = route.DesignOf(tables)
		}
		c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{OfRoutes: true, Assumed: "routes are the least-latency paths that BookSim computes for an anynet file"})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.names(), err)
	}
	return nil
}

// refuseUnheeded refuses the options that nothing has taken up.
func (c *reading) refuseUnheeded(context.Context) error {
	r := c.Design
	switch given := c.infiniBandOptions(); {
	case c.Recalled:
	case c.isEmpty() && !reflect.DeepEqual(c.Options, Options{}):
		return fmt.Errorf("the %s describe a design, and none is given", option.Plural)
	case c.capture == nil && (c.Subnets != nil || c.Settle != ""):
		return fmt.Errorf("%s: only Ethernet captures take %s and %s", c.names(), option.Subnets, option.Settle)
	case given != nil && !c.isSubnet:
		return fmt.Errorf("%s: only InfiniBand dumps take %s", c.names(), option.List(given))
	case c.SwitchLIDs && !c.hasSwitchLIDs():
		return fmt.Errorf("%s: %s needs switches that have LIDs, and tables with entries for them", c.names(), option.SwitchLIDs)
	case c.Lanes < 0 || c.Lanes > fabric.MaxLanes:
		return fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, c.Lanes)
	case c.Algorithm != "" && r != nil:
		if err := c.HasLanesFor(r); err != nil {
			return fmt.Errorf("%s: %w", c.names(), err)
		}
	}
	if c.Lanes > 0 && r != nil && r.Lanes() > c.Lanes && !c.Recalled {
		return fmt.Errorf("%s: the routing has %d lanes, and %s allows %d", c.names(), r.Lanes(), option.Lanes, c.Lanes)
	}
	return nil
}

// HasLanesFor refuses new routes that need more lanes than the files give the cables.
func (c *Contents) HasLanesFor(r *route.Design) error {
	if c.OperationalLanes > 0 && r.Lanes() > c.OperationalLanes {
		return fmt.Errorf("the routes need %d lanes, and some cables have only %s", r.Lanes(), words.Count(c.OperationalLanes, "operational lane"))
	}
	return nil
}

// infiniBandOptions lists those that are set, of the options that only InfiniBand dumps take.
func (o Options) infiniBandOptions() []option.Name {
	var given []option.Name
	for _, each := range []struct {
		name  option.Name
		isSet bool
	}{
		{name: option.AdaptiveRouting, isSet: o.AdaptiveRouting != ""},
		{name: option.IgnoreAbsent, isSet: o.IgnoreAbsent},
		{name: option.LMC, isSet: o.LMC != nil},
		{name: option.Multicast, isSet: o.Multicast},
		{name: option.MulticastSL, isSet: o.MulticastSL != nil},
		{name: option.Roots, isSet: o.Roots != nil && o.Settle == ""},
		{name: option.SL, isSet: o.SL != nil},
		{name: option.SLToVL, isSet: o.SLToVL != nil},
	} {
		if each.isSet {
			given = append(given, each.name)
		}
	}
	return given
}

// hasSwitchLIDs reports whether the first switch with a LID sends, or will once there are routes.
func (c *reading) hasSwitchLIDs() bool {
	if c.Fabric == nil {
		return false
	}
	first := fabric.TerminalID(len(c.Fabric.Hosts()))
	end := fabric.TerminalID(len(c.Fabric.Terminals()))
	for dst := fabric.TerminalID(0); first < end && dst < end; dst++ {
		if r := c.Design; r == nil || dst != first && len(r.Headers(nil, first, dst)) > 0 {
			return true
		}
	}
	return false
}
