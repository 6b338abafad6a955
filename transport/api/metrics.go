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
	"docket/workers/loop"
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
		m.requests, projectionCollector{config.Views}, deliveryCollector{config.Webhooks}, workCollector{config.Workers},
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

var (
	waitingMetric = prometheus.NewDesc("docket_work_waiting", "Tasks that are due and have no slot.", []string{"kind"}, nil)
	oldestMetric  = prometheus.NewDesc("docket_work_oldest_waiting_seconds", "How long the oldest of them has waited.", []string{"kind"}, nil)
	runningMetric = prometheus.NewDesc("docket_work_running", "Tasks that this node is working on.", []string{"kind"}, nil)
	stuckMetric   = prometheus.NewDesc("docket_work_stuck", "Tasks whose last try failed.", []string{"kind"}, nil)
)

type workCollector struct{ workers *loop.Loop }

func (workCollector) Describe(out chan<- *prometheus.Desc) {
	out <- waitingMetric
	out <- oldestMetric
	out <- runningMetric
	out <- stuckMetric
}

func (w workCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), eventstore.Timeout)
	defer cancel()
	now := time.Now()
	for _, s := range w.workers.Stats(ctx) {
		out <- prometheus.MustNewConstMetric(waitingMetric, prometheus.GaugeValue, float64(s.Waiting), s.Kind)
		out <- prometheus.MustNewConstMetric(oldestMetric, prometheus.GaugeValue, max(0, now.Sub(cmp.Or(s.Since, now)).Seconds()), s.Kind)
		out <- prometheus.MustNewConstMetric(runningMetric, prometheus.GaugeValue, float64(s.Running), s.Kind)
		out <- prometheus.MustNewConstMetric(stuckMetric, prometheus.GaugeValue, float64(s.Stuck), s.Kind)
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
