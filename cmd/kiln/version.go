package main

import (
	"fmt"
	"runtime"
)

const version = "0.1.0"

type versionCommand struct{}

func (versionCommand) Run() error {
	fmt.Printf("kiln %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
