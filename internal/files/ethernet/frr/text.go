package frr

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// headingPattern has the kind of routes, the VRF, and the table with or without one.
const headingPattern = `(?:IPv[46] (\S+) )?(?:VRF (\S+)(?: table (\d+))?|table (\d+)):`

var (
	heading    = textio.LazyRegexp(`^` + headingPattern + `$`)
	legendLine = textio.LazyRegexp(`^(?:Codes: )?(?:\S - [\w -]+,? ?)+$`)
)

// textReader reads FRR's own text, and SONiC's rendering of the JSON, which differs in spaces and commas.
type textReader struct {
	*tables
	file  string
	lines *textio.Lines

	table table
	// last is the destination of the last route under this heading.
	last destination
	// awaitsRoute says that a legend or a heading was read, which zebra prints only before a route.
	awaitsRoute bool

	// open are the candidates for the destination that began on firstLine.
	open      []candidate
	firstLine int
}

func readText(sw *switchfile.Switch, file *textio.Source) error {
	return file.Read(func(name string, raw io.Reader) error {
		r := textReader{tables: newTables(sw, file), file: name, lines: textio.NewLines(name, raw)}
		for r.lines.Next() {
			if err := r.readLine(r.lines.Text()); err != nil {
				return r.blame(err)
			}
		}
		if err := r.lines.Err(); err != nil {
			return err
		}
		if r.awaitsRoute {
			return r.lines.Errorf("the file is cut off: no route follows the heading")
		}
		return r.closeDestination()
	})
}

// blame names the current line, unless the error has one.
func (r *textReader) blame(err error) error {
	if _, isPlaced := errors.AsType[*textio.Error](err); isPlaced {
		return err
	}
	return r.lines.Errorf("%w", err)
}

func (r *textReader) readLine(line string) error {
	if status, hop, isHop := cutHopLine(line); isHop {
		if len(r.open) == 0 {
			return errors.New("a next hop has no route above it")
		}
		return r.readHop(status, hop)
	}
	if start, isRoute := cutRouteLine(line); isRoute {
		return r.readRoute(start)
	}
	if err := r.closeDestination(); err != nil {
		return err
	}
	return r.readOtherLine(line)
}

// readOtherLine takes a line that ends a table.
func (r *textReader) readOtherLine(line string) error {
	r.table = table{}
	r.last = destination{}
	if parts := heading().FindStringSubmatch(line); parts != nil {
		return r.readHeading(parts[1], parts[2], cmp.Or(parts[3], parts[4], "0"))
	}

	name, isNamespace := strings.CutSuffix(line, ":")
	switch {
	case legendLine().MatchString(line):
		r.awaitsRoute = true
		return nil
	case line == ":":
		// SONiC names the namespace, even if it has none.
		return nil
	case isNamespace && asicName().MatchString(name):
		return severalASICs(name)
	case show.IsTerminalLine(r.lines.Bytes()):
		return show.CheckCommand(r.lines.Bytes())
	case r.lines.Unterminated():
		return errCutOff
	}
	return fmt.Errorf("%.60q is no line of FRR's table of routes", line)
}

var errCutOff = errors.New("the file is cut off within a line")

func (r *textReader) readHeading(kind, vrf, digits string) error {
	if kind != "" && kind != "unicast" {
		return fmt.Errorf("these routes are of the kind %.60q, and not those that forward unicast", kind)
	}
	number, err := strconv.ParseUint(digits, 10, 32)
	if err != nil {
		return fmt.Errorf("%.60q is no number of a table", digits)
	}
	r.awaitsRoute = true
	r.table, err = r.find(cmp.Or(vrf, "default"), uint32(number))
	return err
}

func (r *textReader) readRoute(line routeLine) error {
	if r.isCutOff() {
		return errCutOff
	}
	c, hop, err := line.parse()
	if err != nil {
		return err
	}
	c.table = r.table

	// Some releases give the default VRF no heading, so only the legend shows where another table ends.
	changesFamily := r.last.prefix.IsValid() && r.last.prefix.Addr().Is4() != c.prefix.Addr().Is4()
	if changesFamily && r.table.name != "" {
		return errors.New("IPv4 and IPv6 stand under one heading, so the table of this route is not known")
	}
	if c.destination != r.last {
		if err := r.closeDestination(); err != nil {
			return err
		}
		r.firstLine = r.lines.Number()
	}
	r.last = c.destination
	r.awaitsRoute = false
	r.open = append(r.open, c)
	return r.readHop(line.status, hop)
}

// readHop adds a hop to the last candidate.
func (r *textReader) readHop(status byte, text string) error {
	if r.isCutOff() {
		return errCutOff
	}
	const onOtherLineCard = "recursive via iBGP"
	if strings.Contains(text, onOtherLineCard) {
		return severalASICs(onOtherLineCard)
	}
	c := &r.open[len(r.open)-1]
	hop := parseHop(c, text)
	if status == backup {
		return nil
	}
	hop.isInFIB = c.takeStatus(status)
	c.hops = append(c.hops, hop)
	return nil
}

// isCutOff reports whether the last line lacks both its ending and the age with which a route's line ends.
func (r *textReader) isCutOff() bool {
	if !r.lines.Unterminated() {
		return false
	}
	line := r.lines.Text()
	return !isAge(line[strings.LastIndexByte(line, ' ')+1:])
}

func (r *textReader) closeDestination() error {
	err := r.add(r.open)
	r.open = r.open[:0]
	if err != nil {
		return textio.Errorf(r.file, r.firstLine, "%w", err)
	}
	return nil
}
