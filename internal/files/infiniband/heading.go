package infiniband

import "bytes"

// heading is the line "Unicast lids …" above the table of one switch.
type heading struct {
	kind      Kind
	id        guid
	low, high int // the range of LIDs that it states
}

// guidMark is what OpenSM's file engine looks for in a heading. It heeds nothing else there.
const guidMark = " guid 0x"

// unicastHeading matches such a line, whose details show which program wrote it.
func unicastHeading(line []byte) (heading, bool) {
	s := scan{rest: line}
	if !s.take("unicast lids") {
		return heading{}, false
	}

	h := heading{kind: Loadable, high: maxLID}
	ornament := s
	low, high := ornament.lidRange()
	hasRange := !ornament.failed
	if hasRange {
		h.low = low
		h.high = high
	}

	if _, atGUID, found := bytes.Cut(line, []byte(guidMark)); found {
		s.rest = atGUID
	} else {
		s.needAhead("guid 0x")
	}
	h.id = s.guid()

	switch {
	case !hasRange:
	case ornament.take("of switch dr path"):
		h.kind = DumpFTs
	case s.take("('"):
		h.kind = OpenSMTables
	default:
		h.kind = IBRoute
	}
	return h, !s.failed
}

// lidRange reads "[0-10]" or "[0x0-0xa]".
func (s *scan) lidRange() (low, high int) {
	s.need("[")
	low = s.number()
	s.need("-")
	high = s.number()
	s.need("]")
	return low, high
}
