// Package opensm is a model of what the subnet manager OpenSM does with the files that it loads.
// Tests hold it to the real program, in its release 3.3.23.
//
// Its "file" engine takes the unicast tables as they are, and gives every path SL 0. It builds the multicast
// trees anew at each sweep, from a LID matrix: the hops from each switch to each other by each port.
// Start at [Matrix], whose Trees are those that it builds. [Site] is what a subnet's dumps say of the manager.
package opensm
