package api

import (
	"cmp"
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
		m.requests, gauges(config.projectionGauges), gauges(config.deliveryGauges), gauges(config.workGauges),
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

// gauges is a collector that reads its values at each scrape. It describes none beforehand, which the registry allows.
type gauges func(ctx context.Context, set setGauge)

type setGauge func(name, help string, value float64, labels prometheus.Labels)

func (gauges) Describe(chan<- *prometheus.Desc) {}

func (read gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), eventstore.Timeout)
	defer cancel()
	read(ctx, func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	})
}

func (c Config) projectionGauges(ctx context.Context, set setGauge) {
	statuses, err := c.Views.Statuses(ctx)
	set("docket_database_up", "1 if the log and the read models can be reached.", oneIf(err == nil), nil)
	for _, s := range statuses.Items {
		set("docket_projection_lag", "Events that a projection has yet to apply.", float64(s.Lag), prometheus.Labels{"projection": s.Name})
		for _, state := range []projector.State{projector.Live, projector.Rebuilding, projector.Failed} {
			of := prometheus.Labels{"projection": s.Name, "state": string(state)}
			set("docket_projection_state", "1 for the state that a projection is in.", oneIf(s.State == state), of)
		}
	}
}

func (c Config) deliveryGauges(ctx context.Context, set setGauge) {
	list, _ := c.Webhooks.Deliveries(ctx, access.System, projections.Page{Limit: new(1000)}) // docket_database_up says if this failed
	for _, s := range list.Items {
		of := prometheus.Labels{"subscription": string(s.ID)}
		set("docket_delivery_lag", "Events in the log that a subscription has not got past.", float64(s.Lag), of)
		set("docket_delivery_failures", "A subscription's failures in a row.", float64(s.Failures), of)
		set("docket_delivery_ended", "1 if a subscription's receiver has ended it with 410 Gone.", oneIf(s.State == webhooks.Ended), of)
	}
}

func (c Config) workGauges(ctx context.Context, set setGauge) {
	now := time.Now()
	for _, s := range c.Workers.Stats(ctx) {
		of := prometheus.Labels{"kind": s.Kind}
		set("docket_work_waiting", "Tasks that are due and have no slot.", float64(s.Waiting), of)
		set("docket_work_oldest_waiting_seconds", "How long the oldest task that is due has waited for a slot.", max(0, now.Sub(cmp.Or(s.Since, now)).Seconds()), of)
		set("docket_work_running", "Tasks that this node is working on.", float64(s.Running), of)
		set("docket_work_stuck", "Tasks whose last try failed.", float64(s.Stuck), of)
	}
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
