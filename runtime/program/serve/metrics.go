package serve

import (
	"bytes"
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// meters are a server's Prometheus metrics. No label comes from a request, so
// their number is bounded.
type meters struct {
	set     *metrics.Set
	samples *metrics.Counter
}

func newMeters(hash, isa string, memory *budget) *meters {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	info := fmt.Sprintf("kiln_model_info{hash=%q,isa=%q}", hash, isa)
	set.NewGauge(info, func() float64 { return 1 })
	set.NewGauge("kiln_request_memory_bytes", func() float64 { return float64(memory.inUse()) })
	return &meters{set: set, samples: set.NewCounter("kiln_samples_total")}
}

// endpoint returns the function that records each of an endpoint's requests.
func (m *meters) endpoint(name string) func(status int, start time.Time) {
	requests := func(status int) *metrics.Counter {
		return m.set.GetOrCreateCounter(fmt.Sprintf(`kiln_requests_total{endpoint=%q,code="%d"}`, name, status))
	}
	succeeded := requests(http.StatusOK)
	seconds := m.set.NewPrometheusHistogramExt(
		fmt.Sprintf("kiln_request_duration_seconds{endpoint=%q}", name),
		metrics.ExponentialBuckets(25e-6, 4, 11))
	return func(status int, start time.Time) {
		seconds.UpdateDuration(start)
		if status == http.StatusOK {
			succeeded.Inc()
		} else {
			requests(status).Inc()
		}
	}
}

func (m *meters) write(*exchange) (*reply, error) {
	var text bytes.Buffer
	m.set.WritePrometheus(&text)
	metrics.WriteProcessMetrics(&text)
	return success("text/plain; version=0.0.4; charset=utf-8", text.Bytes()), nil
}
