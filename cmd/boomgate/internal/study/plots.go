package study

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/report"
	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// plot is one of the paper's figures, and the name of its file.
type plot struct {
	name   string
	figure func() (*chart.Figure, error)
}

func (m measured) plots() []plot {
	return []plot{
		{name: "latency", figure: m.latencyFigure},
		{name: "packets", figure: m.packetFigure},
		{name: "buffers", figure: m.bufferFigure},
		{name: "applications", figure: m.applicationFigure},
	}
}

// latencyFigure sets the worst source's throughput beside latency, since the mean hides starvation.
func (m measured) latencyFigure() (*chart.Figure, error) {
	curves := slices.Clone(m.uniform)
	for _, traffic := range []sim.Pattern{sim.NextRouter, worstTraffic} {
		for _, c := range m.uniform {
			curves = append(curves, m.worstCaseCurve(traffic, schemeOf(c)))
		}
	}
	return report.Plot(curves, report.View{X: "load", Y: []string{"latency", "accepted_min"}})
}

func (m measured) packetFigure() (*chart.Figure, error) {
	return report.Plot(m.packets, report.View{X: "packet", Y: []string{"accepted_min"}})
}

func (m measured) applicationFigure() (*chart.Figure, error) {
	return report.Plot(m.applications, report.View{})
}

// bufferFigure shows what a buffer's size buys, and below it how much of each lane is used.
func (m measured) bufferFigure() (*chart.Figure, error) {
	curves := slices.Clone(m.buffers)
	for i := range curves {
		curves[i].Buffer *= lanesOf(curves[i].Routing)
	}
	f, err := report.Plot(curves, report.View{X: "buffer", Y: []string{"accepted", "accepted_min"}})
	if err != nil {
		return nil, err
	}
	for i := range f.Panels {
		f.Panels[i].X.Label = memoryLabel
	}

	nextRouter := slices.DeleteFunc(slices.Clone(m.worstCase), func(c sweep.Curve) bool {
		return c.Traffic != string(sim.NextRouter)
	})
	f.Panels = append(f.Panels, laneUse(m.uniform, highUniformLoad), laneUse(nextRouter, highNextRouterLoad))
	return f, nil
}

// memoryLabel is the axis on which schemes with different numbers of lanes are compared.
const memoryLabel = "buffer behind a channel, over all lanes (flits)"

// High loads that the good schemes still carry. Every scale measures them.
const (
	highUniformLoad    = 0.9
	highNextRouterLoad = 0.3
)

// laneUse has a bar for each lane of each scheme.
func laneUse(curves []sweep.Curve, load float64) chart.Panel {
	panel := chart.Panel{
		Title: fmt.Sprintf("%s at load %g, %d flits a lane", curves[0].Traffic, load, curves[0].Buffer),
		Y:     chart.Axis{Label: "mean credits in use on a lane"},
		Bars:  true,
	}
	for _, c := range curves {
		point, _ := c.At(load)
		for lane, inUse := range point.Lanes {
			s := chart.Series{Name: schemeOf(c), Points: []chart.Point{{Y: inUse}}}
			if len(point.Lanes) > 1 {
				s.Part = fmt.Sprintf("lane %d", lane)
			}
			panel.Series = append(panel.Series, s)
		}
	}
	return panel
}
