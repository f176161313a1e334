// Package verify decides whether a routing delivers every packet and cannot deadlock.
//
// [Routing] takes any routing and gives a [Result]. Each verdict but [Undecided] comes with a certificate, which
// package check confirms without any of the code here. docs/proofs.md states the arguments.
//
// # How the files fit together
//
// Start at verify.go, which has the steps of a verification and chooses the fast path.
// Then read methods.go, which has the order in which the proof methods are tried.
//
// The plain path asks a routing nothing but its four methods:
//
//   - explorer.go follows the packets of one header at a time, and gives all that they can do as a stateGraph
//     (stategraph.go). messages.go adds the packets that those cause, and sendqueues.go what those may wait behind.
//   - scan.go is the one pass over all headers. It builds the channel dependency graph, and has delivery.go see that
//     every packet arrives.
//   - waits.go refines that graph for adaptive routing: it keeps, for each buffer, the sets of buffers of which
//     a packet there needs any one.
//
// Each method has its files: cycle, drain, knot, escape, worms, bubble, and for multicast messages branches and stall.
//
// A fast path gives the answer of the plain path for a routing of a known form, and tests hold it to that:
// table for a full mesh, forwarding for one port a destination, and multipath for ECMP.
//
// Some traits of a design qualify the verdict afterwards: ofc.go, multicast.go and scope.go.
// Two files answer further questions: classes.go which messages may share a class, and mix.go whether one routing
// may replace another under traffic. result.go, step.go, fault.go and dot.go hold what a caller reads.
package verify
