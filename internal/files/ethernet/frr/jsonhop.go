package frr

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

type jsonHop struct {
	Gateway   string `json:"ip"`
	Dev       string `json:"interfaceName"`
	VRF       string `json:"vrf"`
	Source    string `json:"source"`
	SetSource string `json:"rmapSource"`

	IsInFIB     bool `json:"fib"`
	IsActive    bool `json:"active"`
	IsRecursive bool `json:"recursive"`
	IsDuplicate bool `json:"duplicate"`
	IsOnLink    bool `json:"onLink"`
	IsLinkDown  bool `json:"linkDown"`

	IsUnreachable   bool `json:"unreachable"`
	IsRejected      bool `json:"reject"`
	IsProhibited    bool `json:"adminProhibited"`
	IsProhibitedOld bool `json:"admin-prohibited"`
	IsBlackhole     bool `json:"blackhole"`

	Labels       []uint32       `json:"labels"`
	Segments     jsontext.Value `json:"seg6"`
	LocalSegment jsontext.Value `json:"seg6local"`

	// Nearly every hop has these.
	Flags  show.Ignored `json:"flags"`
	Family show.Ignored `json:"afi"`
	Index  show.Ignored `json:"interfaceIndex"`
	Weight show.Ignored `json:"weight"`

	Others show.Others `json:",embed"`
}

var harmlessHopKeys = show.Set("directlyConnected", "resolver", "backupIndex", "srteColor",
	"seg6localContext", "srv6EncapBehavior", "srv6EncapSource")

// implicitNull is the label that stands for none.
const implicitNull = 3

// nextHop tells c of what it does not know.
func (h *jsonHop) nextHop(c *candidate) nextHop {
	c.doubt(h.Others.Unknown(harmlessHopKeys))
	isPushed := func(label uint32) bool { return label != implicitNull }
	hop := nextHop{
		Hop: switchfile.Hop{
			Dev:            textio.Printable(h.Dev),
			IsOnLink:       h.IsOnLink,
			IsLinkDown:     h.IsLinkDown,
			IsEncapsulated: slices.ContainsFunc(h.Labels, isPushed) || h.Segments != nil || h.LocalSegment != nil,
		},
		drop:         h.drop(),
		isInFIB:      h.IsInFIB,
		isInactive:   !h.IsActive,
		isRecursive:  h.IsRecursive,
		isDuplicate:  h.IsDuplicate,
		isInOtherVRF: h.VRF != "",
	}
	if h.Gateway != "" {
		hop.Gateway = c.address(h.Gateway)
	}
	if source := cmp.Or(h.SetSource, h.Source); source != "" {
		hop.source = c.address(source)
	}
	return hop
}

func (h *jsonHop) drop() switchfile.Type {
	switch {
	case h.IsRejected:
		return switchfile.Unreachable
	case h.IsProhibited || h.IsProhibitedOld:
		return switchfile.Prohibit
	case h.IsBlackhole || h.IsUnreachable:
		return switchfile.Blackhole
	}
	return ""
}
