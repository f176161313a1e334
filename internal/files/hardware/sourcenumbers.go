package hardware

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file reads the numbers back out of a module or a header. The code around them is the same in every export.

// numbers is a fingerprint of some named tables. Entries that are 0 do not count, and nor does their order.
type numbers map[string]uint64

var numberSeed = maphash.MakeSeed()

func (n numbers) add(table string, value mask, index ...int) {
	for len(value) > 0 && value[len(value)-1] == 0 {
		value = value[:len(value)-1]
	}
	if len(value) == 0 {
		return
	}
	var hash maphash.Hash
	hash.SetSeed(numberSeed)
	for _, i := range index {
		maphash.WriteComparable(&hash, i)
	}
	for _, limb := range value {
		maphash.WriteComparable(&hash, limb)
	}
	n[table] += hash.Sum64()
}

func (n numbers) addInt(table string, value int, index ...int) {
	n.add(table, mask{uint64(value)}, index...)
}

// addHalves adds a word as an array of C has it, in so many halves of 32 bits.
func (n numbers) addHalves(table string, word mask, place, halves int) {
	for half := range min(halves, 2*len(word)) {
		n.add(table, mask{word[half/2] >> (half % 2 * 32) & math.MaxUint32}, place*halves+half)
	}
}

func (n numbers) addLease(plan *route.Plan) {
	if plan.Leased() {
		n.addInt("lease_cap", plan.Lease.Cap)
		n.addInt("lease_window", plan.Lease.Window)
		n.addInt("lease_idle", plan.Lease.Idle)
	}
}

// confirm names a table in which the numbers that were read differ.
func (n numbers) confirm(read numbers, err error) error {
	if err != nil {
		return err
	}
	for _, table := range slices.Concat(slices.Sorted(maps.Keys(n)), slices.Sorted(maps.Keys(read))) {
		if n[table] != read[table] {
			return fmt.Errorf("the numbers of %s differ", table)
		}
	}
	return nil
}

func sourceLines(r io.Reader) (*bufio.Scanner, error) {
	const longestLine = 1 << 30 // a header has all addresses on one line
	text, err := textio.Decode(r)
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, longestLine)
	return lines, err
}

// readImageWords reads an image with one word on each line that is no comment.
func readImageWords(r io.Reader) (numbers, error) {
	lines, err := sourceLines(r)
	if err != nil {
		return nil, err
	}
	read, address := numbers{}, 0
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "//") {
			continue
		}
		word, ok := verilogNumber("'h" + lines.Text())
		if !ok {
			return nil, fmt.Errorf("word %d is no hex number", address)
		}
		read.add("words", word, address)
		address++
	}
	read.addInt("depth", address)
	return read, lines.Err()
}

// verilogNumber reads 12, 4'd12, 4'hc or 1'b1.
func verilogNumber(text string) (mask, bool) {
	_, digits, isSized := strings.Cut(text, "'")
	if hex, isHex := strings.CutPrefix(digits, "h"); isHex {
		var value mask
		for end := len(hex); end > 0; end -= 16 {
			limb, err := strconv.ParseUint(hex[max(0, end-16):end], 16, 64)
			if err != nil {
				return nil, false
			}
			value = append(value, limb)
		}
		return value, value != nil
	}
	if isSized {
		text = strings.TrimLeft(digits, "db")
	}
	value, err := strconv.ParseUint(text, 10, 64)
	return mask{value}, err == nil
}

// readVerilog takes the assignments of the first module, each under the labels of its cases.
func readVerilog(r io.Reader) (numbers, error) {
	lines, err := sourceLines(r)
	if err != nil {
		return nil, err
	}
	read := numbers{}
	var labels []int
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		labelText, statement, _ := strings.Cut(line, ": ")
		label, isLabelled := verilogNumber(labelText)
		switch {
		case line == "endmodule":
			return read, nil
		case line == "endcase":
			labels = labels[:max(0, len(labels)-1)]
		case isLabelled && strings.HasPrefix(statement, "case "):
			labels = append(labels, int(label[0]))
		case isLabelled:
			read.addAssignment(statement, append(labels, int(label[0])))
		case strings.HasPrefix(line, "assign lease_"):
			read.addAssignment(strings.TrimPrefix(line, "assign "), nil)
		}
	}
	return nil, cmp.Or(lines.Err(), errors.New("the module has no end"))
}

// addAssignment takes "name = value;" or "name[bit] = value;".
func (n numbers) addAssignment(statement string, labels []int) {
	target, text, _ := strings.Cut(strings.TrimSuffix(statement, ";"), " = ")
	value, _ := verilogNumber(text)
	name, bit, selects := strings.Cut(strings.TrimSuffix(target, "]"), "[")
	if selects {
		place, _ := strconv.Atoi(bit)
		labels = append(labels, place)
	}
	n.add(name, value, labels...)
}

var (
	arrayStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:static const \w+|\}) \w+_([a-z]+)\[.* = \{(.*)$`)
	})
	leaseMacro = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#define \w+_(LEASE_[A-Z]+) (\d+)`) })
)

// readHeader takes the arrays of a header, each as one long row.
func readHeader(r io.Reader) (numbers, error) {
	lines, err := sourceLines(r)
	if err != nil {
		return nil, err
	}
	read := numbers{}
	array := ""
	place := 0
	for lines.Scan() {
		line := lines.Text()
		if array == "" {
			if line == "#endif" {
				return read, nil
			}
			if macro := leaseMacro().FindStringSubmatch(line); macro != nil {
				value, _ := strconv.Atoi(macro[2])
				read.addInt(strings.ToLower(macro[1]), value)
			}
			start := arrayStart().FindStringSubmatch(line)
			if start == nil {
				continue
			}
			array = start[1]
			line = start[2]
			place = 0
		}
		items, _, _ := strings.Cut(line, "/*")
		for item := range strings.FieldsFuncSeq(items, func(r rune) bool { return strings.ContainsRune("{},; ", r) }) {
			value, err := strconv.ParseInt(item, 0, 64)
			if err != nil {
				return nil, err
			}
			read.addInt(array, int(value), place)
			place++
		}
		if strings.HasSuffix(line, "};") {
			array = ""
		}
	}
	return nil, cmp.Or(lines.Err(), errors.New("the header has no end"))
}
