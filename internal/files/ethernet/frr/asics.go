package frr

import (
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// asicName is that of a namespace on a SONiC machine with several ASICs. Each ASIC has buffers and routes of its own.
var asicName = textio.LazyRegexp(`^asic\d+$`)

func severalASICs(sign string) error {
	return fmt.Errorf("%.60q shows a SONiC machine with several ASICs, which cannot be read as one switch", sign)
}

// checkSingleASIC knows such a machine by its inner interfaces.
// Unless told otherwise, SONiC names no ASIC: it merges their routes, and hides the hops between them.
func checkSingleASIC(c *candidate) error {
	for _, hop := range c.hops {
		isInnerPort := strings.HasPrefix(hop.Dev, "Ethernet-BP") || strings.HasPrefix(hop.Dev, "Ethernet-IB")
		if isInnerPort || hop.Dev == "Loopback4096" {
			return severalASICs(hop.Dev)
		}
	}
	return nil
}
