package mpi

import (
	"fmt"
	"strconv"
)

// Kind is what an operation does.
type Kind uint8

// The kinds of operation.
const (
	Calc Kind = iota
	Send
	Recv
)

// Wildcard is the source or the tag of a receive that takes any.
const Wildcard = -1

// OpID is the place of an operation in its Program.
type OpID = int32

// Operation is one step of a rank. There may be millions, so the fields are ordered to leave no padding.
type Operation struct {
	Size int64 // bytes, or the nanoseconds of a calc
	Tag  int64 // the bits of an unsigned number, or Wildcard
	Rank int32
	Peer int32 // the destination of a send, or the source of a receive
	line int32 // 0 if generated
	CPU  uint16
	Kind Kind
	nic  uint8 // only kept to be written again
}

// String is the operation as GOAL spells it.
func (o Operation) String() string {
	var text string
	switch o.Kind {
	case Calc:
		text = fmt.Sprintf("calc %d", o.Size)
	case Send:
		text = fmt.Sprintf("send %db to %d tag %s", o.Size, o.Peer, o.tagText())
	case Recv:
		text = fmt.Sprintf("recv %db from %d tag %s", o.Size, o.Peer, o.tagText())
	}
	if o.CPU != 0 {
		text += fmt.Sprintf(" cpu %d", o.CPU)
	}
	if o.nic != 0 {
		text += fmt.Sprintf(" nic %d", o.nic)
	}
	return text
}

func (o Operation) tagText() string {
	if o.Tag == Wildcard {
		return "-1"
	}
	return strconv.FormatUint(uint64(o.Tag), 10)
}

// Dependent is an operation that waits for another to be done, or only to have started.
// To fit in four bytes, the second kind is stored as the complement of its OpID.
type Dependent int32

func dependentOf(op OpID, onStart bool) Dependent {
	if onStart {
		return ^Dependent(op)
	}
	return Dependent(op)
}

// OnStart reports whether it waits only for the start.
func (d Dependent) OnStart() bool { return d < 0 }

// Op is the operation that waits.
func (d Dependent) Op() OpID {
	if d.OnStart() {
		return OpID(^d)
	}
	return OpID(d)
}

// dependency says for which operation a dependent waits.
type dependency struct {
	Dependent
	on OpID
}
