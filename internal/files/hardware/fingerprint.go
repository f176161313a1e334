package hardware

import (
	"bufio"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// A file that has just been written is confirmed by reading its numbers back, and comparing their fingerprint with
// that of the numbers that were meant. The code around them is the same in every export, and the tests run it.

// fingerprint has a hash for each array or signal, by name. Entries that are 0 do not count, and nor does their order.
type fingerprint map[string]uint64

var fingerprintSeed = maphash.MakeSeed()

// add counts the value that an array has at an index.
func (f fingerprint) add(array string, value mask, index ...int) {
	value = value.trimmed()
	if len(value) == 0 {
		return
	}
	var hash maphash.Hash
	hash.SetSeed(fingerprintSeed)
	for _, i := range index {
		maphash.WriteComparable(&hash, i)
	}
	for _, limb := range value {
		maphash.WriteComparable(&hash, limb)
	}
	f[array] += hash.Sum64()
}

func (f fingerprint) addInt(array string, value int, index ...int) {
	f.add(array, mask{uint64(value)}, index...)
}

// addHalves adds a word as an array of C has it, in so many halves of 32 bits.
func (f fingerprint) addHalves(array string, word mask, place, halves int) {
	for i := range min(halves, 2*len(word)) {
		f.add(array, mask{word.half(i)}, place*halves+i)
	}
}

func (f fingerprint) addLease(plan *route.Plan) {
	if plan.Leased() {
		f.addInt("lease_cap", plan.Lease.Cap)
		f.addInt("lease_window", plan.Lease.Window)
		f.addInt("lease_idle", plan.Lease.Idle)
	}
}

// confirm takes the fingerprint of a file, and names an array in which it differs from f.
func (f fingerprint) confirm(r io.Reader, take func(io.Reader) (fingerprint, error)) error {
	read, err := take(r)
	if err != nil {
		return err
	}
	for _, array := range slices.Concat(slices.Sorted(maps.Keys(f)), slices.Sorted(maps.Keys(read))) {
		if f[array] != read[array] {
			return fmt.Errorf("the numbers of %s differ", array)
		}
	}
	return nil
}

// fingerprintImage takes the words of an image, and their number. It refuses what only a dump may have.
func fingerprintImage(r io.Reader) (fingerprint, error) {
	read := fingerprint{}
	address := 0
	scanner := newWordScanner("the image", r)
	scanner.onWord = func(word mask, _ int) error {
		read.add("words", word, address)
		address++
		return nil
	}
	scanner.onComment = func(line []byte) error {
		if line[0] == '#' {
			return errors.New("$readmemh would stop at this line")
		}
		return nil
	}
	if err := scanner.scan(); err != nil {
		return nil, err
	}
	if scanner.unknownLine != 0 || scanner.inComment {
		return nil, fmt.Errorf("word %d is no hex number", address)
	}
	read.addInt("depth", address)
	return read, nil
}

func sourceLines(r io.Reader) (*bufio.Scanner, error) {
	const longestLine = 1 << 30 // a header has all addresses on one line
	text, err := textio.Decode(r)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, longestLine)
	return lines, nil
}

// fingerprintVerilog takes the assignments of the first module. The labels of the cases around each are its index.
func fingerprintVerilog(r io.Reader) (fingerprint, error) {
	lines, err := sourceLines(r)
	if err != nil {
		return nil, err
	}

	read := fingerprint{}
	var labels []int
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		labelText, statement, _ := strings.Cut(line, ": ")
		label, isLabelled := verilogDecimal(labelText)
		switch {
		case strings.HasPrefix(line, "//"):
			// It may quote a user's file, and so look like a case.
		case line == "endmodule":
			return read, nil
		case line == "endcase":
			labels = labels[:max(0, len(labels)-1)]
		case isLabelled && strings.HasPrefix(statement, "case "):
			labels = append(labels, int(label))
		case isLabelled:
			read.addAssignment(statement, append(labels, int(label)))
		case strings.HasPrefix(line, "assign lease_"):
			read.addAssignment(strings.TrimPrefix(line, "assign "), nil)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return nil, errors.New("the module has no end")
}

// addAssignment takes "name = value;" or "name[bit] = value;".
func (f fingerprint) addAssignment(statement string, labels []int) {
	target, value, _ := strings.Cut(strings.TrimSuffix(statement, ";"), " = ")
	name, bit, selectsBit := strings.Cut(strings.TrimSuffix(target, "]"), "[")
	if selectsBit {
		place, _ := strconv.Atoi(bit)
		labels = append(labels, place)
	}
	f.add(name, verilogValue(value), labels...)
}

// verilogValue reads 4'hc, or what verilogDecimal does. Anything else is 0, and so is missed in the fingerprint.
func verilogValue(text string) mask {
	if _, digits, isHex := strings.Cut(text, "'h"); isHex {
		buffer := make(mask, 0, len(digits)/digitsPerLimb+1)
		value, _, _ := parseHex(buffer, []byte(digits))
		return value
	}
	value, _ := verilogDecimal(text)
	return mask{value}
}

// verilogDecimal reads 12, 4'd12 or 1'b1.
func verilogDecimal(text string) (uint64, bool) {
	if _, digits, isSized := strings.Cut(text, "'"); isSized {
		text = strings.TrimLeft(digits, "db")
	}
	value, err := strconv.ParseUint(text, 10, 64)
	return value, err == nil
}

var (
	arrayStart = textio.LazyRegexp(`^(?:static const \w+|\}) \w+_([a-z]+)\[.* = \{(.*)$`)
	leaseMacro = textio.LazyRegexp(`^#define \w+_(LEASE_[A-Z]+) (\d+)`)
)

// fingerprintHeader takes the macros of the lease, and the arrays of a header.
func fingerprintHeader(r io.Reader) (fingerprint, error) {
	lines, err := sourceLines(r)
	if err != nil {
		return nil, err
	}

	read := fingerprint{}
	for lines.Scan() {
		line := lines.Text()
		if line == "#endif" {
			return read, nil
		}
		if macro := leaseMacro().FindStringSubmatch(line); macro != nil {
			value, _ := strconv.Atoi(macro[2])
			read.addInt(strings.ToLower(macro[1]), value)
		}
		if start := arrayStart().FindStringSubmatch(line); start != nil {
			if err := read.addArray(start[1], start[2], lines); err != nil {
				return nil, err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return nil, errors.New("the header has no end")
}

// addArray takes an array of C as one long row. It starts with line, and goes on in the lines that follow.
func (f fingerprint) addArray(array, line string, following *bufio.Scanner) error {
	isPunctuation := func(r rune) bool { return strings.ContainsRune("{},; ", r) }
	place := 0
	for {
		items, _, _ := strings.Cut(line, "/*")
		for item := range strings.FieldsFuncSeq(items, isPunctuation) {
			value, err := strconv.ParseInt(item, 0, 64)
			if err != nil {
				return err
			}
			f.addInt(array, int(value), place)
			place++
		}
		if strings.HasSuffix(line, "};") || !following.Scan() {
			return nil
		}
		line = following.Text()
	}
}
