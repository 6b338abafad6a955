package api

import (
	"context"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"docket/domain/access"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/projections"
	"docket/projections/projector"
	"docket/workers/webhooks"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics(config Config) *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "docket_http_request_duration_seconds", Help: "How long requests took, by route and status.",
			Buckets: []float64{.001, .005, .025, .1, .5, 2.5, 10},
		}, []string{"route", "status"}),
	}
	m.registry.MustRegister(
		m.requests, projectionCollector{config.Views}, deliveryCollector{config.Webhooks},
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "docket_live_sockets", Help: "Open websockets."},
			func() float64 { return float64(config.Live.Sockets()) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "docket_seal_broken", Help: "1 if the log is at odds with its seal."},
			func() float64 { return oneIf(config.Seal.Status().State == seal.Broken) }),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return m
}

func (m *metrics) request(c *gin.Context, took time.Duration) {
	route := "unknown" // a caller's own paths and methods must not become labels
	if c.FullPath() != "" {
		route = c.Request.Method + " " + c.FullPath()
	}
	m.requests.WithLabelValues(route, strconv.Itoa(c.Writer.Status())).Observe(took.Seconds())
}

var (
	lagMetric   = prometheus.NewDesc("docket_projection_lag", "Events that a projection has yet to apply.", []string{"projection"}, nil)
	stateMetric = prometheus.NewDesc("docket_projection_state", "1 for the state that a projection is in.", []string{"projection", "state"}, nil)
	upMetric    = prometheus.NewDesc("docket_database_up", "1 if the log and the read models can be reached.", nil, nil)
)

type projectionCollector struct{ views *projections.Views }

func (projectionCollector) Describe(out chan<- *prometheus.Desc) {
	out <- lagMetric
	out <- stateMetric
	out <- upMetric
}

func (p projectionCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), eventstore.Timeout)
	defer cancel()
	statuses, err := p.views.Statuses(ctx)
	out <- flag(upMetric, err == nil)
	for _, s := range statuses.Items {
		out <- prometheus.MustNewConstMetric(lagMetric, prometheus.GaugeValue, float64(s.Lag), s.Name)
		for _, state := range []projector.State{projector.Live, projector.Rebuilding, projector.Failed} {
			out <- flag(stateMetric, s.State == state, s.Name, string(state))
		}
	}
}

var (
	deliveryLagMetric      = prometheus.NewDesc("docket_delivery_lag", "Events in the log that a subscription has not got past.", []string{"subscription"}, nil)
	deliveryFailuresMetric = prometheus.NewDesc("docket_delivery_failures", "A subscription's failures in a row.", []string{"subscription"}, nil)
	deliveryEndedMetric    = prometheus.NewDesc("docket_delivery_ended", "1 if a subscription's receiver has ended it with 410 Gone.", []string{"subscription"}, nil)
)

type deliveryCollector struct{ webhooks *webhooks.Sender }

func (deliveryCollector) Describe(out chan<- *prometheus.Desc) {
	out <- deliveryLagMetric
	out <- deliveryFailuresMetric
	out <- deliveryEndedMetric
}

func (d deliveryCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), eventstore.Timeout)
	defer cancel()
	list, _ := d.webhooks.Deliveries(ctx, access.System, projections.Page{Limit: new(1000)}) // docket_database_up says if this failed
	for _, s := range list.Items {
		out <- prometheus.MustNewConstMetric(deliveryLagMetric, prometheus.GaugeValue, float64(s.Lag), string(s.ID))
		out <- prometheus.MustNewConstMetric(deliveryFailuresMetric, prometheus.GaugeValue, float64(s.Failures), string(s.ID))
		out <- flag(deliveryEndedMetric, s.State == webhooks.Ended, string(s.ID))
	}
}

func flag(metric *prometheus.Desc, set bool, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, oneIf(set), labels...)
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
