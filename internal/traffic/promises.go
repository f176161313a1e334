package traffic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// promises states what the rows say of the hosts, and a proof therefore takes for granted.
func (c *chains) promises() []route.Caveat {
	var sinks, queues, lengths []string
	note := func(list *[]string, item string) {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, row := range c.Rows {
		if row.Sink {
			note(&sinks, row.Message)
		}
		if row.Queue != "" {
			note(&queues, row.Message+" by "+row.Queue)
		}
		if row.Flits > 0 {
			note(&lengths, row.Message+" "+words.Count(row.Flits, "flit"))
		}
	}

	var caveats []route.Caveat
	promise := func(format string, items []string) {
		if items != nil {
			caveats = append(caveats, route.Caveat{Assumed: fmt.Sprintf(format, strings.Join(items, ", "))})
		}
	}
	promise("receivers have room reserved for every listed sink (%s), and what that causes waits outside the network", sinks)
	promise("a named send queue has its own way into the router, with its own buffer there (%s)", queues)
	promise("packets are no longer than listed (%s)", lengths)
	return caveats
}
