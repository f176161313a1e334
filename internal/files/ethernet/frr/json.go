package frr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// node is the list of a prefix's routes, or an object: a document, a VRF or a table.
type node struct {
	routes  []jsonRoute
	members show.Members[node]
}

// maxDepth is that of a prefix in a table in a VRF under an ASIC.
const maxDepth = 4

// UnmarshalJSONFrom tells the two by their brackets.
func (n *node) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' || decoder.StackDepth() >= maxDepth {
		return json.UnmarshalDecode(decoder, &n.routes)
	}
	return n.members.UnmarshalJSONFrom(decoder)
}

func readJSON(sw *switchfile.Switch, file *textio.Source) error {
	tables := newTables(sw, file)
	return show.EachDocument(file, func(document *node) error { return tables.addObject(document, "") })
}

// addObject takes the name of the VRF that the object stands under, or "".
func (t *tables) addObject(object *node, vrf string) error {
	return object.members.Each(func(key string, value *node) error {
		switch {
		case value.members == nil:
			return t.addList(key, value.routes, vrf)
		case asicName().MatchString(key):
			return severalASICs(key)
		case strings.Contains(key, "/"):
			return fmt.Errorf("%.60q has no list of routes", key)
		case textio.IsCount(key):
			return t.addObject(value, vrf)
		}
		return t.addObject(value, key)
	})
}

func (t *tables) addList(key string, routes []jsonRoute, vrf string) error {
	if len(routes) == 0 {
		return fmt.Errorf("%.60q has no list of routes", key)
	}
	all := make([]candidate, len(routes))
	for i := range routes {
		route := &routes[i]
		if route.Hops == nil {
			return errors.New(`a route has no "nexthops"; run the command without "brief" or "summary"`)
		}
		destination, err := t.destinationOf(route, key, vrf)
		if err != nil {
			return err
		}
		all[i] = route.candidate(destination)
		if destination != all[0].destination {
			return fmt.Errorf("the routes under %.60q are for different prefixes or tables", key)
		}
	}
	return t.add(all)
}

// destinationOf trusts the route before the keys above it. That of a route with a source is only the source.
func (t *tables) destinationOf(route *jsonRoute, key, vrf string) (d destination, err error) {
	prefix, from, hasFrom := strings.Cut(cmp.Or(route.Prefix, key), " from ")
	d.prefix, err = parsePrefix(prefix)
	if err == nil && hasFrom {
		d.from, err = parsePrefix(from)
	}
	if err != nil {
		return d, err
	}

	vrf = cmp.Or(route.VRFName, vrf)
	isInVRF := route.VRFID != nil && *route.VRFID != 0
	switch {
	case vrf == "" && isInVRF && route.Table == 0:
		return d, errors.New("a route is in a VRF of which neither the name nor the table is shown")
	case vrf == "" && isInVRF:
		// Before 7.3 a VRF has only numbers.
		vrf = fmt.Sprint(route.Table)
	case vrf == "" || route.VRFID != nil && !isInVRF:
		// The default VRF may have been given another name.
		vrf = "default"
	}
	d.table, err = t.find(vrf, route.Table)
	return d, err
}

type jsonRoute struct {
	Prefix   string `json:"prefix"`
	Protocol string `json:"protocol"`
	Distance uint32 `json:"distance"`
	Metric   uint32 `json:"metric"`
	VRFID    *int64 `json:"vrfId"`
	VRFName  string `json:"vrfName"`
	Table    uint32 `json:"table"`

	IsSelected  bool  `json:"selected"`
	IsInstalled bool  `json:"installed"`
	IsQueued    bool  `json:"queued"`
	HasFailed   bool  `json:"failed"`
	IsRemoved   bool  `json:"kernelRemoved"`
	IsTrapped   bool  `json:"trapped"`
	IsOffloaded *bool `json:"offloaded"`

	Flags    uint32    `json:"internalFlags"`
	Group    *uint32   `json:"nexthopGroupId"`
	HopCount *int      `json:"internalNextHopNum"`
	Hops     []jsonHop `json:"nexthops"`

	// Nearly every route has these.
	Length         show.Ignored `json:"prefixLen"`
	IsDestSelected show.Ignored `json:"destSelected"`
	Status         show.Ignored `json:"internalStatus"`
	ActiveCount    show.Ignored `json:"internalNextHopActiveNum"`
	InstalledGroup show.Ignored `json:"installedNexthopGroupId"`
	Uptime         show.Ignored `json:"uptime"`

	Others show.Others `json:",embed"`
}

var harmlessRouteKeys = show.Set("instance", "tag", "flags", "status", "backupNexthops", "receivedNexthopGroupId",
	"internalNextHopFibInstalledNum", "asPath", "communities", "largeCommunities", "selectionReason",
	"ospfPathType", "ospfAreaId", "ospfTag", "opaque")

func (r *jsonRoute) candidate(d destination) candidate {
	c := candidate{
		destination: d,
		protocol:    r.Protocol,
		distance:    r.Distance,
		metric:      r.Metric,
		isSelected:  r.IsSelected,
		isInstalled: r.isInstalled(),
		chip:        r.chip(),
		unknown:     r.Others.Unknown(harmlessRouteKeys),
	}
	if _, isKnown := ipProtocols[r.Protocol]; !isKnown {
		c.doubt(show.Unknown("protocol", r.Protocol))
	}
	for i := range r.Hops {
		c.hops = append(c.hops, r.Hops[i].nextHop(&c))
	}

	// SONiC merges the routes of several ASICs, and keeps the count of one. Releases differ on counting recursion.
	isRecursive := func(hop nextHop) bool { return hop.isRecursive }
	if r.HopCount != nil && *r.HopCount != len(r.Hops) && !slices.ContainsFunc(c.hops, isRecursive) {
		c.doubt(fmt.Sprintf("lists %d next hops, but counts %d", len(r.Hops), *r.HopCount))
	}
	return c
}

// isInstalled goes by the hops only for 7.0, which has no such key. Later, routes share their hops and the marks.
func (r *jsonRoute) isInstalled() bool {
	isOld := r.HopCount == nil && r.Table == 0 && r.VRFName == ""
	isInFIB := func(hop jsonHop) bool { return hop.IsInFIB }
	return r.IsInstalled || isOld && r.IsSelected && slices.ContainsFunc(r.Hops, isInFIB)
}

func (r *jsonRoute) chip() switchfile.Chip {
	// The text has "d" for this bit. It meant something else in releases that do not show the group.
	const outOfSync = 0x400
	isOutOfSync := r.Group != nil && r.Flags&outOfSync != 0
	hasOffloadFailed := r.IsOffloaded != nil && !*r.IsOffloaded
	switch {
	case r.IsQueued || r.HasFailed || r.IsRemoved || isOutOfSync || hasOffloadFailed:
		return switchfile.NotInChip
	case r.IsTrapped || r.IsOffloaded != nil:
		return switchfile.InChip
	}
	return switchfile.Unmarked
}
