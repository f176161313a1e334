package netfile

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

const (
	hopRouter = iota
	hopDest
	hopFrom
	hopInPort
	hopInLane
	hopNext
	hopOutPort
	hopOutLane
	hopBareLane
	hopChoice
)

var nextHopColumns = []textio.Column{
	hopRouter: {Names: []string{"router", "switch"}},
	hopDest:   {Names: []string{"destination", "dest", "dst"}},
	hopFrom:   {Names: []string{"from", "previous"}, Optional: true},
	hopInPort: {Names: []string{"in_port", "input_port"}, Optional: true},
	hopInLane: {Names: []string{"in_lane", "input_lane", "in_vc", "in_vl"}, Optional: true},
	hopNext:   {Names: []string{"next", "next_hop", "next_hops", "next_router"}, Optional: true, List: true},
	hopOutPort: {
		Names:    []string{"out_port", "out_ports", "output_port", "output_ports", "port"},
		Optional: true,
		List:     true,
	},
	hopOutLane:  {Names: []string{"out_lane", "output_lane", "out_vc", "out_vl"}, Optional: true},
	hopBareLane: {Names: []string{"lane", "vc", "vl"}, Optional: true},
	hopChoice:   {Names: []string{"choice"}, Optional: true, OneWord: true},
}

// OwnNextHopColumns is the header that boomgate writes.
var OwnNextHopColumns = []string{"router", "destination", "in_port", "in_lane", "out_port"}

// IsNextHops reports whether head, the start of a file, has the header of a table of next hops.
func IsNextHops(head []byte) bool {
	return textio.HasHeader(head, nextHopColumns...) || isOneRouters(head)
}

// isOneRouters reports the header of a table whose router is in the name of its file.
func isOneRouters(head []byte) bool {
	dest := nextHopColumns[hopDest]
	outputs := textio.Column{Names: slices.Concat(nextHopColumns[hopNext].Names, nextHopColumns[hopOutPort].Names)}
	return textio.HasHeader(head, dest, outputs) && !textio.HasHeader(head, dest, flowColumns[flowSrc])
}

type nextHopReader struct {
	*textio.Rows
	*names
	table *nextHops
	// file is the one at hand, and fileOf has that of each router.
	file   string
	fileOf map[fabric.RouterID]string

	// entered has the lanes that packets can get onto, and awaited the first row for the packets on each.
	entered [fabric.MaxLanes]bool
	awaited [fabric.MaxLanes]position
	// unmet names the first row that no packet can meet, and says why.
	unmet string

	choiceLine    int // of the first row that has several outputs
	channelInputs map[routerInput]bool
}

// position is a line of a file.
type position struct {
	file string
	line int
}

type routerInput struct {
	router fabric.RouterID
	port   int32
}

// File is one of the files that hold a routing. Head is its start, decoded, and Read opens it for a reader.
type File struct {
	Head []byte
	Read func(read func(name string, r io.Reader) error) error
}

// ReadNextHops reads tables of next hops for a topology. All rows of a router stand in one file.
func ReadNextHops(files []File, t *Topology) (*route.Design, error) {
	table := &nextHops{fabric: t.Fabric, rows: map[match]nextHopRow{}, lanes: 1}
	reader := &nextHopReader{names: namesOf(t), table: table, fileOf: map[fabric.RouterID]string{}}
	reader.entered[0] = true // hosts send on it
	for _, file := range files {
		if err := reader.readFile(file); err != nil {
			return nil, err
		}
	}

	for lane, row := range reader.awaited {
		if row.line > 0 && !reader.entered[lane] {
			reader.noteUnmet(row, "packets start on lane 0, and no output leads onto lane %d", lane)
		}
	}
	if reader.unmet != "" {
		// Such a row shows that the table was made for another network than this one.
		table.scope.Caveats = []route.Caveat{{
			Proof:    true,
			OfRoutes: true,
			Assumed:  "rows for inputs that the network lacks are never used",
			Missing:  reader.unmet,
			Supply:   "Mend the topology or those rows, or drop the rows if such packets really cannot come.",
		}}
	}
	return table.simplified(), nil
}

func (r *nextHopReader) readFile(file File) error {
	columns := slices.Clone(nextHopColumns)
	columns[hopRouter].Optional = !textio.HasHeader(file.Head, nextHopColumns...)
	return file.Read(func(name string, text io.Reader) error {
		r.file = name
		r.Rows = textio.NewRows(name, text, columns...)
		r.Known = r.isItem
		return eachRow(r.Rows, r.addRow)
	})
}

// routerName is that of the row, or else what the file is called, perhaps with a word before or after it.
func (r *nextHopReader) routerName() string {
	if r.Has(hopRouter) {
		return r.Field(hopRouter)
	}
	name := strings.TrimSuffix(filepath.Base(r.file), ".gz")
	name, _ = textio.Name(strings.TrimSuffix(name, filepath.Ext(name)))
	if r.matches(name) != nil {
		return name
	}
	return tableWord().ReplaceAllString(name, "")
}

// tableWord is a word before or after a router's name, in the name of its file.
var tableWord = textio.LazyRegexp(`(?i)^(?:router|switch|routes?|table|routing|fib|next_?hops)[-_. ]` +
	`|[-_. ](?:routes?|table|routing|fib|next_?hops)$`)

// isItem reports whether a word could stand in a list of outputs.
func (r *nextHopReader) isItem(word string) bool {
	s, _ := r.step(word)
	if r.isName(word) || strings.EqualFold(s.name, "local") {
		return true
	}
	at, _ := r.find(r.routerName())
	_, isPortName := r.ports[at.router][s.name]
	return r.Has(hopOutPort) && (isPortName || textio.IsCount(s.name))
}

// port takes our own numbers for named ports, under our own header.
func (r *nextHopReader) port(at fabric.RouterID, text string) (fabric.Port, error) {
	port, err := r.names.port(at, text)
	if err != nil && textio.IsCount(text) && r.hasOwnHeader() {
		r.Notef("numbers the topology's named ports as boomgate does when it writes such a file")
		return portNumber(text)
	}
	return port, err
}

func (r *nextHopReader) hasOwnHeader() bool {
	header := r.Header()
	return len(header) >= len(OwnNextHopColumns) && slices.Equal(header[:len(OwnNextHopColumns)], OwnNextHopColumns)
}

func (r *nextHopReader) position() position { return position{file: r.file, line: r.Number()} }

func (r *nextHopReader) noteUnmet(row position, format string, args ...any) {
	if r.unmet == "" {
		why := fmt.Sprintf(format, args...)
		r.unmet = fmt.Sprintf("%s:%d is for packets that cannot come: %s", row.file, row.line, why)
	}
}

func (r *nextHopReader) checkHeader() error {
	switch {
	case r.Has(hopBareLane):
		return errors.New("a column called lane could mean either side; call it in_lane or out_lane")
	case r.Has(hopNext) == r.Has(hopOutPort):
		return errors.New("the header needs one of the columns next (names of neighbours) and out_port (port numbers)")
	case r.Has(hopFrom) && r.Has(hopInPort):
		return errors.New("the header may have one of the columns from (a neighbour's name) and in_port, not both")
	}
	return nil
}

func (r *nextHopReader) addRow() error {
	if err := r.checkHeader(); err != nil {
		return err
	}
	key, err := r.match()
	if err != nil {
		return err
	}
	dests, err := r.destinations()
	if err != nil {
		return err
	}
	outputs, err := r.outputs(key.router)
	if err != nil {
		return err
	}

	for _, dest := range dests {
		key.dest = dest
		earlier, twice := r.table.rows[key]
		if twice && !slices.Equal(earlier.outputs, outputs) {
			return fmt.Errorf("line %d gives these packets other outputs; "+
				"if they have a choice, list all outputs in one row", earlier.line)
		}
		r.table.rows[key] = nextHopRow{outputs: outputs, line: r.Number()}
	}
	if err := r.noteChoice(len(outputs)); err != nil {
		return err
	}

	if key.in != anyInput || key.lane != anyLane {
		r.table.byInput = true
	}
	return nil
}

// noteChoice reads how a router picks among several outputs, which is the same for all.
func (r *nextHopReader) noteChoice(outputs int) error {
	word := strings.ToLower(r.Plain(hopChoice))
	hashing := route.NoHash
	switch word {
	case "hash":
		hashing = route.Hashed
	case "adaptive", "":
	default:
		return fmt.Errorf("the choice is hash or adaptive, not %.40q", word)
	}
	if outputs < 2 {
		return nil
	}

	switch {
	case word == "" && r.Has(hopChoice):
		return errors.New("the row has several outputs, so its choice must say hash or adaptive")
	case r.choiceLine == 0:
		r.choiceLine = r.Number()
		r.table.hashing = hashing
	case r.table.hashing != hashing:
		return fmt.Errorf("line %d has the other choice; all routers pick by a hash, or none", r.choiceLine)
	}
	return nil
}
