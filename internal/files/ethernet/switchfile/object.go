package switchfile

// Object is a next-hop object: one hop, a black hole, or a group of other objects.
type Object struct {
	Hop         Hop
	IsBlackhole bool
	Members     []uint32
	// Unknown is as in [Traits].
	Unknown string
}
