package ethernet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/textio"
)

type jsonHop struct {
	Gateway string `json:"gateway"`
	Via     struct {
		Host string `json:"host"`
	} `json:"via"`
	Dev   string         `json:"dev"`
	Flags []string       `json:"flags"`
	Encap jsontext.Value `json:"encap"`
}

type jsonRoute struct {
	jsonHop
	Type   string         `json:"type"`
	Dst    string         `json:"dst"`
	Table  jsontext.Value `json:"table"`
	Metric uint32         `json:"metric"`
	Pref   jsontext.Value `json:"pref"`
	From   jsontext.Value `json:"from"`
	Src    jsontext.Value `json:"src"`
	TOS    jsontext.Value `json:"tos"`
	ID     uint32         `json:"nhid"`
	// NextHops is a list, or the number of one that abridge has taken out.
	NextHops jsontext.Value `json:"nexthops"`
}

// buffers spare the collector, as there may be a thousand large files.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// eachItem decodes the items of a list, or of several that follow each other. Unless nil, edit may first shorten the text within its lines.
func eachItem[T any](file *textio.Source, edit func([]byte) []byte, visit func(*T) error) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	err := file.Read(func(name string, r io.Reader) error {
		text, err := textio.Decode(r)
		if err == nil {
			_, err = buffer.ReadFrom(io.LimitReader(text, maxFile+1))
		}
		if buffer.Len() > maxFile {
			err = fmt.Errorf("the file is larger than the limit of %d MiB", maxFile>>20)
		}
		return err
	})
	if err != nil {
		return textio.Errorf(file.Name, 0, "%w", err)
	}
	text := buffer.Bytes()
	if edit != nil {
		text = edit(text)
	}
	if offset, err := decodeItems(text, visit); err != nil {
		return textio.Errorf(file.Name, 1+bytes.Count(text[:min(int(offset), len(text))], []byte("\n")), "%w", err)
	}
	return nil
}

// hopLists are the lists of next hops in a file. A switch has few, and they make up nearly all of its text.
type hopLists struct {
	numbers map[string]int
	texts   []string
}

// abridge puts a number in the place of each list that stands on one line, so that it is decoded only once.
func (l *hopLists) abridge(text []byte) []byte {
	const key = `,"nexthops":`
	short := text[:0]
	for {
		start := bytes.Index(text, []byte(key+"[{"))
		length := bytes.Index(text[start+1:], []byte("]}]"))
		if start < 0 || length < 0 {
			return append(short, text...)
		}
		list := text[start+len(key) : start+1+length+3]
		number, known := l.numbers[string(list)]
		if !known && (!jsontext.Value(list).IsValid() || bytes.ContainsRune(list, '\n') || len(list) < 10) {
			return append(short, text...)
		}
		if !known {
			number = len(l.texts)
			l.texts = append(l.texts, string(list))
			l.numbers[l.texts[number]] = number
		}
		short = strconv.AppendInt(append(short, text[:start+len(key)]...), int64(number), 10)
		text = text[start+len(key)+len(list):]
	}
}

// decodeItems allows keys to repeat, as they do in some releases of ip.
func decodeItems[T any](text []byte, visit func(*T) error) (offset int64, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for err == nil {
		if decoder.StackDepth() == 0 && decoder.PeekKind() != '{' || decoder.PeekKind() == ']' {
			_, err = decoder.ReadToken()
			continue
		}
		var item T
		if err = json.UnmarshalDecode(decoder, &item); err == nil {
			err = visit(&item)
		}
	}
	offset = decoder.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
		err = fmt.Errorf("not valid JSON: %w", syntax.Err)
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		err = fmt.Errorf("the value at %.60s is not of the kind that ip or lldpctl writes", meaning.JSONPointer)
	}
	switch {
	case err == io.EOF:
		err = nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON is cut off")
	}
	return offset, err
}

func (t *tableReader) readJSON(file *textio.Source) error {
	known := map[string][]int32{}
	lists := &hopLists{numbers: map[string]int{}}
	return eachItem(file, lists.abridge, func(item *jsonRoute) (err error) {
		route := stated{
			kind:      item.Type,
			dst:       item.Dst,
			table:     textio.Printable(strings.Trim(string(item.Table), `"`)),
			metric:    item.Metric,
			isV6:      item.Pref != nil,
			hasID:     item.ID != 0,
			selective: item.Encap == nil && (item.From != nil || item.Src != nil || item.TOS != nil),
		}
		route.hops = known[string(item.NextHops)]
		if item.NextHops == nil && (item.Dev != "" || item.Gateway != "") {
			route.hops, err = t.hopsOf([]jsonHop{item.jsonHop})
		} else if route.hops == nil && item.NextHops != nil {
			var hops []jsonHop
			list := item.NextHops
			if number, err := strconv.Atoi(string(list)); err == nil && uint(number) < uint(len(lists.texts)) {
				list = []byte(lists.texts[number])
			}
			if json.Unmarshal(list, &hops, jsontext.AllowDuplicateNames(true)) != nil {
				return errors.New("the next hops are not as ip writes them")
			}
			route.hops, err = t.hopsOf(hops)
			known[string(item.NextHops)] = route.hops
		}
		if err != nil {
			return err
		}
		return t.add(&route)
	})
}

func (t *tableReader) hopsOf(hops []jsonHop) (ids []int32, err error) {
	for _, h := range hops {
		hop := nextHop{
			dev:          textio.Printable(h.Dev),
			dead:         slices.Contains(h.Flags, "dead"),
			linkDown:     slices.Contains(h.Flags, "linkdown"),
			encapsulated: h.Encap != nil,
		}
		if gateway := cmp.Or(h.Gateway, h.Via.Host); gateway != "" {
			err = hop.setGateway(gateway, h.Gateway == "")
		}
		if err != nil || h.Dev == "" {
			return nil, cmp.Or(err, errors.New("a next hop has no dev"))
		}
		ids = append(ids, t.hopID(hop))
	}
	return ids, nil
}
