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

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{axis: Axis{}, values: []float64{3, 42}, want: "[0 10 20 30 40]"},
		{axis: Axis{Max: 12}, values: []float64{3, 42}, want: "[0 2 4 6 8 10 12]"},
		{axis: Axis{Log: true}, values: []float64{64, 8, 64, 512}, want: "[8 64 512]"},
		{axis: Axis{Log: true}, values: []float64{1.5, 60}, want: "[2 5 10 20 50]"},
	} {
		if got := fmt.Sprint(c.axis.fit(c.values, 1).ticks); got != c.want {
			t.Errorf("%+v has the ticks %s, want %s", c.axis, got, c.want)
		}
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
	red, _, _, _ := image.At(size.X/2, size.Y/2).RGBA()
	if colour(red>>8) != colours[0]>>16 {
		t.Errorf("the middle of the picture has red %x, and should be the bar", red>>8)
	}
}
