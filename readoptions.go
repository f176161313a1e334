package boomgate

// ReadOptions supplies what files do not state, and says which traffic to
// cover. A certificate keeps them, so that Check reads the files the same way.
type ReadOptions struct{}
