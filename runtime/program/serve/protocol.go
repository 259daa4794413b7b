package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"kiln/runtime/model"
)

// The REST form of the Open Inference Protocol (KServe v2).

// modelVersion is the one version that the protocol's paths may name.
const modelVersion = "1"

func (s *Server) routeInferenceProtocol(hash string) {
	ofModel := func(method, suffix string) []string {
		return []string{method + " /v2/models/{model}" + suffix, method + " /v2/models/{model}/versions/{version}" + suffix}
	}
	s.route("live", constant(map[string]any{"live": true}), "GET /v2/health/live")
	s.route("ready", constant(map[string]any{"ready": true}), "GET /v2/health/ready")
	s.route("server_metadata", constant(map[string]any{"name": "kiln", "version": hash, "extensions": []string{}}), "GET /v2", "GET /v2/{$}")
	s.route("model_ready", s.ifOurs(constant(map[string]any{"name": s.name(), "ready": true})), ofModel("GET", "/ready")...)
	s.route("model_metadata", s.ifOurs(constant(s.metadata())), ofModel("GET", "")...)
	s.route("infer", s.ifOurs(s.infer), ofModel("POST", "/infer")...)
}

func constant(value any) handler {
	return func(w http.ResponseWriter, _ *http.Request) error { return sendJSON(w, value) }
}

func (s *Server) name() string {
	if s.about.Name == "" {
		return "model"
	}
	return s.about.Name
}

// ifOurs refuses a path that names another model or version.
func (s *Server) ifOurs(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if name := r.PathValue("model"); name != s.name() {
			return statusError{http.StatusNotFound, fmt.Errorf("no model is named %q; this server has %q", name, s.name())}
		}
		if version := r.PathValue("version"); version != "" && version != modelVersion {
			return statusError{http.StatusNotFound, fmt.Errorf("no version is named %q; this server has %q", version, modelVersion)}
		}
		return next(w, r)
	}
}

func (s *Server) metadata() map[string]any {
	var outputs []tensor
	for _, output := range s.outputs() {
		outputs = append(outputs, output.describe(anySamples))
	}
	return map[string]any{
		"name":     s.name(),
		"versions": []string{modelVersion},
		"platform": "kiln",
		"inputs":   []tensor{{Name: "input", Datatype: "FP32", Shape: batchOf(anySamples, s.about.InputShape)}},
		"outputs":  outputs,
	}
}

type inferRequest struct {
	ID      string  `json:"id"`
	Inputs  []input `json:"inputs"`
	Outputs []struct {
		Name string `json:"name"`
	} `json:"outputs"`
}

type inferResponse struct {
	Model   string   `json:"model_name"`
	Version string   `json:"model_version"`
	ID      string   `json:"id,omitempty"`
	Outputs []tensor `json:"outputs"`
}

func (s *Server) infer(w http.ResponseWriter, r *http.Request) error {
	response := inferResponse{Model: s.name(), Version: modelVersion}
	err := s.withBody(w, r, func(ctx context.Context, body []byte) error {
		var request inferRequest
		if err := json.Unmarshal(body, &request); err != nil {
			return fmt.Errorf("the body is not an inference request: %w", err)
		}
		if len(request.Inputs) != 1 {
			return fmt.Errorf("the model has 1 input, but the request has %d", len(request.Inputs))
		}
		wanted, err := s.requestedOutputs(request)
		if err != nil {
			return err
		}
		each, err := s.samplesIn(request.Inputs[0])
		if err != nil {
			return err
		}
		response.ID = request.ID
		response.Outputs, err = s.compute(ctx, each, wanted)
		return err
	})
	if err != nil {
		return err
	}
	return sendJSON(w, response)
}

func (s *Server) compute(ctx context.Context, each samples, wanted []output) ([]tensor, error) {
	columns := make([][]any, len(wanted))
	count := 0
	err := s.forward(ctx, each, func(values []float32) error {
		count++
		prediction, err := s.model.Interpret(values)
		if err != nil {
			return fmt.Errorf("sample %d: %w", count, err)
		}
		for i, output := range wanted {
			columns[i] = output.appendSample(columns[i], values, prediction)
		}
		return nil
	})
	tensors := make([]tensor, len(wanted))
	for i, output := range wanted {
		tensors[i] = output.describe(count)
		tensors[i].Data = columns[i]
	}
	return tensors, err
}

// output is a tensor that the model can answer with.
type output struct {
	name, datatype string
	shape          []int // of one sample
	appendSample   func(column []any, lastLayer []float32, p model.Prediction) []any
}

func (o output) describe(samples int) tensor {
	return tensor{Name: o.name, Datatype: o.datatype, Shape: batchOf(samples, o.shape)}
}

// outputs lists the last layer's values, then the parts of a prediction.
func (s *Server) outputs() []output {
	outputs := []output{{"output", "FP32", s.about.OutputShape, func(column []any, values []float32, _ model.Prediction) []any {
		return appendEach(column, values)
	}}}
	if s.about.Task == model.Regress {
		return append(outputs, output{"value", "FP32", s.about.OutputShape, func(column []any, _ []float32, p model.Prediction) []any {
			return appendEach(column, p.Values)
		}})
	}
	return append(outputs,
		output{"label", "BYTES", nil, func(column []any, _ []float32, p model.Prediction) []any {
			return append(column, p.Label)
		}},
		output{"probabilities", "FP32", []int{len(s.about.Classes)}, func(column []any, _ []float32, p model.Prediction) []any {
			return appendEach(column, p.Scores)
		}})
}

func appendEach(column []any, values []float32) []any {
	for _, value := range values {
		column = append(column, value)
	}
	return column
}

func (s *Server) requestedOutputs(request inferRequest) ([]output, error) {
	all := s.outputs()
	if len(request.Outputs) == 0 {
		return all, nil
	}
	var wanted []output
	for _, asked := range request.Outputs {
		named := func(o output) bool { return o.name == asked.Name }
		i := slices.IndexFunc(all, named)
		if i < 0 {
			return nil, fmt.Errorf("the model has no output named %q; its metadata lists them", asked.Name)
		}
		if !slices.ContainsFunc(wanted, named) {
			wanted = append(wanted, all[i])
		}
	}
	return wanted, nil
}
