package app

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/engine"
	"kiln/runtime/model"
)

type infoCommand struct {
	JSON bool `name:"json" help:"Print JSON."`
}

type info struct {
	model.Description
	Hash      string    `json:"hash"`
	TrainedOn data.Kind `json:"trained_on,omitempty"`
	Columns   []string  `json:"columns,omitempty"`
	Targets   []string  `json:"targets,omitempty"`
	ISA       string    `json:"isa"`
	Supported []string  `json:"supported_isas"`
}

func (c *infoCommand) Run(s *session) error {
	m, file, err := s.open()
	if err != nil {
		return err
	}
	defer m.Close()
	encoding := m.Encoding()
	about := info{
		Description: m.Describe(), Hash: model.Hash(s.Network, file), TrainedOn: encoding.Kind,
		ISA: m.ISA(), Supported: engine.Supported(s.Network.Programs),
	}
	if encoding.Table != nil {
		for _, column := range encoding.Table.Columns {
			about.Columns = append(about.Columns, column.Name)
		}
	}
	for _, target := range encoding.Targets {
		if target.Name != "" {
			about.Targets = append(about.Targets, target.Name)
		}
	}
	if c.JSON {
		return json.NewEncoder(s.stdout).Encode(about)
	}
	s.table(0, about.rows())
	return nil
}

func (i info) rows() [][]string {
	var rows [][]string
	add := func(key string, values ...string) {
		if text := plain(strings.Join(values, ", ")); text != "" {
			rows = append(rows, []string{key, text})
		}
	}
	add("name", i.Name)
	add("hash", i.Hash)
	add("task", string(i.Task))
	add("input", fmt.Sprint(i.InputShape))
	add("output", fmt.Sprint(i.OutputShape))
	add("parameters", strconv.Itoa(i.Parameters))
	add("precision", i.Precision)
	add("trained on", string(i.TrainedOn))
	add("columns", i.Columns...)
	add("classes", i.Classes...)
	add("targets", i.Targets...)
	add("kernels", i.ISA)
	add("available", i.Supported...)
	return rows
}
