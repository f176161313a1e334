package route_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/meshtest"
	"github.com/boomgate/boomgate/route"
)

// bare hides all but the four methods of a routing.
type bare struct{ route.Routing }

// dropping replaces the Next of a design.
type dropping struct{ *route.Design }

func (dropping) Next(buf []route.Hop, _ fabric.RouterID, _ route.Hop, _ route.Header) []route.Hop {
	return buf
}

// withEveryTrait has no field of its Traits at the zero value.
func withEveryTrait(t *testing.T) *route.Design {
	t.Helper()
	d := &route.Design{Routing: bare{meshtest.Ring(t)}}
	traits := reflect.ValueOf(&d.Traits).Elem()
	for trait, field := range traits.Fields() {
		if trait.IsExported() {
			fill(field)
		}
	}
	d.Hashing = route.SteadilyHashed
	d.Scope.Caveats = []route.Caveat{{Assumed: "the cables are as listed", Proof: true}}
	return d
}

func fill(field reflect.Value) {
	switch field.Kind() {
	case reflect.Bool:
		field.SetBool(true)
	case reflect.Uint8:
		field.SetUint(1)
	case reflect.Int:
		field.SetInt(1)
	case reflect.Slice:
		field.Set(reflect.MakeSlice(field.Type(), 1, 1))
	case reflect.Map:
		field.Set(reflect.MakeMap(field.Type()))
	case reflect.String:
		field.SetString("some")
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
	case reflect.Func:
		field.Set(reflect.MakeFunc(field.Type(), func([]reflect.Value) []reflect.Value { panic("only to be copied") }))
	case reflect.Struct:
		for _, inner := range field.Fields() {
			fill(inner)
		}
	}
}

func wantEveryTrait(t *testing.T, d *route.Design) {
	t.Helper()
	for trait, value := range reflect.ValueOf(d.Traits).Fields() {
		if trait.IsExported() && value.IsZero() {
			t.Errorf("%s is lost", trait.Name)
		}
	}
	if d.Hashing != route.SteadilyHashed || len(d.Scope.Caveats) != 1 {
		t.Errorf("the hashing is %d, and the caveats are %v", d.Hashing, d.Scope.Caveats)
	}
}

// This fails for a new trait until joined takes it over too.
func TestNoWayOfWrappingLosesATrait(t *testing.T) {
	d := withEveryTrait(t)
	for name, wrapped := range map[string]route.Routing{
		"as it is":              d,
		"by value":              *d,
		"with another routing":  d.WithRouting(bare{d}),
		"embedded":              dropping{d},
		"within another design": &route.Design{Routing: d},
		"embedded, within":      dropping{&route.Design{Routing: d}},
		"both":                  &route.Design{Routing: dropping{d}},
	} {
		t.Run(name, func(t *testing.T) { wantEveryTrait(t, route.DesignOf(wrapped)) })
	}
}

func TestTheDesignOfAWrapperFollowsTheWrapper(t *testing.T) {
	tables := meshtest.Ring(t)
	wrapped := route.DesignOf(dropping{route.DesignOf(tables)})
	if hops := wrapped.Next(nil, 0, route.AtTerminal(0), route.Header{Dest: 1}); hops != nil {
		t.Errorf("the hops are %v", hops)
	}
	if route.ForwardingOf(wrapped) != nil || route.ForwardingOf(route.DesignOf(tables)) != tables {
		t.Error("the wrapper has the fast path of the tables, or their own design lacks it")
	}
}

func TestADesignFollowsItsTablesAsTheyChange(t *testing.T) {
	tables := meshtest.Ring(t)
	early := route.DesignOf(tables)
	tables.Omit(tables.Fabric().Hosts()[0].Address)
	tables.SetGroup(0, 100, []fabric.Port{1})
	if now := route.DesignOf(early); !now.Scope.OmitsPairs() || !now.HasGroups() {
		t.Errorf("the design covers %q", now.Scope.Covers)
	}
}

func smallMesh(t *testing.T) *route.Table {
	t.Helper()
	table, err := route.ReadTable("t", strings.NewReader(smallTable+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// spraying is a Multipath in name only.
type spraying struct{ bare }

func (spraying) Is(other route.Routing) bool {
	_, same := other.(spraying)
	return same
}

func (spraying) Ways([]uint64, []fabric.RouterID) {}

func TestAFastPathIsOfferedOnlyIfItSaysAllThatTheDesignDoes(t *testing.T) {
	hasFastPath := func(d *route.Design) bool {
		return route.TableOf(d) != nil || route.ForwardingOf(d) != nil || d.Multipath() != nil
	}
	full := withEveryTrait(t)
	for _, routing := range []route.Routing{smallMesh(t), meshtest.Ring(t), spraying{bare{meshtest.Ring(t)}}} {
		if !hasFastPath(route.DesignOf(routing)) {
			t.Errorf("%T has no fast path", routing)
		}
		for trait, add := range map[string]func(*route.Design){
			"messages": func(d *route.Design) { d.Messages = full.Messages },
			"groups":   func(d *route.Design) { d.Groups = full.Groups },
			"a plan":   func(d *route.Design) { d.Plan = full.Plan },
		} {
			d := route.DesignOf(routing)
			add(d)
			if hasFastPath(d) {
				t.Errorf("%T keeps its fast path under %s", routing, trait)
			}
		}
	}
}

type hashedByMethod struct{ bare }

func (hashedByMethod) Hashed() bool { return true }

type repliesByMethod struct{ bare }

func (repliesByMethod) Reply(h route.Header) (route.Header, bool) { return h, false }

type tableWithReplies struct{ *route.Table }

func (tableWithReplies) Reply(h route.Header) (route.Header, bool) { return h, false }

type causesByMethod struct{ bare }

func (causesByMethod) Causes(buf []route.Batch, _ route.Header) []route.Batch { return buf }

type gapByMethod struct{ *route.Design }

func (gapByMethod) Scope() route.Scope {
	return route.Scope{Caveats: []route.Caveat{{Missing: "a cable is not listed"}}}
}

type groupsByMethod struct{ *route.Forwarding }

func (groupsByMethod) Groups(buf []route.Header, _ fabric.TerminalID) []route.Header {
	return append(buf, route.Header{Dest: fabric.NoTerminal})
}

type withLanes struct {
	bare
	lanes int
}

func (r withLanes) Lanes() int { return r.lanes }

func TestCheckRefusesWhatAProofWouldMiss(t *testing.T) {
	plain := bare{meshtest.Ring(t)}
	full := withEveryTrait(t)
	otherMessages := &route.Messages{Causes: func(buf []route.Batch, _ route.Header) []route.Batch { return buf }}
	fill(reflect.ValueOf(full.Messages).Elem())
	answering := &route.Design{Routing: plain, Traits: route.Traits{Messages: full.Messages}}
	withGroup := meshtest.Ring(t)
	withGroup.SetGroup(0, 100, []fabric.Port{1})
	planned := testenv.Must(smallMesh(t).WithPlan(&route.Plan{Packet: 1, Buffer: 4, FlowControl: route.CutThrough}))
	withCaveat := route.DesignOf(plain).WithScope(route.Scope{Caveats: []route.Caveat{{Assumed: "arbiters are fair"}}})
	ofc := route.Traits{Plan: full.Plan, Opened: full.Opened}
	deeper := &route.Plan{Packet: 1, Buffer: 8, FlowControl: route.CutThrough}
	openedOtherwise := testenv.Must(smallMesh(t).WithPlan(deeper)).Describe().Opened

	for _, c := range []struct {
		want    string
		routing route.Routing
		traits  route.Traits
	}{
		{want: "no routing"},
		{want: "lanes, not 0", routing: withLanes{plain, 0}},
		{want: "no Opened", routing: plain, traits: route.Traits{Plan: full.Plan}},
		{want: "no OFC plan", routing: plain, traits: route.Traits{Opened: full.Opened}},
		{want: "without Causes", routing: plain, traits: route.Traits{Messages: &route.Messages{}}},
		{want: "its own OFC plan", routing: smallMesh(t), traits: ofc},
		{want: "their own Plan", routing: planned, traits: ofc},
		{want: "their own Opened", routing: planned, traits: route.Traits{Opened: full.Opened}},
		{want: "their own Opened", routing: planned, traits: route.Traits{Opened: openedOtherwise}},
		{want: "their own Messages", routing: answering, traits: route.Traits{Messages: otherMessages}},
		{want: "their own Groups", routing: withGroup, traits: route.Traits{Groups: full.Groups}},
		{want: "states its Hashing", routing: hashedByMethod{plain}},
		{want: "states its Hashing", routing: dropping{route.DesignOf(hashedByMethod{plain})}},
		{want: "states its Messages", routing: repliesByMethod{plain}},
		{want: "states its Messages", routing: tableWithReplies{smallMesh(t)}},
		{want: "states its Messages", routing: causesByMethod{plain}},
		{want: "states its Scope", routing: gapByMethod{withCaveat}},
		{want: "states its Groups", routing: groupsByMethod{meshtest.Ring(t)}},
	} {
		d := &route.Design{Routing: c.routing, Traits: c.traits}
		if err := d.Check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: want %q, got %v", c.routing, c.want, err)
		}
		if c.routing == nil {
			continue
		}
		// Neither a wrapper nor damage hides the fault.
		_, err := d.CarriedTo(d.Fabric())
		if err == nil || route.DesignOf(dropping{d}).Check() == nil && c.want != "its own OFC plan" {
			t.Errorf("%T: %q is hidden", c.routing, c.want)
		}
	}
	stated := route.Design{Routing: hashedByMethod{plain}, Traits: route.Traits{Hashing: route.Hashed}}
	if err := stated.Check(); err != nil {
		t.Error(err)
	}
}

func TestTraitsOfADesignWithinAnotherWithholdTheFastPathToo(t *testing.T) {
	answering := route.DesignOf(smallMesh(t))
	answering.Messages = withEveryTrait(t).Messages
	outer := &route.Design{Routing: answering}
	if route.TableOf(outer) != nil {
		t.Error("a table stands for a design that has messages")
	}
	if _, err := outer.CarriedTo(outer.Fabric()); err == nil {
		t.Error("the messages were left behind")
	}
}

func TestThatPairsAreOmittedOutlastsThatHostsAreLeftOut(t *testing.T) {
	var hostsAside route.Scope
	hostsAside.SetHostsAside()
	if joined := (route.Scope{Only: "the listed flows"}).With(hostsAside); !joined.OmitsPairs() {
		t.Errorf("only %q", joined.Only)
	}
}

func TestAWrapperDoesNotInheritTheFastPathOfAMultipath(t *testing.T) {
	wrapped := route.DesignOf(struct{ spraying }{spraying{bare{meshtest.Ring(t)}}})
	if wrapped.Multipath() != nil || !wrapped.IsHashed() {
		t.Error("the wrapper would be judged by the Ways of what it wraps, or without the hash")
	}
}

// describedAnew makes its Messages whenever it is asked.
type describedAnew struct{ bare }

func (r *describedAnew) Describe() route.Traits {
	return route.Traits{Messages: &route.Messages{Causes: r.causes}}
}

func (*describedAnew) causes(buf []route.Batch, _ route.Header) []route.Batch { return buf }

func TestMessagesThatACallerSetsAreNeverDropped(t *testing.T) {
	routing := &describedAnew{bare{meshtest.Ring(t)}}
	d := route.DesignOf(routing)
	if err := d.Check(); err != nil {
		t.Fatal(err)
	}
	d.Messages = &route.Messages{Causes: new(describedAnew).causes}
	if err := d.Check(); err == nil || !strings.Contains(err.Error(), "their own Messages") {
		t.Errorf("got %v", err)
	}
	if err := route.DesignOf(*routing).Check(); err == nil || !strings.Contains(err.Error(), "pointer receiver") {
		t.Errorf("by value: %v", err)
	}
}

func TestTraitsSurviveEveryCopy(t *testing.T) {
	full := withEveryTrait(t)
	plain := bare{meshtest.Ring(t)}
	wantEveryTrait(t, (&route.Design{Routing: full}).WithRouting(plain))
	wantEveryTrait(t, full.WithScope(route.Scope{Covers: "some traffic"}))
	wantEveryTrait(t, route.DesignOf(struct {
		bare
		route.Traits
	}{plain, full.Traits}))
}

func TestADesignWithinItsOwnRoutingIsRefused(t *testing.T) {
	d := route.DesignOf(meshtest.Ring(t))
	d.Routing = dropping{d}
	if err := d.Check(); err == nil || !strings.Contains(err.Error(), "within its own routing") {
		t.Errorf("got %v", err)
	}
}
