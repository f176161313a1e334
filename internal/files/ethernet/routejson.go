package ethernet

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip -json route.

type jsonHop struct {
	Gateway string `json:"gateway"`
	// Via is a gateway of another family than the route's.
	Via struct {
		Host string `json:"host"`
	} `json:"via"`
	Dev   string         `json:"dev"`
	Flags []string       `json:"flags"`
	Encap jsontext.Value `json:"encap"`
}

type jsonRoute struct {
	jsonHop                // if it has just one
	Type    string         `json:"type"`
	Dst     string         `json:"dst"`
	Table   jsontext.Value `json:"table"`
	Metric  uint32         `json:"metric"`
	Pref    jsontext.Value `json:"pref"`
	From    jsontext.Value `json:"from"`
	Src     jsontext.Value `json:"src"`
	TOS     jsontext.Value `json:"tos"`
	ID      uint32         `json:"nhid"`
	// NextHops is a list, or the number of one that hopLists has taken out.
	NextHops jsontext.Value `json:"nexthops"`
}

// jsonReader adds the routes of one file to a table.
type jsonReader struct {
	*tableReader
	lists hopLists
	// decoded has the hops of each value of "nexthops" that has been met.
	decoded map[string][]int32
}

func (t *tableReader) readJSON(file *textio.Source) error {
	j := &jsonReader{tableReader: t, lists: hopLists{numbers: map[string]int{}}, decoded: map[string][]int32{}}
	return eachItem(file, j.lists.takeOut, j.addItem)
}

func (j *jsonReader) addItem(item *jsonRoute) error {
	hops, err := j.hopsOfRoute(item)
	if err != nil {
		return err
	}
	// An encapsulation has the same keys for the outer packet.
	isSelective := item.Encap == nil && (item.From != nil || item.Src != nil || item.TOS != nil)
	return j.add(&printedRoute{
		kind:        item.Type,
		dst:         item.Dst,
		table:       textio.Printable(strings.Trim(string(item.Table), `"`)),
		metric:      item.Metric,
		isV6:        item.Pref != nil,
		isSelective: isSelective,
		hasGroupID:  item.ID != 0,
		hops:        hops,
	})
}

func (j *jsonReader) hopsOfRoute(item *jsonRoute) ([]int32, error) {
	if item.NextHops == nil {
		if item.Dev == "" && item.Gateway == "" {
			return nil, nil
		}
		return j.numberHops([]jsonHop{item.jsonHop})
	}
	if numbers := j.decoded[string(item.NextHops)]; numbers != nil {
		return numbers, nil
	}

	var hops []jsonHop
	if json.Unmarshal(j.lists.restore(item.NextHops), &hops, jsontext.AllowDuplicateNames(true)) != nil {
		return nil, errors.New("the next hops are not as ip writes them")
	}
	numbers, err := j.numberHops(hops)
	j.decoded[string(item.NextHops)] = numbers
	return numbers, err
}

func (j *jsonReader) numberHops(hops []jsonHop) ([]int32, error) {
	var numbers []int32
	for _, h := range hops {
		hop := nextHop{
			dev:          textio.Printable(h.Dev),
			dead:         slices.Contains(h.Flags, "dead"),
			linkDown:     slices.Contains(h.Flags, "linkdown"),
			encapsulated: h.Encap != nil,
		}
		if gateway := cmp.Or(h.Gateway, h.Via.Host); gateway != "" {
			isOtherFamily := h.Gateway == ""
			if err := hop.setGateway(gateway, isOtherFamily); err != nil {
				return nil, err
			}
		}
		if h.Dev == "" {
			return nil, errors.New("a next hop has no dev")
		}
		numbers = append(numbers, j.numberHop(hop))
	}
	return numbers, nil
}

// hopLists are the lists of next hops in a file. A switch has few, and they make up nearly all of its text.
type hopLists struct {
	numbers map[string]int
	texts   []string
}

// shortestList has at least as many bytes as any number, so that takeOut can work in place.
const shortestList = 10

// takeOut puts a number in the place of each list that stands on one line, so that it is decoded only once.
// It leaves the rest of the text as it is from the first list that is not as ip writes them.
func (l *hopLists) takeOut(text []byte) []byte {
	const key, listStart, listEnd = `,"nexthops":`, "[{", "]}]"
	short := text[:0]
	for {
		atKey := bytes.Index(text, []byte(key+listStart))
		if atKey < 0 {
			break
		}
		start := atKey + len(key)
		length := bytes.Index(text[start:], []byte(listEnd))
		if length < 0 {
			break
		}
		end := start + length + len(listEnd)
		number, isList := l.number(text[start:end])
		if !isList {
			break
		}

		short = append(short, text[:start]...)
		short = strconv.AppendInt(short, int64(number), 10)
		text = text[end:]
	}
	return append(short, text...)
}

// number reports false for text that cannot be taken out.
func (l *hopLists) number(list []byte) (int, bool) {
	if number, isKnown := l.numbers[string(list)]; isKnown {
		return number, true
	}
	if len(list) < shortestList || bytes.ContainsRune(list, '\n') || !jsontext.Value(list).IsValid() {
		return 0, false
	}

	number := len(l.texts)
	l.texts = append(l.texts, string(list))
	l.numbers[l.texts[number]] = number
	return number, true
}

// restore is the list that a value of "nexthops" stands for.
func (l *hopLists) restore(value []byte) []byte {
	number, err := strconv.Atoi(string(value))
	if err != nil || number < 0 || number >= len(l.texts) {
		return value
	}
	return []byte(l.texts[number])
}
