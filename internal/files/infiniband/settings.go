package infiniband

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/textio"
)

// settingKeys are the settings of OpenSM that bear on a verdict or a plan, and by which its file is known.
var settingKeys = []string{
	"routing_engine", "max_op_vls", "ar_sl_mask", "event_plugin_name", "lfts_file",
	"lid_matrix_dump_file", "use_ucast_cache", "reassign_lids", "no_clients_rereg",
}

var (
	settingLine = textio.LazyRegexp(`(?m)^[ \t]*(` + strings.Join(settingKeys, "|") + `)[ \t]+\S`)
	// adaptiveWords are those of a .far file under another name, and of the logs of ibdiagnet and OpenSM.
	adaptiveWords = textio.LazyRegexp(`(?m)^Groups Definition:|Adaptive Routing is enabled on 0*[1-9]|` +
		`\bar_\w+ tables configured`)
	adaptiveEngine = textio.LazyRegexp(`(?i)\b(ar_\w+|dfp2?|kdor-hc|armgr)\b`)
)

// recognizeAside tells the kinds that say nothing alone. A plain search comes first, as the patterns are slow.
func recognizeAside(head []byte) Kind {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(head, []byte(word)) })
	}
	if has(settingKeys...) && settingLine().Match(head) {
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
	laneCap  int    // the lowest max_op_vls, or 0
	laneFile string // the file that states it
	loaded   string // the name of the file engine's tables
	all      opensm.Settings
}

func (s *settings) read(name string, r io.Reader) error {
	lines := newLines(name, r)
	namesEngine := false
	maskLine := 0 // where ar_sl_mask turns adaptive routing on for some SL
	if s.all == nil {
		s.all = opensm.Settings{}
	}
	for lines.Next() {
		key, value := cutSetting(lines.Text())
		s.all[key] = opensm.Setting{Key: key, Value: value, File: name, Line: lines.Number()}
		switch key {
		case "ar_sl_mask":
			if !isZero(value) {
				maskLine = lines.Number()
			}
		case "routing_engine":
			namesEngine = namesEngine || value != "(null)"
			s.noteEngine(name, lines.Number(), value)
		case "event_plugin_name":
			s.noteEngine(name, lines.Number(), value)
		case "lfts_file":
			s.loaded = filepath.Base(value)
		case "max_op_vls":
			if err := s.capLanes(name, value); err != nil {
				return lines.Errorf("%w", err)
			}
		}
	}

	// Only NVIDIA's OpenSM has that setting, and its default engine is adaptive.
	if maskLine > 0 && !namesEngine {
		s.adaptive = fmt.Sprintf("%s:%d sets ar_sl_mask, and leaves the routing engine at its default", name, maskLine)
	}
	return lines.Err()
}

// cutSetting takes a line of opensm.conf apart. The key is "" if it has no value.
func cutSetting(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	words := strings.Fields(line)
	if len(words) < 2 {
		return "", ""
	}
	return words[0], strings.Trim(strings.Join(words[1:], " "), `"'`)
}

func isZero(number string) bool {
	value, err := strconv.ParseUint(number, 0, 16)
	return err == nil && value == 0
}

// noteEngine looks for an adaptive one in a list of routing engines or plugins.
func (s *settings) noteEngine(file string, line int, list string) {
	if engine := adaptiveEngine().FindString(list); engine != "" {
		s.adaptive = fmt.Sprintf("%s:%d names %s", file, line, engine)
	}
}

func (s *settings) capLanes(file, value string) error {
	code, err := strconv.ParseUint(value, 0, 8)
	if err != nil || code == 0 {
		return fmt.Errorf("max_op_vls is a number from 1, not %.40q", value)
	}
	if s.laneCap == 0 || int(code) < s.laneCap {
		s.laneCap = int(code)
		s.laneFile = file
	}
	return nil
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
