package netfile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file refuses rows of numbers that read as an edge list, and as well as something else.

func (s *sketch) refuseOtherReadings(rows []bareRow) error {
	const advice = "write one link on each line, under the header from to"
	for _, row := range rows {
		if s.mayBeNeighbour(row) {
			return textio.Errorf(s.file, row.line, "%q could be a weight, or a further neighbour of %q; %s weight",
				row.third, row.ends[0], advice)
		}
	}
	switch {
	case len(rows) == 0 || rows[0].arrow != "":
		return nil
	case startsWithCounts(rows):
		return textio.Errorf(s.file, rows[0].line,
			"this could be a link, or the counts of the routers and links below; %s", advice)
	case fillsGrid(rows):
		return textio.Errorf(s.file, rows[0].line,
			"each row could be a link, or the coordinates of a router; %s", advice)
	case listsNeighboursInOrder(rows):
		return textio.Errorf(s.file, rows[0].line,
			"each row could be a link, or the two neighbours of one router; %s", advice)
	}
	return nil
}

// mayBeNeighbour reports whether the third word of a row is like the names of the routers, or is no weight.
func (s *sketch) mayBeNeighbour(row bareRow) bool {
	areAttributes := row.third == "{}" || strings.Contains(row.third, ":")
	if row.third == "" || areAttributes {
		return false
	}
	_, isNode := s.index[row.third]
	_, err := strconv.ParseFloat(row.third, 64)
	isLike := func(end string) bool { return withoutDigits(end) == withoutDigits(row.third) }
	return isNode || err != nil || slices.ContainsFunc(row.ends[:], isLike)
}

func withoutDigits(word string) string {
	return string(slices.DeleteFunc([]rune(word), unicode.IsDigit))
}

// startsWithCounts reports whether the first row counts the other rows and their routers,
// as in METIS and many contests.
func startsWithCounts(rows []bareRow) bool {
	routers := map[string]bool{}
	for _, row := range rows[1:] {
		routers[row.ends[0]] = true
		routers[row.ends[1]] = true
	}
	links := len(rows) - 1
	first, firstErr := strconv.Atoi(rows[0].ends[0])
	second, secondErr := strconv.Atoi(rows[0].ends[1])
	least := len(routers) // and some routers may have no link
	for name := range routers {
		number, _ := strconv.Atoi(name)
		least = max(least, number)
	}
	areCounts := func(ofRouters, ofLinks int) bool {
		return ofRouters >= least && (ofLinks == links || 2*ofLinks == links) // a link may be listed from both ends
	}
	return links > 0 && firstErr == nil && secondErr == nil && (areCounts(first, second) || areCounts(second, first))
}

// fillsGrid reports whether the rows pair every first word with every second, and so some word with itself.
func fillsGrid(rows []bareRow) bool {
	firsts := map[string]bool{}
	seconds := map[string]bool{}
	for _, row := range rows {
		firsts[row.ends[0]] = true
		seconds[row.ends[1]] = true
	}
	isLoop := func(row bareRow) bool { return row.ends[0] == row.ends[1] }
	return len(rows) == len(firsts)*len(seconds) && slices.ContainsFunc(rows, isLoop)
}

// listsNeighboursInOrder reports whether row i names j just when row j names i, counting from 0 or from 1.
func listsNeighboursInOrder(rows []bareRow) bool {
	const triangle = 3 // is the same under both readings
	return len(rows) > triangle && (isSymmetric(rows, 0) || isSymmetric(rows, 1))
}

func isSymmetric(rows []bareRow, first int) bool {
	for i, row := range rows {
		for _, end := range row.ends {
			number, err := strconv.Atoi(end)
			j := number - first
			if err != nil || j == i || j < 0 || j >= len(rows) {
				return false
			}
			if !slices.Contains(rows[j].ends[:], strconv.Itoa(i+first)) {
				return false
			}
		}
	}
	return true
}
