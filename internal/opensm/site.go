package opensm

import (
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
	// GroupsInDoubt says how those tables show that they are not whole, if they do.
	GroupsInDoubt string
	// Untold are the LIDs that have an owner, and on which some table is silent.
	Untold []fabric.Address
}

// LoadsMatrix reports whether the multicast trees come from a LID matrix in a file.
func (s *Site) LoadsMatrix() bool {
	return s.Settings.LoadsFiles() && s.NamesMatrix()
}

// NamesUnseenMatrix reports whether the file engine would load a LID matrix that the present trees need not show,
// as another engine may have built them.
func (s *Site) NamesUnseenMatrix() bool {
	return s.NamesMatrix() && s.Settings.NamesOtherEngine()
}

// NamesMatrix reports whether the file engine would load a LID matrix, if it ran.
func (s *Site) NamesMatrix() bool { return s.Settings.Text("lid_matrix_dump_file") != "" }
