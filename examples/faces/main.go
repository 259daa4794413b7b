//go:build yunet

// Faces finds the faces in a picture, prints their boxes and draws them.
// The package yunet must be generated first, as docs/detection.md describes.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"

	"kiln/examples/faces/detect"
	"kiln/examples/faces/yunet"
)

var (
	output     = flag.String("o", "faces.png", "the PNG `file` to write")
	minScore   = flag.Float64("score", 0.7, "the least score of a face, from 0 to 1")
	maxOverlap = flag.Float64("overlap", 0.3, "the most that two faces may overlap, as intersection over union")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("faces: ")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: faces [-o FILE] [-score X] [-overlap X] PICTURE")
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	if !isShare(*minScore) || !isShare(*maxOverlap) {
		return errors.New("-score and -overlap are from 0 to 1")
	}
	picture, err := readPicture(path)
	if err != nil {
		return err
	}
	model, err := yunet.New()
	if err != nil {
		return err
	}
	defer model.Close()

	detector := Detector{Model: model, MinScore: float32(*minScore), MaxOverlap: float32(*maxOverlap)}
	faces, err := detector.Detect(picture)
	if err != nil {
		return err
	}
	for _, face := range faces {
		fmt.Printf("%.3f %v\n", face.Score, face.Box.Round())
	}
	return writePNG(*output, detect.Draw(picture, faces))
}

func isShare(x float64) bool { return x >= 0 && x <= 1 }

func readPicture(path string) (image.Image, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	picture, err := yunet.DecodeImage(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

func writePNG(path string, picture image.Image) error {
	var content bytes.Buffer
	if err := png.Encode(&content, picture); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o666)
}
