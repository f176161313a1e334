package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
)

// willWrite checks, before the work, that a command can write these files, and that
// no two of its outputs are one file. Empty paths are ignored.
func (a *app) willWrite(paths ...string) error {
	for _, path := range paths {
		if err := a.addOutput(path); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) addOutput(path string) error {
	if path == safefile.Stdout {
		if a.json || a.dataOnStdout {
			return errors.New("standard output can carry one thing: a file, or --json; give the file a name")
		}
		a.dataOnStdout = true
	}
	if err := safefile.Probe(path); err != nil {
		return err
	}
	if path == "" || path == os.DevNull {
		return nil
	}
	return a.noteOutput(path)
}

// noteOutput refuses a file or a folder of images that could replace an earlier output, or be replaced by it.
func (a *app) noteOutput(path string) error {
	isSame := func(other string) bool { return absolute(other) == absolute(path) }
	if slices.ContainsFunc(a.outputs, isSame) {
		return fmt.Errorf("%s is named for two outputs, and one would replace the other", path)
	}
	for _, other := range a.outputs {
		if isImageIn(other, path) || isImageIn(path, other) {
			return fmt.Errorf("%s and %s are both outputs, and a router's image could replace the file", other, path)
		}
	}
	a.outputs = append(a.outputs, path)
	return nil
}

// isImageIn reports whether a path is named like the images that are written into a folder.
func isImageIn(folder, path string) bool {
	return filepath.Dir(absolute(path)) == absolute(folder) && filepath.Ext(path) == ".memh"
}

func absolute(path string) string {
	full, _ := filepath.Abs(path)
	return full
}

// spare refuses to go on if an output would replace one of these inputs.
func (a *app) spare(inputs ...string) error {
	for _, output := range a.outputs {
		if err := safefile.Spare(output, inputs...); err != nil {
			return err
		}
	}
	return nil
}

// spareFiles is spare for the files of a design.
func (a *app) spareFiles(inputs []boomgate.InputFile) error {
	for _, input := range inputs {
		if err := a.spare(input.Path); err != nil {
			return err
		}
	}
	return nil
}
