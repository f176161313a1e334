package option

import (
	"fmt"
	"strings"
)

// flags spells each option as the commands do. It is here, and not with the
// commands, as the conditions in a stored file name flags whoever wrote it.
var flags = map[Name]string{
	Routing:         "--routing",
	Lanes:           "--lanes",
	Hosts:           "--hosts",
	Fail:            "--fail",
	LeaveOut:        "--leave-out",
	OFC:             "--ofc",
	Buffer:          "--buffer",
	Packet:          "--packet",
	LinkLatency:     "--link-latency",
	Subnets:         "--subnets",
	Settle:          "--settle",
	SwitchLIDs:      "--switch-lids",
	Multicast:       "--multicast",
	UnicastOnly:     "--multicast=false",
	LMC:             "--lmc",
	SL:              "--sl",
	MulticastSL:     "--multicast-sl",
	SLToVL:          "--sl-to-vl",
	IgnoreAbsent:    "--ignore-absent",
	AdaptiveRouting: "--adaptive-routing",
	Roots:           "--roots",
	Planned:         "--planned",

	RouteOneTree: "--lid-matrix",
	RouteRepair:  "--repair",
	RouteLeased:  "--ofc=leased",

	Format:  "--format",
	PortMap: "--port-map",

	FlowControl: "--flow-control",
	Certificate: "--certificate",

	SimOFC:     "--ofc",
	SimClasses: "--class",
	SimDetail:  "--channels",

	ChangeTo:             "--to",
	ChangeDrain:          "--drain",
	ChangeDirect:         "--direct",
	ChangePauseMulticast: "--pause-multicast",
	ChangeEffort:         "--effort",

	Plural: "flags",
}

// commands spells each job as a command line. A flag would go at the %s.
var commands = map[Job]string{
	Generate:    "`boomgate generate%s`",
	Route:       "`boomgate route%s`",
	Verify:      "`boomgate verify%s`",
	Save:        "`boomgate export%s`",
	LoadAndSave: "`boomgate export …%s`",
	ReadTrace:   "`sim --trace%s`",
	WholeResult: "verify --json%s",
	LoadHelp:    "`boomgate verify --help%s`",
	Provoke:     "`boomgate sim --provoke%s`",
}

// AsFlags rewrites the options and jobs in text as flags and commands, and leaves
// all else as it is. Neither spelling needs an escape, so text may be JSON or HTML.
func AsFlags(text string) string {
	if !strings.Contains(text, openQuote) {
		return text
	}

	pieces := strings.Split(text, openQuote)
	var out strings.Builder
	out.WriteString(pieces[0])
	for _, piece := range pieces[1:] {
		quoted, rest, closed := strings.Cut(piece, closeQuote)
		spelling, known := spell(quoted)
		if closed && known {
			out.WriteString(spelling + rest)
		} else {
			out.WriteString(openQuote + piece)
		}
	}
	return out.String()
}

// spell gives the command line for what stood between the quotes.
func spell(quoted string) (string, bool) {
	job, name, hasOption := strings.Cut(quoted, with)
	command, isJob := commands[Job(job)]
	if !isJob {
		return spellOption(quoted)
	}
	if !hasOption {
		return fmt.Sprintf(command, ""), true
	}
	flag, known := spellOption(name)
	return fmt.Sprintf(command, " "+flag), known
}

func spellOption(setting string) (string, bool) {
	if flag, known := flags[Name(setting)]; known {
		return flag, true
	}
	name, value, _ := strings.Cut(setting, "=")
	flag, known := flags[Name(name)]
	return flag + " " + value, known
}
