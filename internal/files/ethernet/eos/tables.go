package eos

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// routeTable is one address family of one VRF.
type routeTable struct {
	Routes          show.Members[route] `json:"routes"`
	IsDisabled      bool                `json:"routingDisabled"`
	IsAllInHardware *bool               `json:"allRoutesProgrammedHardware"`
	// VRFs are only at the top of a document. Without them, the top is the table of the default VRF.
	VRFs   show.Members[routeTable] `json:"vrfs"`
	Others show.Others              `json:",embed"`
}

var harmlessTableKeys = show.Set("allRoutesProgrammedKernel", "defaultRouteState")

// routeReader reads one document.
type routeReader struct {
	sw     *switchfile.Switch
	routes *show.Routes
	// defaults has the default prefix of each family that the document shows.
	defaults []netip.Prefix
	// hasDefault has the VRFs with a route for such a prefix.
	hasDefault map[vrfPrefix]bool
	vrfs       []string
}

type vrfPrefix struct {
	vrf    string
	prefix netip.Prefix
}

func readRoutes(sw *switchfile.Switch, file *textio.Source) error {
	routes := show.NewRoutes(sw, file.Name)
	return show.EachDocument(file, func(top *routeTable) error {
		r := routeReader{sw: sw, routes: routes, hasDefault: map[vrfPrefix]bool{}}
		if err := top.Others.Refuse(harmlessTableKeys); err != nil {
			return err
		}
		if top.VRFs == nil {
			return r.readTable("default", top)
		}
		if top.Routes != nil || top.IsDisabled {
			return errors.New("the output has a table outside its VRFs")
		}
		if err := top.VRFs.Each(r.readTable); err != nil {
			return err
		}
		return r.closeVRFs()
	})
}

func (r *routeReader) readTable(vrf string, table *routeTable) error {
	if table.Routes == nil || table.VRFs != nil {
		return fmt.Errorf(`the VRF %.60q has no "routes" of its own; this is not the output of show ip route`, vrf)
	}
	if err := table.Others.Refuse(harmlessTableKeys); err != nil {
		return err
	}
	name, err := show.VRFTable(vrf)
	if err != nil {
		return err
	}
	if name != "" {
		show.AddVRF(r.sw, name)
		r.vrfs = append(r.vrfs, name)
	}

	hidesFailure := table.hidesFailure()
	return table.Routes.Each(func(key string, listed *route) error {
		prefix, err := netip.ParsePrefix(key)
		if err != nil {
			return fmt.Errorf("%.60q is no prefix, such as 172.16.0.0/16", key)
		}
		route := listed.convert(name, prefix.Masked())
		if table.IsDisabled && route.Type != switchfile.Local {
			route.Unknown = cmp.Or(route.Unknown, "is in a VRF whose routing is disabled")
		}
		if (hidesFailure || listed.hasFailed()) && needsChip(route) {
			route.Chip = switchfile.NotInChip
		}
		r.notePrefix(route)
		r.noteLinks(name, listed, route)
		return r.routes.Add(route)
	})
}

// hidesFailure reports whether the table says that the hardware lacks a route, and no route says so of itself.
func (t *routeTable) hidesFailure() bool {
	hasFailed := func(member show.Member[route]) bool { return member.Value.hasFailed() }
	return t.IsAllInHardware != nil && !*t.IsAllInHardware && !slices.ContainsFunc(t.Routes, hasFailed)
}

func (r *routeReader) notePrefix(route *show.Route) {
	everything := netip.PrefixFrom(route.Prefix.Addr(), 0).Masked()
	if !slices.Contains(r.defaults, everything) {
		r.defaults = append(r.defaults, everything)
	}
	if route.Prefix == everything {
		r.hasDefault[vrfPrefix{route.Table, everything}] = true
	}
}

// noteLinks keeps what a route shows of the interfaces.
func (r *routeReader) noteLinks(vrf string, listed *route, route *show.Route) {
	// A static route may lead out of its VRF without being called leaked.
	isLearned := route.Protocol != "static" && route.Unknown == ""
	staysInVRF := !listed.IsLeaked && (route.Protocol == connected || isLearned)
	for _, hop := range route.Hops {
		if hop.Dev == "" || hop.IsEncapsulated {
			continue
		}
		if vrf != "" && staysInVRF {
			show.JoinVRF(r.sw, hop.Dev, vrf)
		}
		if isLoopback(hop.Dev) {
			show.MarkLoopback(r.sw, hop.Dev)
		}
	}
}

// closeVRFs ends each table, since the kernel would go on to the main one, and EOS does not.
func (r *routeReader) closeVRFs() error {
	for _, vrf := range r.vrfs {
		for _, everything := range r.defaults {
			if r.hasDefault[vrfPrefix{vrf, everything}] {
				continue
			}
			end := show.Route{Prefix: everything, Table: vrf, Metric: math.MaxUint32}
			end.Type = switchfile.Unreachable
			if err := r.routes.Add(&end); err != nil {
				return err
			}
		}
	}
	return nil
}
