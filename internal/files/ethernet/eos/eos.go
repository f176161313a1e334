// Package eos reads the JSON of Arista's EOS: its routes, LLDP neighbours, interfaces and VRFs.
package eos

import (
	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// Formats are the kinds of file that this package reads.
func Formats() []switchfile.Format {
	return []switchfile.Format{
		{Kind: "EOS's routes", Matches: isRoutes, Read: readRoutes},
		{Kind: "EOS's LLDP neighbours", Matches: isNeighbours, Read: readNeighbours},
		{Kind: "EOS's interfaces", Matches: isInterfaces, Read: readInterfaces},
		{Kind: "EOS's VRFs", Matches: isVRFs, Read: readVRFs},
	}
}

const (
	start = show.Preamble + `\{\s*`
	// routeTableKey is any key of a VRF's table of routes. The order of keys differs between releases.
	routeTableKey = `"(?:routes|routingDisabled|allRoutesProgrammed\w+|defaultRouteState)"\s*:`
	firstVRF      = `"vrfs"\s*:\s*\{\s*"[^"]*"\s*:\s*\{\s*`
)

var (
	routesStart = textio.LazyRegexp(start + `(?:` + firstVRF + `)?` + routeTableKey)
	routesSign  = textio.LazyRegexp(`"(?:hardwareProgrammed|kernelProgrammed|routeAction)"\s*:|"routes"\s*:\s*\{\s*\}`)
	routesMaker = textio.LazyRegexp(`Programmed\w*"\s*:|"routeAction"\s*:`)

	neighboursStart = textio.LazyRegexp(start + `(?:"tables\w+"\s*:[^,{}]*,\s*)*"lldpNeighbors"\s*:\s*[\[{]`)

	interfacesStart = textio.LazyRegexp(start + `"interfaces"\s*:\s*\{\s*"[^"]*"\s*:\s*\{`)
	// Other commands list "interfaces" too, and some of them with the state of each.
	interfacesSign = textio.LazyRegexp(`"forwardingModel"\s*:`)
	hardwareSign   = textio.LazyRegexp(`"hardware"\s*:\s*"`)

	vrfsStart = textio.LazyRegexp(start + firstVRF + `"(?:routeDistinguisher|vrfState|interfaces\w*|protocols)"\s*:`)
	vrfsSign  = textio.LazyRegexp(`"vrfState"\s*:|"routingState"\s*:|"interfaces(?:V[46])?"\s*:\s*\[\s*"`)
)

// telltale is also in the text of "show ip route", which is not read.
var telltale = textio.LazyRegexp(`"(?:routeAction|hardwareProgrammed|lldpNeighbors|forwardingModel|vrfState)"\s*:|` +
	`(?m)^ ?(?:Codes: [CL] - |Gateway of last resort)`)

// Resembles reports whether a file of no format has such output somewhere, as after a banner or in an answer of eAPI.
func Resembles(head []byte) bool { return telltale().Match(head) }

func isRoutes(head []byte) bool {
	return routesStart().Match(head) && routesSign().Match(head) && routesMaker().Match(head)
}

func isNeighbours(head []byte) bool { return neighboursStart().Match(head) }

func isInterfaces(head []byte) bool {
	return interfacesStart().Match(head) && interfacesSign().Match(head) && hardwareSign().Match(head)
}

func isVRFs(head []byte) bool { return vrfsStart().Match(head) && vrfsSign().Match(head) }
