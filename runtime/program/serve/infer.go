package serve

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kiln/runtime/model"
)

func (s *Server) infer(x *exchange) (*reply, error) {
	return x.withBody(func(body []byte) (*reply, error) {
		request, tensors, err := x.parseInference(body)
		if err != nil {
			return nil, err
		}
		columns, err := x.columnsFor(request)
		if err != nil {
			return nil, err
		}
		each, err := x.samplesIn(tensors[0], s.inputs[0])
		if err != nil {
			return nil, err
		}
		count := 0
		var unusual []string
		err = x.forward(each, func(r model.Reply) error {
			count++
			for _, name := range r.Unusual {
				if !slices.Contains(unusual, name) {
					unusual = append(unusual, name)
				}
			}
			err := r.Err // a tensor has no place for an error
			for i := 0; i < len(columns) && err == nil; i++ {
				err = columns[i].add(columns[i].elements(r.Output, r.Prediction))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		return x.inferReply(request.ID, columns, count, unusual), nil
	})
}

// column is an output that a request wants, and its elements so far, encoded.
type column struct {
	output
	binary bool
	buffer
}

func (x *exchange) columnsFor(request *inferRequest) ([]*column, error) {
	all := x.server.outputs
	wanted, err := request.Outputs.items()
	if err != nil {
		return nil, err
	}
	if len(wanted) == 0 {
		for _, output := range all {
			wanted = append(wanted, &outputAsked{Name: output.Name})
		}
	}
	var columns []*column
	for _, asked := range wanted {
		i := slices.IndexFunc(all, func(o output) bool { return o.Name == asked.Name })
		if i < 0 {
			return nil, fmt.Errorf("the model has no output named %.80q; its metadata lists them", asked.Name)
		}
		if err := asked.Parameters.check(); err != nil {
			return nil, err
		}
		c := &column{all[i], request.Parameters.BinaryOutput, buffer{exchange: x}}
		if asked.Parameters.Binary != nil {
			c.binary = *asked.Parameters.Binary
		}
		if !slices.ContainsFunc(columns, func(other *column) bool { return other.Name == c.Name }) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// add appends one sample's elements.
func (c *column) add(elements any) error {
	if c.binary {
		return c.addBinary(elements)
	}
	list, err := json.Marshal(elements)
	if err != nil {
		return fmt.Errorf("output %q cannot be written in JSON, only as binary data: %w", c.Name, err)
	}
	if c.length > 0 {
		list[0] = ',' // the samples make one list, which inferReply ends
	}
	_, err = c.Write(list[:len(list)-1])
	return err
}

func (c *column) addBinary(elements any) error {
	texts, ok := elements.([]string)
	if !ok {
		return binary.Write(c, binary.LittleEndian, elements)
	}
	for _, text := range texts {
		if _, err := c.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)); err != nil {
			return err
		}
	}
	return nil
}

// inferReply puts the JSON around the columns, which are too large to copy.
func (x *exchange) inferReply(id string, columns []*column, samples int, unusual []string) *reply {
	var parameters map[string]string
	if unusual != nil {
		parameters = map[string]string{"unusual": strings.Join(unusual, ", ")}
	}
	head := [][]byte{openObject(struct {
		Model      string            `json:"model_name"`
		Version    string            `json:"model_version"`
		ID         string            `json:"id,omitempty"`
		Parameters map[string]string `json:"parameters,omitempty"`
	}{x.server.name(), modelVersion, id, parameters})}
	var tail [][]byte
	before := `,"outputs":[`
	for _, c := range columns {
		head = append(head, []byte(before), openObject(c.batch(samples)))
		if c.binary {
			head = append(head, fmt.Appendf(nil, `,"parameters":{"binary_data_size":%d}}`, c.length))
			tail = append(tail, c.pieces...)
		} else {
			head = append(append(append(head, []byte(`,"data":`)), c.pieces...), []byte("]}"))
		}
		before = ","
	}
	head = append(head, []byte("]}\n"))
	if tail == nil {
		return success(jsonType, head...)
	}
	x.writer.Header().Set(headerLength, strconv.Itoa(lengthOf(head)))
	return success(binaryType, append(head, tail...)...)
}

// openObject returns the JSON of a struct of strings and integers, without its closing brace.
func openObject(value any) []byte {
	text, _ := json.Marshal(value) // those always encode
	return text[:len(text)-1]
}
