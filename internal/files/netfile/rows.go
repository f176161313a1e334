package netfile

import "github.com/boomgate/boomgate/internal/textio"

// maxRows bounds files of next hops, paths and flows.
const maxRows = 1 << 23

// eachRow blames the current line for what add returns, and refuses a table without rows.
func eachRow(rows *textio.Rows, add func() error) error {
	count := 0
	for ; rows.Next(); count++ {
		if count == maxRows {
			return rows.Errorf("more than the limit of %d rows", maxRows)
		}
		if err := add(); err != nil {
			return rows.Errorf("%w", err)
		}
	}
	if rows.Err() == nil && count == 0 {
		return rows.Errorf("the file has a header and no rows")
	}
	return rows.Err()
}
