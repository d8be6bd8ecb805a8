package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"agentgate/internal/server/store"
)

// No label holds anything that a caller chose.
type metrics struct {
	handler                  http.Handler
	asked                    prometheus.Counter
	settled, pushes, refused *prometheus.CounterVec
	waiting                  prometheus.Gauge
	answerTime               prometheus.Histogram
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counters := func(name, help, label string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	return &metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		asked:   with.NewCounter(prometheus.CounterOpts{Name: "gate_questions_asked_total", Help: "Questions and notices received."}),
		settled: counters("gate_questions_settled_total", "Questions settled, by outcome.", "status"),
		pushes:  counters("gate_pushes_total", "Web Push messages, by result.", "result"),
		refused: counters("gate_requests_refused_total", "Requests refused or failed, by HTTP status.", "code"),
		waiting: with.NewGauge(prometheus.GaugeOpts{Name: "gate_waiting_hooks", Help: "Requests now waiting for an answer."}),
		answerTime: with.NewHistogram(prometheus.HistogramOpts{
			Name: "gate_answer_seconds", Help: "Time from a question to a person's answer.", Buckets: []float64{2, 5, 10, 20, 45, 120, 600},
		}),
	}
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request, _ store.Machine) error {
	m.handler.ServeHTTP(w, r)
	return nil
}
