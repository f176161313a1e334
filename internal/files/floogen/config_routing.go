package floogen

import "go.yaml.in/yaml/v4"

// routingConfig is the section routing.
type routingConfig struct {
	place
	algorithm algorithm
	// hasAddressMap is false if a request's address holds the coordinates of its subordinate.
	hasAddressMap bool
	portBits      int // of a coordinate
	decoupling    decoupling
	// multicasts lists the buses on which a write may go to several subordinates.
	multicasts []bus
	// collectives are the keys under collective that are switched on.
	collectives     []string
	collectivePlace place
}

// algorithm is a route_algo, in its usual spelling.
type algorithm string

const (
	xy         algorithm = "XY"
	yx         algorithm = "YX"
	xyMirrored algorithm = "XY_MIRRORED"
	yxMirrored algorithm = "YX_MIRRORED"
	byTable    algorithm = "ID"
	bySource   algorithm = "SRC"
)

var algorithms = map[string]algorithm{
	"xy": xy, "xyrouting": xy,
	"yx": yx, "yxrouting": yx,
	"xy_mirrored": xyMirrored, "xyroutingmirrored": xyMirrored,
	"yx_mirrored": yxMirrored, "yxroutingmirrored": yxMirrored,
	"id": byTable, "idtable": byTable,
	"src": bySource, "sourcerouting": bySource,
}

func (a algorithm) hasCoordinates() bool { return a != byTable && a != bySource }

// isMirrored reports whether responses take the dimensions in the other order than requests.
func (a algorithm) isMirrored() bool { return a == xyMirrored || a == yxMirrored }

// decoupling is how the wide link keeps read data apart from writes.
type decoupling int

const (
	notDecoupled decoupling = iota
	byLanes
	byPlanes
)

var decouplings = map[string]decoupling{
	"none": notDecoupled, "false": notDecoupled,
	"vc":   byLanes,
	"phys": byPlanes, "true": byPlanes,
}

// usesCredits tells that of each vc_impl.
var usesCredits = map[string]bool{
	"naive": false, "vcnaive": false,
	"preempt": false, "vcpreemptvalid": false,
	"credit": true, "vccredit": true,
}

func readRouting(v value, isSplit bool) routingConfig {
	const maxFieldBits = 30
	m := v.mapping("route_algo", "use_id_table", "rob_idx_bits", "port_id_bits", "num_vc_id_bits", "decouple_rw",
		"vc_impl", "collective")
	algo := m.get("route_algo")
	table := m.get("use_id_table")
	r := routingConfig{
		place:         algo.place(),
		algorithm:     choice(algo, algorithms, "XY, YX, XY_MIRRORED, YX_MIRRORED, ID or SRC"),
		hasAddressMap: table.flag(true),
		decoupling:    readDecoupling(m, isSplit),
	}
	if r.algorithm.hasCoordinates() {
		r.portBits = m.get("port_id_bits").numberOr(1, 1, maxFieldBits)
	}
	r.readCollectives(m.get("collective"))

	if bits := m.get("num_vc_id_bits"); bits.numberOr(0, 0, maxFieldBits) > 0 {
		bits.failf("num_vc_id_bits is for routers that choose among virtual channels, which are not modelled")
	}
	if !r.hasAddressMap && r.algorithm != xy {
		table.failf("use_id_table is false, which FlooNoC builds only for XY")
	}
	if r.algorithm.isMirrored() && r.decoupling != byPlanes {
		algo.failf("%s needs a narrow-wide network with decouple_rw: Phys", r.algorithm)
	}
	return r
}

func readDecoupling(routing mapping, isSplit bool) decoupling {
	mode := notDecoupled
	if v := routing.get("decouple_rw"); v.isSet() {
		mode = choice(v, decouplings, "None, Vc or Phys")
	}
	impl := routing.get("vc_impl")
	hasCredits := impl.isSet() && choice(impl, usesCredits, "Naive, Preempt or Credit")
	if !isSplit {
		return notDecoupled // there is no wide link
	}

	// The arbiter has three credits for a buffer of two flits, so a full lane may keep the link from the other.
	if mode == byLanes && hasCredits {
		impl.failf("vc_impl: Credit is not modelled, as one of its virtual channels may block the other")
	}
	return mode
}

func (r *routingConfig) readCollectives(v value) {
	if !v.isSet() {
		return
	}
	keys := []string{"en_narrow_multicast", "en_wide_multicast", "en_barrier", "en_narrow_reduction", "en_wide_reduction"}
	multicastOn := map[string]bus{"en_narrow_multicast": narrow, "en_wide_multicast": wide}

	m := v.mapping(keys...)
	r.collectivePlace = m.place()
	for _, key := range keys {
		if !isSwitchedOn(m.get(key)) {
			continue
		}
		r.collectives = append(r.collectives, key)
		if b, isMulticast := multicastOn[key]; isMulticast {
			r.multicasts = append(r.multicasts, b)
		}
	}
	if r.collectives != nil && !r.algorithm.hasCoordinates() {
		m.failf("%s needs XY or YX routing, not %s", r.collectives[0], r.algorithm)
	}
}

// isSwitchedOn takes a flag, or for a reduction its operations or its settings.
func isSwitchedOn(v value) bool {
	if v.is(yaml.MappingNode) {
		v.mapping("ops", "rd_pipeline_depth", "cut_offload_intf")
		return true
	}
	return v.is(yaml.SequenceNode) || v.flag(false)
}
