package chart

import (
	"bytes"
	"fmt"
	"image/png"
	"testing"
)

func TestClipAbove(t *testing.T) {
	got := fmt.Sprint(clipAbove([]xy{{0, 20}, {2, 0}, {3, 0}, {7, 40}, {8, 30}}, 10))
	if want := "[[{0 20} {1 10}] [{4 10} {7 40} {8 30}]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPNG(t *testing.T) {
	f := &Figure{
		Title:   "one bar",
		Columns: 1,
		Panels:  []Panel{{Bars: true, Series: []Series{{Name: "min", Points: []Point{{Y: 1}}}}}},
	}
	var file bytes.Buffer
	if err := f.WritePNG(&file); err != nil {
		t.Fatal(err)
	}
	image, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	size := image.Bounds().Size()
	if red, _, _, _ := image.At(size.X/2, size.Y/2).RGBA(); colour(red>>8) != colours[0]>>16 {
		t.Errorf("the middle of the picture has red %x, and should be the bar", red>>8)
	}
}
