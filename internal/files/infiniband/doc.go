// Package infiniband reads the files that OpenSM, ibdiagnet and the
// infiniband-diags write about a subnet, and joins them into one fabric and one
// routing. It keeps account of what the files leave unsaid.
//
// [Recognize] tells a file's kind. Start reading at [Read], which goes in these steps:
//
//  1. The files of cables become one topology (topology.go, and a file for each layout),
//     which is indexed by GUID and LID (directory.go).
//  2. The other files are read against it: unicast tables (tables.go, fdbs.go, unicast.go), multicast tables
//     (multicast.go), path SLs (pathsl.go), SL-to-VL maps (sl2vl.go) and OpenSM's settings (settings.go).
//  3. The parts are joined into a routing (subnet.go, trees.go, lanes.go). What has to be assumed on the
//     way becomes a caveat (caveats.go, owners.go).
//
// All parsers take their lines apart with scan (scan.go).
package infiniband
