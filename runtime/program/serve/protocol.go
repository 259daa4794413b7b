package serve

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"kiln/runtime/data"
)

// The REST form of the Open Inference Protocol (KServe v2).

// modelVersion is the one version that the protocol's paths may name.
const modelVersion = "1"

func (s *Server) routeInferenceProtocol(hash string) {
	const get, post = http.MethodGet, http.MethodPost
	ofModel := func(suffix string) []string {
		return []string{"/v2/models/{model}" + suffix, "/v2/models/{model}/versions/{version}" + suffix}
	}
	s.route("live", get, constant(map[string]any{"live": true}), "/v2/health/live")
	s.route("ready", get, constant(map[string]any{"ready": true}), "/v2/health/ready")
	s.route("server_metadata", get, constant(map[string]any{"name": "kiln", "version": hash, "extensions": []string{"binary_tensor_data"}}), "/v2", "/v2/{$}")
	s.route("model_ready", get, s.ifOurs(constant(map[string]any{"name": s.name(), "ready": true})), ofModel("/ready")...)
	s.route("model_metadata", get, s.ifOurs(constant(s.metadata())), ofModel("")...)
	s.route("infer", post, s.ifOurs(s.infer), ofModel("/infer")...)
}

func constant(value any) handler {
	body, err := json.Marshal(value)
	answer := success(jsonType, append(body, '\n'))
	return func(*exchange) (*reply, error) { return answer, err }
}

func (s *Server) name() string { return cmp.Or(s.about.Name, "model") }

// ifOurs refuses a path that names another model or version.
func (s *Server) ifOurs(next handler) handler {
	return func(x *exchange) (*reply, error) {
		if name := x.request.PathValue("model"); name != s.name() {
			return nil, statusError{http.StatusNotFound, fmt.Errorf("no model is named %.80q; this server has %q", name, s.name())}
		}
		if version := x.request.PathValue("version"); version != "" && version != modelVersion {
			return nil, statusError{http.StatusNotFound, fmt.Errorf("no version is named %.80q; this server has %q", version, modelVersion)}
		}
		return next(x)
	}
}

func (s *Server) metadata() map[string]any {
	ports := make([][]data.Port, len(s.outputs))
	for size, outputs := range s.outputs {
		for _, output := range outputs {
			ports[size] = append(ports[size], output.Port)
		}
	}
	inputs, outputs := describeAll(s.inputs), describeAll(ports)
	return map[string]any{"name": s.name(), "versions": []string{modelVersion}, "platform": "kiln", "inputs": inputs, "outputs": outputs}
}
