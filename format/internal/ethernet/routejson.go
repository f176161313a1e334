package ethernet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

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
	// NextHops are decoded once for all routes that have the same.
	NextHops jsontext.Value `json:"nexthops"`
}

// eachItem decodes the items of a list, or of several that follow each other. Some releases of ip repeat keys.
func eachItem[T any](name string, r io.Reader, visit func(*T) error) error {
	text, err := textio.ReadAll(name, r, maxFile)
	if err != nil {
		return err
	}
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
	offset := decoder.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, fmt.Errorf("not valid JSON: %w", syntax.Err)
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		err = fmt.Errorf("the value at %.60s is not of the kind that ip or lldpctl writes", meaning.JSONPointer)
	}
	if err == io.EOF {
		return nil
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the JSON is cut off")
	}
	return textio.Errorf(name, 1+bytes.Count(text[:min(int(offset), len(text))], []byte("\n")), "%w", err)
}

func (t *tableReader) readJSON(name string, r io.Reader) error {
	known := map[string][]int32{}
	return eachItem(name, r, func(item *jsonRoute) (err error) {
		route := stated{kind: item.Type, dst: item.Dst, table: textio.Printable(strings.Trim(string(item.Table), `"`)), metric: item.Metric,
			isV6: item.Pref != nil, hasID: item.ID != 0, selective: item.Encap == nil && (item.From != nil || item.Src != nil || item.TOS != nil)}
		if route.hops = known[string(item.NextHops)]; item.NextHops == nil && (item.Dev != "" || item.Gateway != "") {
			route.hops, err = t.hopsOf([]jsonHop{item.jsonHop})
		} else if route.hops == nil && item.NextHops != nil {
			var hops []jsonHop
			if json.Unmarshal(item.NextHops, &hops, jsontext.AllowDuplicateNames(true)) != nil {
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
