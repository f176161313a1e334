package iproute

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip link and ip address.

var (
	// linkHead has the name, any parent, the flags and the rest.
	linkHead = textio.LazyRegexp(`^\d+: (\S+?)(?:@([^\s@]+))?: <([^\s>]*)>(.*)`)
	// addressHead starts each line of ip -oneline address.
	addressHead = textio.LazyRegexp(`^\d+: (\S+) +(inet6? .*)`)
	// foreignParent stands for none, or for one in another namespace.
	foreignParent = textio.LazyRegexp(`^(?:NONE|if\d+)$`)
	wholeLinkLine = textio.LazyRegexp(`(?:>|forever|\dsec|brd [0-9a-f:]{17}|(?:altname|alias|parentdev|link-netns) .+` +
		`|(?:_size|_segs|queues|promiscuity|link-netnsid|qlen) \d+)$`)
)

// idleLineStarts begin the lines that say nothing of where frames go.
var idleLineStarts = setOf("valid_lft altname alias RX: TX: vf prog/xdp xdpgeneric xdpdrv xdpoffload family")

// linkTextReader gathers each interface from its own line and those below it.
type linkTextReader struct {
	*linkFile
	file  string
	lines *textio.Lines

	link     *printedLink // nil before the first
	linkLine int
	// mayNameKind says that no line has come yet which ip prints after the kind.
	mayNameKind bool
}

func readLinkText(sw *switchfile.Switch, file *textio.Source) error {
	return file.Read(func(name string, r io.Reader) error {
		t := &linkTextReader{linkFile: newLinkFile(sw), file: name, lines: newLines(name, r)}
		if err := eachLine(name, t.lines, wholeLinkLine, t.readLine); err != nil {
			return err
		}
		if err := t.finishLink(); err != nil {
			return err
		}
		t.finish()
		return nil
	})
}

func (t *linkTextReader) readLine(line []byte) error {
	text := string(line)
	// ip -oneline joins the lines of an interface by backslashes.
	head, joined, _ := strings.Cut(text, `\`)
	link, err := parseLinkHead(head)
	if err != nil {
		return err
	}
	if link == nil {
		return t.readBelowHead(text)
	}

	if err := t.finishLink(); err != nil {
		return err
	}
	t.link = link
	t.linkLine = t.lines.Number()
	t.mayNameKind = link.flags != nil
	for part := range strings.SplitSeq(joined, `\`) {
		if err := t.readDetail(strings.Fields(part)); err != nil {
			return err
		}
	}
	return nil
}

// parseLinkHead gives nil for a line that starts no interface.
func parseLinkHead(text string) (*printedLink, error) {
	if match := addressHead().FindStringSubmatch(text); match != nil {
		link := &printedLink{name: match[1]}
		return link, link.readAddress(strings.Fields(match[2]))
	}
	match := linkHead().FindStringSubmatch(text)
	if match == nil {
		return nil, nil
	}

	values := valuesAfter(strings.Fields(match[4]), "qdisc", "master", "state", "group", "protodown")
	link := &printedLink{
		name:        match[1],
		flags:       strings.Split(match[3], ","),
		master:      values["master"],
		state:       values["state"],
		isProtoDown: values["protodown"] == "on",
	}
	if !foreignParent().MatchString(match[2]) {
		link.parent = match[2]
	}
	return link, nil
}

// valuesAfter has the word after the first of each key.
func valuesAfter(words []string, keys ...string) map[string]string {
	values := map[string]string{}
	for i := 0; i+1 < len(words); i++ {
		key := words[i]
		if slices.Contains(keys, key) && values[key] == "" {
			i++
			values[key] = words[i]
		}
	}
	return values
}

// readBelowHead refuses what ip has not indented, as that is another command's output or a damaged line.
func (t *linkTextReader) readBelowHead(text string) error {
	if text == "" {
		return nil
	}
	start := t.lines.Untrimmed()[0]
	isIndented := start == ' ' || start == '\t'
	if t.link == nil || !isIndented {
		return errors.New("the line is not as `ip link` or `ip address` prints them")
	}
	return t.readDetail(strings.Fields(text))
}

func (t *linkTextReader) readDetail(words []string) error {
	if len(words) == 0 {
		return nil
	}
	link := t.link
	first := words[0]
	hardware, isHardware := strings.CutPrefix(first, "link/")
	memberKind, isMember := strings.CutSuffix(first, "_slave")
	mayNameKind := t.mayNameKind
	t.mayNameKind = false

	switch {
	case isHardware:
		link.hardware = hardware
		link.isProtoDown = link.isProtoDown || valuesAfter(words, "protodown")["protodown"] == "on"
		t.mayNameKind = mayNameKind
	case first == "inet" || first == "inet6":
		return link.readAddress(words)
	case isMember:
		link.memberKind = memberKind
		link.memberDetails = valuesAfter(words, "state", "mii_status", "table")
	case mayNameKind && !idleLineStarts[first]:
		link.kind = first
		link.details = valuesAfter(words, "dev", "id", "local", "remote", "table", "vlan_filtering", "min_links")
	}
	return nil
}

// readAddress takes "inet 10.0.0.1/24" or "inet 10.0.0.1 peer 10.0.0.2/32", and what follows.
func (p *printedLink) readAddress(words []string) error {
	if len(words) < 2 {
		return errNoValue(words[0])
	}
	local, length, _ := strings.Cut(words[1], "/")
	peer := ""
	if len(words) > 3 && words[2] == "peer" {
		peer, length, _ = strings.Cut(words[3], "/")
	}
	return p.addAddress(local, peer, length)
}

func (t *linkTextReader) finishLink() error {
	if t.link == nil {
		return nil
	}
	return atLine(t.file, t.linkLine, t.add(t.link))
}
