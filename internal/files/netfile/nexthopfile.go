package netfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// maxRows bounds files of next hops, paths and flows.
const maxRows = 1 << 23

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
	outputs := textio.Column{Names: slices.Concat(nextHopColumns[hopNext].Names, nextHopColumns[hopOutPort].Names)}
	return textio.HasHeader(head, nextHopColumns[hopDest], outputs) && !textio.HasHeader(head, nextHopColumns[hopDest], flowColumns[flowSrc])
}

type nextHopReader struct {
	*textio.Rows
	*names
	table *nextHops
	// file is the one at hand, and fileOf has that of each router.
	file      string
	fileOf    map[fabric.RouterID]string
	unmetFile string
	// entered has a bit for each lane that packets can get onto, and awaited the first line of a row for each lane.
	entered   uint16
	awaited   [fabric.MaxLanes]int
	awaitedIn [fabric.MaxLanes]string
	// unmet says why no packet meets the row on unmetLine, the first such.
	unmet      string
	unmetLine  int
	choiceLine int               // of the first row that has several outputs
	inputs     map[[2]int32]bool // the routers and ports at which channels end
}

// File is a file with its start, decoded.
type File struct {
	Head []byte
	Read func(read func(name string, r io.Reader) error) error
}

// ReadNextHops reads tables of next hops for a topology. All rows of a router stand in one file.
func ReadNextHops(files []File, t *Topology) (*route.Design, error) {
	table := &nextHops{fabric: t.Fabric, rows: map[match]nextHopRow{}, lanes: 1}
	reader := &nextHopReader{names: namesOf(t), table: table, entered: 1, fileOf: map[fabric.RouterID]string{}}
	for _, file := range files {
		columns := slices.Clone(nextHopColumns)
		columns[hopRouter].Optional = !textio.HasHeader(file.Head, nextHopColumns...)
		err := file.Read(func(name string, r io.Reader) error {
			reader.file, reader.Rows = name, textio.NewRows(name, r, columns...)
			reader.Known = reader.isItem
			return eachRow(reader.Rows, reader.addRow)
		})
		if err != nil {
			return nil, err
		}
	}
	for lane, line := range reader.awaited {
		if line > 0 && reader.entered>>lane&1 == 0 {
			reader.noteUnmet(reader.awaitedIn[lane], line, "packets start on lane 0, and no output leads onto lane %d", lane)
		}
	}
	if reader.unmet != "" {
		// Such a row shows that the table was made for another network than this one.
		table.scope.Caveats = []route.Caveat{{
			Proof:    true,
			OfRoutes: true,
			Assumed:  "rows for inputs that the network lacks are never used",
			Missing:  fmt.Sprintf("%s:%d is for packets that cannot come: %s", reader.unmetFile, reader.unmetLine, reader.unmet),
			Supply:   "Mend the topology or those rows, or drop the rows if such packets really cannot come.",
		}}
	}
	return table.simplified(), nil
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
	return tableWord.ReplaceAllString(name, "")
}

var tableWord = regexp.MustCompile(`(?i)^(?:router|switch|routes?|table|routing|fib|next_?hops)[-_. ]|[-_. ](?:routes?|table|routing|fib|next_?hops)$`)

func (r *nextHopReader) isItem(word string) bool {
	s, _ := r.step(word)
	at, _ := r.find(r.routerName())
	_, isPort := r.ports[at.router][s.name]
	return r.isName(word) || strings.EqualFold(s.name, "local") || r.Has(hopOutPort) && (isPort || textio.IsCount(s.name))
}

// port takes our own numbers for named ports, under our own header.
func (r *nextHopReader) port(at fabric.RouterID, text string) (fabric.Port, error) {
	port, err := r.names.port(at, text)
	if err != nil && textio.IsCount(text) && slices.Equal(r.Header()[:min(len(r.Header()), len(OwnNextHopColumns))], OwnNextHopColumns) {
		r.Notef("numbers the topology's named ports as boomgate does when it writes such a file")
		return new(names).port(at, text)
	}
	return port, err
}

func (r *nextHopReader) noteUnmet(file string, line int, format string, args ...any) {
	if r.unmet == "" {
		r.unmet = fmt.Sprintf(format, args...)
		r.unmetFile = file
		r.unmetLine = line
	}
}

// eachRow blames the current line for what add returns, and refuses a table without rows.
func eachRow(rows *textio.Rows, add func() error) error {
	count := 0
	for ; rows.Next(); count++ {
		if count == maxRows {
			return rows.Errorf("more than the limit of %d rows", maxRows)
		}
		if err := add(); err != nil {
			return rows.Errorf("%w", err)
		}
	}
	if rows.Err() == nil && count == 0 {
		return rows.Errorf("the file has a header and no rows")
	}
	return rows.Err()
}

func (r *nextHopReader) addRow() error {
	switch {
	case r.Has(hopBareLane):
		return errors.New("a column called lane could mean either side; call it in_lane or out_lane")
	case r.Has(hopNext) == r.Has(hopOutPort):
		return errors.New("the header needs one of the columns next (names of neighbours) and out_port (port numbers)")
	case r.Has(hopFrom) && r.Has(hopInPort):
		return errors.New("the header may have one of the columns from (a neighbour's name) and in_port, not both")
	}
	key, err := r.match()
	if err != nil {
		return err
	}
	outputs, err := r.outputs(key.router)
	if err != nil {
		return err
	}
	if earlier, twice := r.table.rows[key]; twice && !slices.Equal(earlier.outputs, outputs) {
		return fmt.Errorf("line %d gives these packets other outputs; if they have a choice, list all outputs in one row", earlier.line)
	}
	if err := r.noteChoice(len(outputs)); err != nil {
		return err
	}
	r.table.rows[key] = nextHopRow{outputs: outputs, line: r.Number()}
	r.table.byInput = r.table.byInput || key.in != anyInput || key.lane != anyLane
	return nil
}

// noteChoice reads how a router picks among several outputs, which is the same for all.
func (r *nextHopReader) noteChoice(outputs int) error {
	switch word := strings.ToLower(r.Plain(hopChoice)); {
	case word != "" && word != "hash" && word != "adaptive":
		return fmt.Errorf("the choice is hash or adaptive, not %.40q", word)
	case outputs < 2:
	case word == "" && r.Has(hopChoice):
		return errors.New("the row has several outputs, so its choice must say hash or adaptive")
	case r.choiceLine == 0:
		r.choiceLine = r.Number()
		r.table.hashed = word == "hash"
	case r.table.hashed != (word == "hash"):
		return fmt.Errorf("line %d has the other choice; all routers pick by a hash, or none", r.choiceLine)
	}
	return nil
}

func (r *nextHopReader) match() (key match, err error) {
	at, err := r.find(r.routerName())
	if err != nil && !r.Has(hopRouter) {
		return key, fmt.Errorf("the table has no column router, so the file must be named after its router: %w", err)
	}
	if err != nil {
		return key, err
	}
	if other := r.fileOf[at.router]; other != "" && other != r.file {
		return key, fmt.Errorf("%s has routes of %q too; give one routing at a time", other, r.routerName())
	}
	r.fileOf[at.router] = r.file
	if at.terminal != fabric.NoTerminal {
		return key, fmt.Errorf("%q is a host, not a router", r.routerName())
	}
	key = match{router: at.router, lane: anyLane}
	if key.dest, err = r.findOrAny(r.Field(hopDest)); err != nil {
		return key, err
	}
	if key.dest != everywhere && key.dest.terminal == fabric.NoTerminal && len(key.dest.hosts(r.fabric)) == 0 {
		// Left unused, such rows could hide the very traffic that deadlocks.
		return key, fmt.Errorf("nothing is sent to %q, as the topology names hosts and gives it none; give it terminals=1, or drop its rows", r.Field(hopDest))
	}
	if text := r.Field(hopInLane); text != "" && !isWildcard(text) {
		lane, err := textio.Int("in_lane", text, 0, fabric.MaxLanes-1)
		key.lane = int8(lane)
		if err != nil {
			return key, err
		}
		r.awaited[lane] = cmp.Or(r.awaited[lane], r.Number())
		r.awaitedIn[lane] = cmp.Or(r.awaitedIn[lane], r.file)
	}
	text := cmp.Or(r.Field(hopFrom), r.Field(hopInPort))
	key.in, err = r.input(at.router, text)
	if err != nil || key.in == anyInput {
		return key, err
	}
	switch byHost, byChannel := r.comesBy(at.router, key.in); {
	case !byHost && !byChannel:
		r.noteUnmet(r.file, r.Number(), "%q has no input %.40q", r.routerName(), text)
	case byHost && key.lane > 0:
		r.noteUnmet(r.file, r.Number(), "hosts send on lane 0, and not on lane %d", key.lane)
	}
	return key, nil
}

// comesBy tells what can send into an input of router at.
func (r *nextHopReader) comesBy(at fabric.RouterID, in int32) (host, channel bool) {
	if in == anyHost {
		return len(routerPlace(at).hosts(r.fabric)) > 0, false
	}
	if r.inputs == nil {
		r.inputs = map[[2]int32]bool{}
		for _, c := range r.fabric.Channels() {
			r.inputs[[2]int32{int32(c.To), int32(c.ToPort)}] = true
		}
	}
	_, terminal := r.fabric.AtPort(at, fabric.Port(min(in, int32(fabric.NoPort))))
	return terminal != fabric.NoTerminal, r.inputs[[2]int32{int32(at), in}]
}

func (r *nextHopReader) isLocal(at fabric.RouterID, name string) bool {
	if found := r.matches(name); found != nil && !r.Has(hopOutPort) {
		return found[0] == routerPlace(at)
	}
	return strings.EqualFold(name, "local")
}

func (r *nextHopReader) input(at fabric.RouterID, text string) (int32, error) {
	switch {
	case text == "" || isWildcard(text):
		return anyInput, nil
	case strings.EqualFold(text, "local") && r.matches(text) == nil:
		return anyHost, nil
	case r.Has(hopInPort):
		port, err := r.port(at, text)
		return int32(port), err
	}
	from, err := r.find(text)
	switch {
	case err != nil:
		return 0, err
	case from == routerPlace(at):
		return anyHost, nil
	case from.router == at:
		return int32(r.fabric.Terminals()[from.terminal].Port), nil
	}
	port, err := r.portToward(from.router, step{name: r.routerName()})
	if err != nil {
		return 0, fmt.Errorf("several cables lead here from %q; use the column in_port", text)
	}
	if channel, _ := r.fabric.AtPort(from.router, port); channel != fabric.NoChannel && from.terminal == fabric.NoTerminal {
		return int32(r.fabric.Channels()[channel].ToPort), nil
	}
	// No packet comes by a cable that is gone, so the row gets an input of its own that never matches.
	return int32(fabric.NoPort) + int32(r.Number()), nil
}

func (r *nextHopReader) outputs(at fabric.RouterID) (outputs []output, err error) {
	rowLane := keepLane
	if text := r.Field(hopOutLane); text != "" {
		if rowLane, err = textio.Int("out_lane", text, 0, fabric.MaxLanes-1); err != nil {
			return nil, err
		}
	}
	steps, err := r.steps(cmp.Or(r.Field(hopNext), r.Field(hopOutPort)))
	if err != nil {
		return nil, err
	}
	for _, s := range steps {
		if s.lane == keepLane {
			s.lane = rowLane
		}
		out := output{lane: int8(s.lane), local: r.isLocal(at, s.name)}
		if s.port != "" && (out.local || r.Has(hopOutPort)) {
			err = fmt.Errorf("only a neighbour's name takes @port, and %.40q is none", s.name)
		} else if !out.local && r.Has(hopOutPort) {
			out.port, err = r.port(at, s.name)
		} else if !out.local {
			out.port, err = r.portToward(at, s)
		}
		if err != nil {
			return nil, err
		}
		r.entered |= 1 << max(s.lane, 0)
		r.table.lanes = max(r.table.lanes, s.lane+1)
		if !slices.Contains(outputs, out) {
			outputs = append(outputs, out)
		}
	}
	return outputs, nil
}
