package images

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
)

// format is a kind of picture file. The list is kiln's own and not package
// image's, to which a program may add decoders that read the same files otherwise.
type format struct {
	name   string
	starts []string // '?' is any byte
	config func([]byte) (image.Config, error)
	decode func([]byte, image.Config) (image.Image, error) // nil if the format is known only to be refused
	exif   func([]byte) []byte                             // finds the EXIF block
}

const readable = "PNG, JPEG, GIF, BMP, TIFF or WebP"

var formats = []format{
	{"PNG", []string{pngStart}, header(png.DecodeConfig), plainly(png.Decode), exifOfPNG},
	{"JPEG", []string{"\xff\xd8"}, header(jpeg.DecodeConfig), plainly(jpeg.Decode), exifOfJPEG},
	{"GIF", []string{"GIF8?a"}, header(gif.DecodeConfig), decodeGIF, nil},
	{"BMP", []string{"BM????\x00\x00\x00\x00"}, header(bmp.DecodeConfig), decodeBMP, nil},
	{"TIFF", []string{"II*\x00", "MM\x00*"}, tiffConfig, decodeTIFF, func(content []byte) []byte { return content }},
	{"WebP", []string{"RIFF????WEBPVP8"}, header(webp.DecodeConfig), decodeWebP, exifOfWebP},
	{name: "BigTIFF", starts: []string{"II+\x00", "MM\x00+"}},
	{name: "HEIF", starts: []string{"\x00???ftyphei", "\x00???ftypmif1"}},
	{name: "AVIF", starts: []string{"\x00???ftypavi"}},
	{name: "JPEG XL", starts: []string{"\xff\x0a", "\x00\x00\x00\x0cJXL "}},
	{name: "JPEG 2000", starts: []string{"\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  "}},
}

// formatOf returns the format of a file that starts with head, or nil.
func formatOf(head []byte) *format {
	matches := func(start string) bool {
		return slices.EqualFunc([]byte(start), head[:min(len(head), len(start))], func(want, got byte) bool { return want == got || want == '?' })
	}
	for i := range formats {
		if slices.ContainsFunc(formats[i].starts, matches) {
			return &formats[i]
		}
	}
	return nil
}

func header(config func(io.Reader) (image.Config, error)) func([]byte) (image.Config, error) {
	return func(content []byte) (image.Config, error) { return config(bytes.NewReader(content)) }
}

// plainly is for a decoder whose result needs no correction.
func plainly(decode func(io.Reader) (image.Image, error)) func([]byte, image.Config) (image.Image, error) {
	return func(content []byte, _ image.Config) (image.Image, error) { return decode(bytes.NewReader(content)) }
}

// decodeGIF returns the first frame in its place on the screen, which it need not fill.
func decodeGIF(content []byte, config image.Config) (image.Image, error) {
	frame, err := gif.Decode(bytes.NewReader(content))
	whole := image.Rect(0, 0, config.Width, config.Height)
	if err != nil || frame.Bounds() == whole {
		return frame, err
	}
	screen := image.NewRGBA(whole)
	draw.Draw(screen, whole, frame, image.Point{}, draw.Src)
	return screen, nil
}

// decodeBMP takes a pixel's fourth byte for transparency only if the header has a mask for it.
func decodeBMP(content []byte, _ image.Config) (image.Image, error) {
	const alphaMask = 66 // its place in the longer headers; with the short one, the decoder ignores the byte
	picture, err := bmp.Decode(bytes.NewReader(content))
	if p, ok := picture.(*image.NRGBA); ok && err == nil && bytes.HasPrefix(content[min(alphaMask, len(content)):], make([]byte, 4)) {
		makeOpaque(p.Pix, 1)
	}
	return picture, err
}
