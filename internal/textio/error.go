package textio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Error is a fault in a user's file. Line is 0 when no one line is at fault.
type Error struct {
	File  string
	Line  int
	Cause error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Errorf makes an Error.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Cause: fmt.Errorf(format, args...)}
}

// readError words a failure of the bytes themselves.
func readError(file string, line int, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed file is cut off")
	}
	return &Error{File: file, Line: line, Cause: err}
}
