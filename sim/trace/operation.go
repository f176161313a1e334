package trace

import (
	"fmt"
	"strconv"
)

type kind uint8

const (
	calc kind = iota
	send
	recv
)

// wildcard is the source or the tag of a receive that takes any.
const wildcard = -1

// opID indexes Trace.ops.
type opID = int32

// operation is one step of a rank. There may be millions, so the fields are ordered to leave no padding.
type operation struct {
	size int64 // bytes, or the nanoseconds of a calc
	tag  int64 // the bits of an unsigned number, or wildcard
	rank int32
	peer int32 // the destination of a send, or the source of a receive
	line int32 // 0 if generated
	cpu  uint16
	kind kind
	nic  uint8 // only kept to be written again
}

// String is the operation as GOAL spells it.
func (o operation) String() string {
	var text string
	switch o.kind {
	case calc:
		text = fmt.Sprintf("calc %d", o.size)
	case send:
		text = fmt.Sprintf("send %db to %d tag %s", o.size, o.peer, o.tagText())
	case recv:
		text = fmt.Sprintf("recv %db from %d tag %s", o.size, o.peer, o.tagText())
	}
	if o.cpu != 0 {
		text += fmt.Sprintf(" cpu %d", o.cpu)
	}
	if o.nic != 0 {
		text += fmt.Sprintf(" nic %d", o.nic)
	}
	return text
}

func (o operation) tagText() string {
	if o.tag == wildcard {
		return "-1"
	}
	return strconv.FormatUint(uint64(o.tag), 10)
}

// dependent is an operation that waits for another to be done, or only to have started.
// To fit in four bytes, the second kind is stored as the complement of its opID.
type dependent int32

func dependentOf(op opID, onStart bool) dependent {
	if onStart {
		return ^dependent(op)
	}
	return dependent(op)
}

func (d dependent) onStart() bool { return d < 0 }

func (d dependent) op() opID {
	if d.onStart() {
		return opID(^d)
	}
	return opID(d)
}

// dependency says for which operation a dependent waits.
type dependency struct {
	dependent
	on opID
}
