package testenv

import "testing"

// Next hops on the Triangle.
const (
	HopsHeader = "router,destination,in_port,next\n"
	Direct     = HopsHeader + "a,b,,b\na,c,,c\nb,a,,a\nb,c,,c\nc,a,,a\nc,b,,b\n"
	// Each of these is safe alone. With the detours of both, the packets wait for each other.
	OneDetour  = HopsHeader + "a,b,,b\na,c,,b\nb,a,,a\nb,c,,c\nc,a,,a\nc,b,,b\n"
	TwoDetours = HopsHeader + "a,b,,b\na,c,,c\nb,a,,c\nb,c,,c\nc,a,,a\nc,b,,a\n"
	Clockwise  = HopsHeader + "a,*,,b\nb,*,,c\nc,*,,a\n"
	Lossy      = HopsHeader + "a,b,,b\nb,a,,a\nb,c,,c\nc,a,,a\nc,b,,b\n"
	// No router has a port 5. A row for it suggests that the file is for another network, and is a gap.
	StrayRow = "a,b,5,b\n"
)

// Triangle is the path of an edge list that joins the routers a, b and c.
func Triangle(t testing.TB) string { return File(t, "triangle.edges", "a b\nb c\nc a\n") }
