package hardware

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// comments is what our comments in an image state. A dump has none of it.
type comments struct {
	header header

	// Of a Layout.
	maskChecks map[int]uint32 // by router
	planChecks map[int]uint64 // by router
	ports      *PortMap

	// Of a Lookup.
	description       []byte // JSON, on the lines where the file has it, so that errors name the right one
	descriptionBreaks int    // the line breaks in it
}

// header is the comment that starts an image.
type header struct {
	format               string // empty in a dump
	routers, words, bits int
	ofOneRouter          bool
	router               int  // that one, or 0
	mapped               bool // the ports are those of a port map
}

var (
	headerComment = textio.LazyRegexp(`(?im)^\s*//\s*(` + layoutFormat + `|` + lookupFormat + `)\s+(version\s.*)`)
	routerComment = textio.LazyRegexp(`(?i)^//\s*router\s+(\d{1,4})\s+check\s+([0-9a-f]{1,8})` +
		`(?:\s+plan\s+([0-9a-f]{1,16}))?(?:\s+neighbours\s+(.*))?$`)
)

// IsImage reports whether head, the start of a file, has the header of an image in either format.
func IsImage(head []byte) bool {
	// The pattern is slow, and most files have no such comment.
	return bytes.Contains(head, []byte("//")) && headerComment().Match(head)
}

// IsLookup reports whether the memory is that of a Lookup, by its header.
func (m *Memory) IsLookup() bool { return m.header.format == lookupFormat }

func (m *Memory) isDump() bool { return m.header.format == "" }

// addComment takes what a comment of ours states, and passes over any other.
func (m *Memory) addComment(line []byte, lineNumber int) error {
	text, describes := bytes.CutPrefix(line, []byte(descriptionPrefix))
	if describes && m.IsLookup() {
		for ; m.descriptionBreaks < lineNumber-1; m.descriptionBreaks++ {
			m.description = append(m.description, '\n')
		}
		m.description = append(m.description, text...)
		return nil
	}
	if match := headerComment().FindSubmatch(line); match != nil {
		format := strings.ToLower(string(match[1]))
		fields := strings.Fields(strings.ToLower(string(match[2])))
		return m.setHeader(format, fields)
	}
	if match := routerComment().FindSubmatch(line); match != nil {
		return m.addRouterComment(string(match[1]), string(match[2]), string(match[3]), string(match[4]))
	}
	return nil
}

// setHeader reads fields that are keys and numbers by turns.
func (m *Memory) setHeader(format string, fields []string) error {
	if !m.isDump() {
		return errors.New("a second image starts here; give each its own file")
	}
	newest := layoutVersion
	if format == lookupFormat {
		newest = lookupVersion
	}

	values := map[string]int{}
	for ; len(fields) >= 2; fields = fields[2:] {
		key := fields[0]
		value, err := textio.Int(key, fields[1], 0, mostWordsOf(format))
		if err != nil {
			return err
		}
		values[key] = value
		// The version is checked at once, since a newer one may have fields that are not numbers.
		if err := textio.CheckVersion(format, values["version"], newest); err != nil {
			return err
		}
	}

	router, ofOneRouter := values["router"]
	m.header = header{
		format:      format,
		routers:     values["routers"],
		words:       values["words"],
		bits:        values["bits"],
		ofOneRouter: ofOneRouter,
		router:      router,
		mapped:      values["mapped"] != 0,
	}
	if m.header.words == 0 {
		return errors.New("the header does not state the number of words: it is cut off")
	}
	if m.IsLookup() {
		return nil
	}
	return limits.CheckMesh(m.header.routers)
}

// addRouterComment takes the groups of routerComment, which has made sure that the checks are hex numbers.
func (m *Memory) addRouterComment(number, maskCheck, planCheck, neighbours string) error {
	router, err := textio.Int("router", number, 0, limits.MeshRouters-1)
	if err != nil {
		return err
	}
	if m.maskChecks == nil {
		m.maskChecks = map[int]uint32{}
		m.planChecks = map[int]uint64{}
	}

	check, _ := strconv.ParseUint(maskCheck, 16, 32)
	m.maskChecks[router] = uint32(check)
	if planCheck != "" {
		m.planChecks[router], _ = strconv.ParseUint(planCheck, 16, 64)
	}
	return m.addNeighbours(router, strings.Fields(neighbours))
}

// addNeighbours takes the router behind each port, or "-" where there is none.
func (m *Memory) addNeighbours(router int, neighbours []string) error {
	if m.ports == nil && len(neighbours) > 0 {
		m.ports = &PortMap{name: m.name}
	}
	for port, text := range neighbours {
		if port >= MaxPorts {
			return fmt.Errorf("more than the limit of %d ports", MaxPorts)
		}
		if text == "-" {
			continue
		}
		neighbour, err := textio.Int("neighbour", text, 0, limits.MeshRouters-1)
		if err != nil {
			return err
		}
		if err := m.ports.plug(router, port, neighbour); err != nil {
			return err
		}
	}
	return nil
}
