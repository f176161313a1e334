package frr

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

var protocolOfCode = map[string]string{
	"K": kernel, "C": connected, "L": local, "S": "static", "B": "bgp", "O": "ospf", "I": "isis", "R": "rip",
	"E": "eigrp", "N": "nhrp", "T": "table", "t": "table-direct", "v": "vnc", "V": "vnc-direct", "A": "babel",
	"D": "sharp", "F": "pbr", "f": "openfabric",
}

// routeLine is the first line of a candidate, as in "B>* 10.0.0.0/24 [20/0] via …".
type routeLine struct {
	code       string
	isSelected bool
	status     byte
	// rest starts with the prefix.
	rest string
}

// routeStart has the code, the selection, FRR's status with its space or SONiC's without, and the prefix.
var routeStart = textio.LazyRegexp(`^([A-Za-z])(?:\[\d+\])?([> ])(?:([!-~ ]) |([*qr ]?))(` + prefixPattern + `)`)

func cutRouteLine(line string) (start routeLine, isRoute bool) {
	// The start of a line is enough, and much faster to match.
	const longestStart = 64
	parts := routeStart().FindStringSubmatch(line[:min(len(line), longestStart)])
	if parts == nil {
		return start, false
	}
	status := parts[3] + parts[4] + " "
	rest := line[len(parts[0])-len(parts[5]):]
	return routeLine{code: parts[1], isSelected: parts[2] == ">", status: status[0], rest: rest}, true
}

// parse leaves the text of the first hop.
func (l routeLine) parse() (c candidate, hop string, err error) {
	c.isSelected = l.isSelected
	c.protocol = protocolOfCode[l.code]
	if c.protocol == "" {
		c.doubt(show.Unknown("code", l.code))
	}

	prefix, rest, _ := strings.Cut(l.rest, " ")
	c.prefix, err = parsePrefix(prefix)
	if after, hasFrom := strings.CutPrefix(rest, "from "); hasFrom && err == nil {
		prefix, rest, _ = strings.Cut(after, " ")
		c.from, err = parsePrefix(prefix)
	}
	if strings.HasPrefix(rest, "[") && err == nil {
		var rank string
		rank, rest, _ = strings.Cut(rest, " ")
		c.distance, c.metric, err = parseRank(rank)
	}
	if c.protocol == "rip" && c.prefix.Addr().Is6() {
		c.protocol = "ripng"
	}
	return c, withoutGroup(rest), err
}

func parseRank(text string) (distance, metric uint32, err error) {
	left, right, _ := strings.Cut(strings.Trim(text, "[]"), "/")
	first, leftErr := strconv.ParseUint(left, 10, 8)
	second, rightErr := strconv.ParseUint(right, 10, 32)
	if errors.Join(leftErr, rightErr) != nil {
		return 0, 0, fmt.Errorf("%.60q is no distance and metric, such as [20/0]", text)
	}
	return uint32(first), uint32(second), nil
}

// withoutGroup drops the number that the option "nexthop-group" adds, as in "(12) via …".
func withoutGroup(text string) string {
	group, rest, _ := strings.Cut(text, ") ")
	if number, isGroup := strings.CutPrefix(group, "("); isGroup && textio.IsCount(number) {
		return rest
	}
	return text
}

// backup is the status of a hop that is used only after another has failed.
const backup = 'b'

// takeStatus reads the mark before a hop. All but the star tell of the whole route, and so hide the star.
func (c *candidate) takeStatus(status byte) (isInFIB bool) {
	switch status {
	case ' ':
		return false
	case 'q', 'r':
		c.chip = switchfile.NotInChip
		return false
	case 'o', 'd':
		c.chip = switchfile.NotInChip
	case 't':
		c.chip = switchfile.InChip
	case '*':
	default:
		c.doubt(show.Unknown("flag", string(rune(status))))
		return false
	}
	c.isInstalled = true
	return true
}
