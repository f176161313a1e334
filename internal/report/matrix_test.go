package report

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

func TestMergedCellsShowTheWorst(t *testing.T) {
	for _, c := range []struct {
		lowIsWorst bool
		odd        float64 // one value among many of 5
		shade      uint8
	}{
		{lowIsWorst: true, odd: 1, shade: 1},
		{lowIsWorst: false, odd: 9, shade: shades},
	} {
		m := matrix{rows: 3 * mostPixels, columns: 1, lowIsWorst: c.lowIsWorst}
		m.at = func(row, _ int) (float64, bool) {
			if row == 3*100+1 {
				return c.odd, true
			}
			return 5, true
		}

		h := m.heatMap()
		_, encoded, _ := strings.Cut(string(h.Image), ",")
		picture := testenv.Must(png.Decode(bytes.NewReader(testenv.Must(base64.StdEncoding.DecodeString(encoded)))))
		shade := picture.(*image.Paletted).ColorIndexAt(0, 100)
		if shade != c.shade || !strings.Contains(h.Merged, "3×1 cells") {
			t.Errorf("the value %v is shown in shade %d, with the note %q", c.odd, shade, h.Merged)
		}
	}
}

func TestAHistogramCountsEachValueOnce(t *testing.T) {
	values := []float64{3, 3, 4, 7, 3}
	m := matrix{rows: 1, columns: len(values)}
	m.at = func(_, column int) (float64, bool) { return values[column], true }

	var titles []string
	for _, b := range m.histogram("paths", "channels").Bars {
		titles = append(titles, b.Title)
	}
	want := []string{"from 3: 3 channels", "from 4: 1 channels", "from 7: 1 channels"}
	if !slices.Equal(titles, want) {
		t.Errorf("the bars are %q", titles)
	}
}

func TestAnEmptyMatrixHasNoPictures(t *testing.T) {
	m := matrix{rows: 2, columns: 2, at: func(_, _ int) (float64, bool) { return 0, false }}
	if m.heatMap() != nil || m.histogram("paths", "channels") != nil {
		t.Error("it has one")
	}
}
