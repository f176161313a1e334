package boomgate

// ReadOptions supplies what files do not state, and says which traffic to
// cover. A certificate keeps them, so that Check reads the files the same way.
// All of them concern InfiniBand.
type ReadOptions struct {
	// SwitchLIDs adds the switches as senders and receivers.
	SwitchLIDs bool `json:"switch_lids,omitempty"`
	// Multicast adds the dependencies of the multicast tables.
	Multicast bool `json:"multicast,omitempty"`
	// LMC is that of every host port, for a topology that does not state it.
	LMC *int `json:"lmc,omitempty"`
	// SL is the service level of every path that no file gives one.
	SL *int `json:"sl,omitempty"`
	// MulticastSL is the service level of every multicast group.
	MulticastSL *int `json:"multicast_sl,omitempty"`
	// SLToVL is the lane for each service level at every port, in place of a
	// file of maps. A list shorter than 16 repeats.
	SLToVL []int `json:"sl_to_vl,omitempty"`
	// IgnoreAbsent accepts that ports which the tables name, and the topology
	// lacks, have left the subnet.
	IgnoreAbsent bool `json:"ignore_absent,omitempty"`
}
