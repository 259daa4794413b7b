package app

import (
	"errors"
	"fmt"

	"kiln/runtime/model"
)

type selftestCommand struct{}

func (selftestCommand) Run(s *session) error {
	if s.flags.Weights != "" {
		return errors.New("the known answers are those of the built-in weights, so selftest does not take --weights")
	}
	m, file, err := s.open() // so that a set of kernels that was asked for, and is lacking, is an error
	if err != nil {
		return err
	}
	m.Close()
	outcomes, err := model.SelfTest(s.Network, file, s.Answers)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, outcome := range outcomes {
		row := []string{outcome.ISA, "ok", fmt.Sprintf("largest error %.1f%% of what is allowed", 100*outcome.Worst)}
		if outcome.Err != nil {
			row, err = []string{outcome.ISA, "FAIL", outcome.Err.Error()}, errors.New("the self-test failed")
		}
		rows = append(rows, row)
	}
	s.table(0, rows)
	return err
}
