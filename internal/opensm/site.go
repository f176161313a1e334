package opensm

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
)

// Site is what the dumps of a subnet say of its manager, beyond the tables.
type Site struct {
	// Managers are the LIDs of the ports on which a subnet manager runs, as far as the files show.
	Managers []fabric.Address
	// Settings are those of opensm.conf. They are nil if it is not given.
	Settings Settings
	// ListsGroups says that multicast tables are given, though they may be empty.
	ListsGroups bool
	// Untold are the LIDs that have an owner, and on which some table is silent.
	Untold []fabric.Address
}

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
