package opensm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
)

// Settings has the last line for each key, which is the one that OpenSM heeds.
type Settings map[string]Setting

// Setting is a line of opensm.conf.
type Setting struct {
	Key, Value string
	File       string
	Line       int
}

func (s Setting) String() string {
	return fmt.Sprintf("%s:%d sets %s %s", s.File, s.Line, s.Key, s.Value)
}

// Text is the value of a key, or "" if it is not set.
func (s Settings) Text(key string) string {
	if value := s[key].Value; value != "(null)" {
		return value
	}
	return ""
}

// IsOn reports whether a switch is set. OpenSM takes any other word than TRUE as off.
func (s Settings) IsOn(key string) bool { return s[key].Value == "TRUE" }

// Engines lists the routing engines in the order in which OpenSM tries them. It is nil without settings.
func (s Settings) Engines() []string {
	if s == nil {
		return nil
	}
	return strings.Fields(strings.ReplaceAll(cmp.Or(s.Text("routing_engine"), "minhop"), ",", " "))
}

// LoadsFiles reports whether the file engine is tried first.
func (s Settings) LoadsFiles() bool { return slices.Index(s.Engines(), "file") == 0 }

// NamesOtherEngine reports whether any engine but the file engine is listed.
func (s Settings) NamesOtherEngine() bool {
	return slices.ContainsFunc(s.Engines(), func(engine string) bool { return engine != "file" && engine != "no_fallback" })
}

// Obstacles lists the settings under which OpenSM would do harm if it were restarted on the file engine.
func (s Settings) Obstacles(f *fabric.Fabric) []string {
	var obstacles []string
	add := func(key, consequence string) {
		obstacles = append(obstacles, fmt.Sprintf("%v, so %s", s[key], consequence))
	}

	if s.IsOn("reassign_lids") {
		add("reassign_lids", "a restart of OpenSM may give the ports other LIDs")
	}
	if s.differsInLMC(f) {
		add("lmc", "a restart of OpenSM would give the hosts other LIDs than they have")
	}
	if s.IsOn("no_clients_rereg") && s.Text("sa_db_file") == "" {
		add("no_clients_rereg", "the hosts would not join their multicast groups again after a restart of OpenSM")
	}
	if s.IsOn("sm_inactive") {
		add("sm_inactive", "OpenSM would load nothing after a restart")
	}
	if s.Text("rch_policy_file") != "" {
		add("rch_policy_file", "routing chains would choose the engines, and the file engine may never run")
	}
	return obstacles
}

func (s Settings) differsInLMC(f *fabric.Fabric) bool {
	lmc, err := strconv.ParseUint(s.Text("lmc"), 0, 8)
	differs := func(host fabric.Terminal) bool { return uint64(host.LMC) != lmc }
	return err == nil && slices.ContainsFunc(f.Hosts(), differs)
}
