package iproute

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// hopLists are the lists of next hops in a file of JSON. A switch has few, and they make up nearly all of its text.
type hopLists struct {
	numbers map[string]int
	texts   [][]byte
	last    int // most routes have the list of the one before
}

const (
	// markStart begins the string that stands for a list. It is not UTF-8, so ip writes no such string there.
	markStart = "\"\xff"
	// shortestList has at least as many bytes as any such string, so that takeOut can work in place.
	shortestList = 16
)

// takeOut puts a short string in the place of each list that stands on one line, so that it is decoded only once.
// It leaves the rest of the text as it is from the first list that is not as ip writes them.
func (l *hopLists) takeOut(text []byte) []byte {
	const key = `,"nexthops":`
	short := text[:0]
	for {
		atKey := bytes.Index(text, []byte(key+"[{"))
		if atKey < 0 {
			break
		}
		start := atKey + len(key)
		if !l.find(text[start:]) {
			break
		}

		short = append(short, text[:start]...)
		short = append(short, markStart...)
		short = strconv.AppendInt(short, int64(l.last), 10)
		short = append(short, '"')
		text = text[start+len(l.texts[l.last]):]
	}
	return append(short, text...)
}

// find makes the list at the start of text the last one. It reports false for text that cannot be taken out.
func (l *hopLists) find(text []byte) bool {
	if len(l.texts) > 0 && bytes.HasPrefix(text, l.texts[l.last]) {
		return true
	}
	const listEnd = "]}]"
	length := bytes.Index(text, []byte(listEnd))
	if length < 0 {
		return false
	}
	list := text[:length+len(listEnd)]
	if number, isKnown := l.numbers[string(list)]; isKnown {
		l.last = number
		return true
	}
	if len(list) < shortestList || bytes.ContainsRune(list, '\n') || !jsontext.Value(list).IsValid(lenient...) {
		return false
	}

	l.last = len(l.texts)
	l.texts = append(l.texts, bytes.Clone(list))
	l.numbers[string(list)] = l.last
	return true
}

// restore is the list that a value of "nexthops" stands for.
func (l *hopLists) restore(value jsontext.Value) jsontext.Value {
	digits, isMark := strings.CutPrefix(string(value), markStart)
	number, err := strconv.Atoi(strings.TrimSuffix(digits, `"`))
	if !isMark || err != nil || number < 0 || number >= len(l.texts) {
		return value
	}
	return l.texts[number]
}
