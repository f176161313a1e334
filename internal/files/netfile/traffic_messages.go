package netfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/traffic"
)

// This file reads the columns that only a file of messages has.

func separatesItems(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) }

func (fl *flowFile) readMessage(row *traffic.Row) error {
	row.Message = fl.Plain(flowMessage)
	if row.Message == "" || strings.ContainsFunc(row.Message, separatesItems) {
		return fmt.Errorf("a message has a name of one word, and not %.40q", row.Message)
	}
	fl.messages[row.Message] = true
	if len(fl.messages) > traffic.MaxMessages {
		return fmt.Errorf("more than the limit of %d messages", traffic.MaxMessages)
	}
	if causes := fl.Plain(flowCauses); causes != "-" {
		row.Causes = strings.FieldsFunc(causes, separatesItems)
	}

	var queueErr, planeErr, sinkErr, multicastErr, flitsErr, lanesErr error
	row.Queue, queueErr = fl.readName(flowQueue, &fl.queues, "a queue")
	row.Plane, planeErr = fl.readName(flowPlane, &fl.planes, "a plane with links")
	row.Sink, sinkErr = fl.readYesOrNo(flowSink)
	multicastErr = fl.readMulticast(row)
	row.Flits, flitsErr = fl.readFlits()
	row.Lanes, lanesErr = fl.readLanes()
	return cmp.Or(queueErr, planeErr, sinkErr, multicastErr, flitsErr, lanesErr)
}

// readName reads that of a queue or a plane, or "" for none. Any new word makes one, so a slip would hide a deadlock.
func (fl *flowFile) readName(column int, known *[]string, meaning string) (string, error) {
	name := strings.TrimSuffix(fl.Plain(column), ".0")
	word := strings.ToLower(name)
	switch {
	case isBlank(name) || word == "no" || word == "none" || word == "false":
		return "", nil
	case word == "same" || word == "default" || word == "shared" || word == "n/a" || word == "n" && column == flowQueue:
		return "", fmt.Errorf("%q would be %s of its own; leave the field empty, or choose another name", name, meaning)
	case strings.ContainsFunc(name, separatesItems):
		return "", fmt.Errorf("%s has a name of one word, and not %.40q", flowColumns[column].Names[0], name)
	}
	if err := fl.checkWhole(column, *known); err != nil {
		return "", err
	}
	return name, addName(known, name, meaning)
}

func (fl *flowFile) readYesOrNo(column int) (bool, error) {
	switch text := fl.Plain(column); strings.ToLower(text) {
	case "", "-", "no", "n", "false", "0":
		return false, nil
	case "yes", "y", "true", "1", "x":
		return true, nil
	default:
		return false, fmt.Errorf("%s is yes or no, and not %.40q", flowColumns[column].Names[0], text)
	}
}

func (fl *flowFile) readMulticast(row *traffic.Row) error {
	if strings.EqualFold(fl.Plain(flowMulticast), "loopback") {
		row.Multicast = true
		row.Loopback = true
		return nil
	}
	var err error
	row.Multicast, err = fl.readYesOrNo(flowMulticast)
	if err != nil {
		return fmt.Errorf("multicast is yes, no or loopback, and not %.40q", fl.Plain(flowMulticast))
	}
	return nil
}

// readFlits gives 0 for any length.
func (fl *flowFile) readFlits() (int, error) {
	text := fl.Plain(flowFlits)
	if isBlank(text) || isWildcard(text) {
		return 0, nil
	}
	flits, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err != nil || flits < 1 || flits > limits.Buffer {
		return 0, fmt.Errorf("a message has 1 to %d flits, or an empty field for any length, and not %.40q",
			limits.Buffer, text)
	}
	return flits, nil
}

// readLanes reads numbers and ranges, as in "0 5-6".
func (fl *flowFile) readLanes() ([]fabric.Lane, error) {
	text := fl.Plain(flowLanes)
	if isBlank(text) {
		return nil, nil
	}

	var lanes []fabric.Lane
	for item := range strings.FieldsFuncSeq(text, separatesItems) {
		first, last, isValid := laneRange(item)
		if !isValid {
			return nil, fmt.Errorf("lanes are numbers from 0 to %d, or ranges of them, as in 0 5-6, and not %.40q",
				fabric.MaxLanes-1, text)
		}
		for lane := first; lane <= last; lane++ {
			if slices.Contains(lanes, lane) {
				return nil, fmt.Errorf("the lanes %.40q have lane %d twice", text, lane)
			}
			lanes = append(lanes, lane)
		}
	}
	return lanes, nil
}

func laneRange(item string) (first, last fabric.Lane, isValid bool) {
	item = strings.ReplaceAll(item, "–", "-") // as word processors write a range
	from, to, isRange := strings.Cut(strings.TrimSuffix(item, ".0"), "-")
	if !isRange {
		to = from
	}
	low, lowErr := strconv.ParseUint(from, 10, 8)
	high, highErr := strconv.ParseUint(to, 10, 8)
	isValid = lowErr == nil && highErr == nil && low <= high && high < fabric.MaxLanes
	return fabric.Lane(low), fabric.Lane(high), isValid
}
