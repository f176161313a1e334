package iproute

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip -json link and ip -json address.

type jsonLink struct {
	Index       int      `json:"ifindex"`
	Name        string   `json:"ifname"`
	Parent      string   `json:"link"`
	Master      string   `json:"master"`
	Flags       []string `json:"flags"`
	State       string   `json:"operstate"`
	BridgeState string   `json:"state"`
	IsProtoDown bool     `json:"proto_down"`
	Hardware    string   `json:"link_type"`
	Info        struct {
		Kind          string                    `json:"info_kind"`
		Details       map[string]jsontext.Value `json:"info_data"`
		MemberKind    string                    `json:"info_slave_kind"`
		MemberDetails map[string]jsontext.Value `json:"info_slave_data"`
	} `json:"linkinfo"`
	Addresses []struct {
		Family string         `json:"family"`
		Local  string         `json:"local"`
		Peer   string         `json:"address"`
		Length jsontext.Value `json:"prefixlen"`
	} `json:"addr_info"`
}

func readLinkJSON(sw *switchfile.Switch, file *textio.Source) error {
	links := newLinkFile(sw)
	err := switchfile.EachItem(file, nil, func(item *jsonLink) error {
		link, err := item.printed()
		if err != nil {
			return err
		}
		// ip leaves an empty item for each interface that a filter has passed over.
		isEmpty := item.Index == 0 && item.Name == "" && item.Flags == nil && link.addresses == nil
		if isEmpty {
			return nil
		}
		return links.add(link)
	})
	links.finish()
	return err
}

func (j *jsonLink) printed() (*printedLink, error) {
	link := &printedLink{
		name:          j.Name,
		parent:        j.Parent,
		master:        j.Master,
		flags:         j.Flags,
		state:         cmp.Or(j.State, j.BridgeState),
		isProtoDown:   j.IsProtoDown,
		hardware:      j.Hardware,
		kind:          j.Info.Kind,
		details:       asText(j.Info.Details),
		memberKind:    j.Info.MemberKind,
		memberDetails: asText(j.Info.MemberDetails),
	}
	for _, address := range j.Addresses {
		isIP := address.Family == "inet" || address.Family == "inet6" || address.Family == "" && address.Local != ""
		if !isIP {
			continue
		}
		if err := link.addAddress(address.Local, address.Peer, textOf(address.Length)); err != nil {
			return nil, err
		}
	}
	return link, nil
}

func asText(values map[string]jsontext.Value) map[string]string {
	texts := make(map[string]string, len(values))
	for key, value := range values {
		texts[key] = textOf(value)
	}
	return texts
}
