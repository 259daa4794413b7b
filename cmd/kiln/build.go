package main

type buildCommand struct {
	modelFlags
	Output string `required:"" short:"o" placeholder:"FILE" help:"The program to write, for GOOS and GOARCH."`
}

func (c *buildCommand) Run() error {
	if err := checkDistinct(c.Output, c.Spec, c.Weights); err != nil {
		return err
	}
	model, err := c.load()
	if err != nil {
		return err
	}
	return model.Build(c.Output)
}
