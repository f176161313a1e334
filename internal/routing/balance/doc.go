// Package balance computes destination-based tables for any fabric: one
// output port and lane for each router and address.
//
// Every method here ranks the channels, and lets a packet turn only onto a
// channel of higher rank, which leaves no cycle of dependencies. The results are
// the same on every machine, and none is verified here.
//
// Read network.go, tree.go and forest.go for the data, and then one of the jobs:
//
//   - UpDown and Balanced (balance.go) make new tables. UpDown takes the ranks from a root. Balanced
//     searches for ranks and routes together, so that the busiest channel carries little.
//   - Repair (repair.go) changes few entries of existing tables, so that they deliver without a cycle.
//   - Stages (stages.go) finds a safe way from one set of tables to another.
//   - MulticastTree (multicasttree.go) finds a tree that closes no cycle with some tables.
//   - Assess (assess.go) measures tables, and finds a load that no tables can beat.
//
// These words have one meaning throughout:
//
//	wire     a channel of the fabric
//	channel  one lane of a wire; it has a rank of its own, and shares the wire's load
//	turn     a channel, and another that a packet takes straight after it
//	forward  said of a turn onto a higher rank; any other is backward
//	target   an address
//	tree     the entries of all routers for one target
//	forest   a tree for every target
//	load     the number of paths on a wire
package balance
