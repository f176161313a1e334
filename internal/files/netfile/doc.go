// Package netfile reads the files that can describe any network: its topology, its routing and its traffic.
// Each format has a function IsX, which tells it by the start of a file, and a function ReadX.
//
//	Topology   topology_dot*.go        Graphviz's DOT
//	           topology_graphml*.go    GraphML, also as yEd draws it
//	           topology_edgelist*.go   one link on each line, with or without a header
//	           topology_anynet.go      BookSim's anynet
//	           topology_ibsim.go       net files of the simulator ibsim
//	           topology_ns3.go         the ns-3 RDMA simulators and SimAI
//	Routing    routing_nexthop*.go     next hops
//	           routing_paths.go        listed paths
//	           routing_booksim.go      the routes that an anynet file implies
//	           routing_ns3.go          the ports that hosts use in the ns-3 simulators
//	Traffic    traffic_file.go         rows of flows or of messages, of which package traffic makes a design
//	           traffic_classes.go      their classes and replies
//	           traffic_messages.go     the columns of messages
//	           traffic_unread.go       finds tables of traffic that are in none of our forms
//
// The formats share two things. A topology's reader fills a sketch (sketch*.go), which tells hosts from
// routers, pairs links into cables, numbers ports and builds the Topology. The readers of routings and traffic
// look up routers, hosts and ports in names (names.go).
//
// To add a format, write its IsX and ReadX in a file named like those above, and list the two in
// ../networkkinds.go. topology_ibsim.go is a short model of a topology's reader, and routing_paths.go of
// a routing's.
//
// Readers fail closed. What could be read in two ways is refused with its line, or is a gap (textio.Lack),
// which withholds a proof. What is set aside without harm gets a note (textio.Notef).
package netfile
