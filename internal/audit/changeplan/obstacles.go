package changeplan

import "github.com/boomgate/boomgate/fabric"

// Obstacle says why OpenSM cannot go over to the file engine without harm. It is "" if nothing is known against that.
func (s *Subnet) Obstacle() string {
	if obstacles := s.Site().Settings.Obstacles(s.Network()); obstacles != nil {
		return obstacles[0]
	}
	for r, router := range s.Network().Routers() {
		if s.dropsLevelZero(fabric.RouterID(r)) {
			return "the SL-to-VL map of " + router.Name + " drops SL 0, which OpenSM's file engine gives every path"
		}
	}
	return ""
}

func (s *Subnet) dropsLevelZero(r fabric.RouterID) bool {
	lanes := s.Tables().LaneMap
	if lanes == nil {
		return false
	}
	cabled := cabledPorts(s.Network(), r)
	for _, in := range cabled {
		for _, out := range cabled {
			if _, passes := lanes.Lane(r, in, out, 0); !passes && in != out {
				return true
			}
		}
	}
	return false
}

func cabledPorts(f *fabric.Fabric, r fabric.RouterID) []fabric.Port {
	var cabled []fabric.Port
	for port := f.Routers()[r].Ports; port > 0; port-- {
		c, terminal := f.AtPort(r, port)
		if c != fabric.NoChannel || terminal != fabric.NoTerminal {
			cabled = append(cabled, port)
		}
	}
	return cabled
}
