package infiniband

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

var (
	settingLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*(routing_engine|max_op_vls|ar_sl_mask|event_plugin_name|lfts_file)[ \t]+\S`)
	})
	// adaptiveWords are those of a .far file under another name, and of the logs of ibdiagnet and OpenSM.
	adaptiveWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^Groups Definition:|Adaptive Routing is enabled on 0*[1-9]|\bar_\w+ tables configured`)
	})
	adaptiveEngine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(ar_\w+|dfp2?|kdor-hc|armgr)\b`) })
)

func recognizeAside(head []byte) Kind {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(head, []byte(word)) })
	}
	if has("routing_engine", "max_op_vls", "ar_sl_mask", "event_plugin_name", "lfts_file") && settingLine().Match(head) {
		return Settings
	}
	if has("Groups Definition", "Adaptive Routing", "tables configured") && adaptiveWords().Match(head) {
		return AdaptiveSign
	}
	return ""
}

// settings is what opensm.conf, and other files aside, say of the subnet.
type settings struct {
	adaptive string // how it shows that adaptive routing is on
	laneCap  int    // in OpenSM's code, or 0
	laneFile string
	loaded   string // the name of the file engine's tables
}

func (s *settings) read(name string, r io.Reader) error {
	lines := newLines(name, r)
	hasEngine := false
	mask := 0
	for lines.Next() {
		text, _, _ := strings.Cut(lines.Text(), "#")
		words := strings.Fields(text)
		if len(words) < 2 {
			continue
		}
		switch value := strings.Trim(strings.Join(words[1:], " "), `"'`); words[0] {
		case "ar_sl_mask":
			if levels, err := strconv.ParseUint(value, 0, 16); err != nil || levels != 0 {
				mask = lines.Number()
			}
		case "routing_engine", "event_plugin_name":
			hasEngine = hasEngine || words[0] == "routing_engine" && value != "(null)"
			if engine := adaptiveEngine().FindString(value); engine != "" {
				s.adaptive = fmt.Sprintf("%s:%d names %s", name, lines.Number(), engine)
			}
		case "lfts_file":
			s.loaded = filepath.Base(value)
		case "max_op_vls":
			code, err := strconv.ParseUint(value, 0, 8)
			if err != nil || code == 0 {
				return lines.Errorf("max_op_vls is a number from 1, not %.40q", value)
			}
			if s.laneCap == 0 || int(code) < s.laneCap {
				s.laneCap, s.laneFile = int(code), name
			}
		}
	}
	// Only NVIDIA's OpenSM has that setting, and its default engine is adaptive.
	if mask > 0 && !hasEngine {
		s.adaptive = fmt.Sprintf("%s:%d sets ar_sl_mask, and leaves the routing engine at its default", name, mask)
	}
	return lines.Err()
}

// LogsAdaptivity reads a whole log, whose telling line may be anywhere.
func LogsAdaptivity(name string, r io.Reader) (bool, error) {
	lines := newLines(name, r)
	for lines.Next() {
		if recognizeAside(lines.Bytes()) == AdaptiveSign {
			return true, nil
		}
	}
	return false, lines.Err()
}

// Static is the caveat of every verdict on a subnet's tables, unless it covers adaptive routing.
var Static = route.Caveat{Assumed: "adaptive routing is off, so that the switches forward by their tables alone"}

func (j *joiner) noteAdaptivity() {
	switch sign := j.settings.adaptive; {
	case j.opt.AdaptiveRouting == "off":
		j.assume("adaptive routing is off, as %s says%s", option.AdaptiveRouting, map[bool]string{true: ", although " + sign}[sign != ""])
	case j.opt.AdaptiveRouting != "":
	case sign == "":
		j.Scope.Caveats = append(j.Scope.Caveats, Static)
	default:
		j.Scope.IfRerouted = append(j.Scope.IfRerouted, route.Caveat{Assumed: Static.Assumed + ", although " + sign})
		j.Scope.Caveats = append(j.Scope.Caveats, Gap{
			Proof:    true,
			OfRoutes: true,
			Assumed:  "the switches forward by their tables alone",
			Missing:  "adaptive routing is on, since " + sign,
			Supply:   fmt.Sprintf("Cover every port that it may pick with %s or min-hop, or give %s if it is off.", option.AdaptiveRouting.Is("up-down"), option.AdaptiveRouting.Is("off")),
		})
	}
}
