package ethernet

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unique"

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
	Type     string         `json:"type"`
	Dst      string         `json:"dst"`
	Table    jsontext.Value `json:"table"`
	Metric   uint32         `json:"metric"`
	Pref     jsontext.Value `json:"pref"`
	From     jsontext.Value `json:"from"`
	Src      jsontext.Value `json:"src"`
	TOS      jsontext.Value `json:"tos"`
	ID       uint32         `json:"nhid"`
	NextHops rawText        `json:"nexthops"`
}

// rawText is a value that is decoded once for all routes that have the same.
type rawText struct{ unique.Handle[string] }

func (t *rawText) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	t.Handle = unique.Make(string(value))
	return err
}

// eachItem decodes the items of a list, or of several that follow each other. Some releases of ip repeat keys.
func eachItem[T any](file *textio.Source, visit func(*T) error) error {
	return file.Read(func(name string, r io.Reader) error {
		text, err := textio.Decode(r)
		if err != nil {
			return textio.Errorf(name, 0, "%w", err)
		}
		offset, err := decodeItems(text, visit)
		if err != nil {
			return textio.Errorf(name, file.LineAt(offset), "%w", err)
		}
		return nil
	})
}

func decodeItems[T any](text io.Reader, visit func(*T) error) (offset int64, err error) {
	limited := &io.LimitedReader{R: text, N: maxFile}
	decoder := jsontext.NewDecoder(bufio.NewReaderSize(limited, 1<<16), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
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
		offset, err = syntax.ByteOffset, fmt.Errorf("not valid JSON: %w", syntax.Err)
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		err = fmt.Errorf("the value at %.60s is not of the kind that ip or lldpctl writes", meaning.JSONPointer)
	}
	switch {
	case limited.N == 0:
		err = fmt.Errorf("the file is larger than the limit of %d MiB", maxFile>>20)
	case err == io.EOF:
		err = nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON is cut off")
	}
	return offset, err
}

func (t *tableReader) readJSON(file *textio.Source) error {
	known := map[rawText][]int32{}
	return eachItem(file, func(item *jsonRoute) (err error) {
		route := stated{kind: item.Type, dst: item.Dst, table: textio.Printable(strings.Trim(string(item.Table), `"`)), metric: item.Metric,
			isV6: item.Pref != nil, hasID: item.ID != 0, selective: item.Encap == nil && (item.From != nil || item.Src != nil || item.TOS != nil)}
		if route.hops = known[item.NextHops]; item.NextHops == (rawText{}) && (item.Dev != "" || item.Gateway != "") {
			route.hops, err = t.hopsOf([]jsonHop{item.jsonHop})
		} else if route.hops == nil && item.NextHops != (rawText{}) {
			var hops []jsonHop
			if json.Unmarshal([]byte(item.NextHops.Value()), &hops, jsontext.AllowDuplicateNames(true)) != nil {
				return errors.New("the next hops are not as ip writes them")
			}
			route.hops, err = t.hopsOf(hops)
			known[item.NextHops] = route.hops
		}
		if err != nil {
			return err
		}
		return t.add(&route)
	})
}

func (t *tableReader) hopsOf(hops []jsonHop) (ids []int32, err error) {
	for _, h := range hops {
		hop := nextHop{dev: textio.Printable(h.Dev), dead: slices.Contains(h.Flags, "dead"), linkDown: slices.Contains(h.Flags, "linkdown"), encapsulated: h.Encap != nil}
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
