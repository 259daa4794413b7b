package images

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

const fixtures = "../../../testdata/pictures/"

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(fixtures + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestFaxesInEveryCoding(t *testing.T) {
	page, _, err := Load(fixtures + "fax.png")
	paths, _ := filepath.Glob(fixtures + "fax-*.tif")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		if got, _, err := Load(path); err != nil || !bytes.Equal(got.(*image.Gray).Pix, page.(*image.Gray).Pix) {
			t.Errorf("%s is not the page; error %v", path, err)
		}
	}
	damaged := fixture(t, "fax-group3.tif")
	clear(damaged[100:200])
	_, _, err = decode(damaged, data.DefaultPixels)
	datatest.Refused(t, err, "strip 1: row")
}

func TestFixturesShowWhatPillowShows(t *testing.T) {
	o := data.Options{Shape: []int{3, 32, 32}}
	for name, red := range map[string]float32{"1-raw.tif": 0, "1-group4.tif": 0, "tf-rgbx0.tif": 160} {
		near(t, name, read(t, fixture(t, name), o)[20*32+20:][:1], []float32{red / 255}, 0)
	}
	turned := read(t, fixture(t, "o6.jpg"), o)
	near(t, "o6.jpg", turned[(32+20)*32+20:][:1], []float32{87. / 255}, 0.01)
	for _, name := range []string{"exifprefix.webp", "fill.jpg", "long.jpg"} {
		near(t, name, read(t, fixture(t, name), o), turned, 0.1)
	}
	for name, variant := range map[string]string{
		"tf-cmyka.tif": "CMYK with 5 samples", "tf-gray3.tif": "grey with 3 samples", "tf-big.tif": "BigTIFF",
		"RGBA-jpeg.tif": "JPEG compression of RGB with 4 samples",
	} {
		_, _, err := Load(fixtures + name)
		datatest.Refused(t, err, name, variant)
	}
}

// The numbers of TIFF's tags.
const (
	widthTag, heightTag, bitsTag, compressionTag, photometricTag, fillOrderTag = 256, 257, 258, 259, 262, 266
	offsetsTag, orientationTag, samplesTag, sizesTag, planesTag, predictorTag  = 273, 274, 277, 279, 284, 317
	inksTag, extraTag, sampleFormatTag                                         = 332, 338, 339
)

type tiffTags = map[uint16][]uint16

// tiffOf returns a file of one pixel with 8 bits to a sample, unless the tags say otherwise.
func tiffOf(samples []byte, photometric uint16, more tiffTags) []byte {
	const header = 8
	count := uint16(len(samples))
	all := tiffTags{
		widthTag: {1}, heightTag: {1}, bitsTag: slices.Repeat([]uint16{8}, len(samples)), compressionTag: {uncompressed},
		photometricTag: {photometric}, offsetsTag: {header}, samplesTag: {count}, sizesTag: {count},
	}
	maps.Copy(all, more)
	order, body := binary.BigEndian, slices.Clone(samples)
	directory := order.AppendUint16(nil, uint16(len(all)))
	for _, tag := range slices.Sorted(maps.Keys(all)) {
		const short = 3
		values, _ := binary.Append(nil, order, all[tag])
		if len(values) > 4 {
			values, body = order.AppendUint32(nil, uint32(header+len(body))), append(body, values...)
		}
		directory, _ = binary.Append(directory, order, []uint16{tag, short, 0, uint16(len(all[tag]))})
		directory = append(directory, append(values, 0, 0)[:4]...)
	}
	return slices.Concat(order.AppendUint32([]byte("MM\x00*"), uint32(header+len(body))), body, directory, make([]byte, 4))
}

// bmpOf returns a file of one orange pixel, whose fourth byte is 0.
func bmpOf(alphaMask uint32) []byte {
	const header = 108
	file, _ := binary.Append([]byte("BM"), binary.LittleEndian,
		[]uint32{0, 0, 14 + header, header, 1, 1, 32<<16 | 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, alphaMask})
	return slices.Concat(file, make([]byte, 14+header-len(file)), []byte{0, 102, 255, 0})
}

func TestAFourthSampleIsWhatTheFileSays(t *testing.T) {
	deep := tiffTags{bitsTag: {16, 16, 16, 16}, samplesTag: {4}, extraTag: {0}}
	for name, c := range map[string]struct {
		file []byte
		want []float32
	}{
		"unspecified":         {tiffOf([]byte{255, 102, 0, 0}, rgb, tiffTags{extraTag: {0}}), []float32{1, .4, 0}},
		"unspecified, 16-bit": {tiffOf([]byte{255, 255, 102, 102, 0, 0, 0, 0}, rgb, deep), []float32{1, .4, 0}},
		"premultiplied":       {tiffOf([]byte{51, 0, 0, 102}, rgb, tiffTags{extraTag: {1}}), []float32{.8, .6, .6}},
		"straight":            {tiffOf([]byte{51, 0, 0, 102}, rgb, tiffTags{extraTag: {2}}), []float32{.68, .6, .6}},
		"unsaid":              {tiffOf([]byte{51, 0, 0, 102}, rgb, nil), []float32{.68, .6, .6}},
		"BMP without a mask":  {bmpOf(0), []float32{1, .4, 0}},
		"BMP with one":        {bmpOf(0xff000000), []float32{1, 1, 1}},
	} {
		near(t, name, read(t, c.file, data.Options{Shape: []int{3, 1, 1}}), c.want, 0.004)
	}
}

func TestVariantsThatWouldBeMisreadAreNamed(t *testing.T) {
	for variant, file := range map[string][]byte{
		"grey with 2 samples":    tiffOf([]byte{1, 2}, blackIsZero, tiffTags{extraTag: {2}}),
		"palette with 2 samples": tiffOf([]byte{1, 2}, palette, nil),
		"RGB in separate planes": tiffOf([]byte{1, 2, 3}, rgb, tiffTags{planesTag: {2}}),
		"inks":                   tiffOf([]byte{1, 2, 3, 4}, cmyk, tiffTags{inksTag: {2}}),
		"FillOrder 2":            tiffOf([]byte{1}, blackIsZero, tiffTags{fillOrderTag: {2}}),
		"predictor":              tiffOf([]byte{1}, blackIsZero, tiffTags{predictorTag: {2}}),
		"signed":                 tiffOf([]byte{1}, blackIsZero, tiffTags{sampleFormatTag: {2}}),
		"Lab":                    tiffOf([]byte{1, 2, 3}, 8, nil),
		"AVIF":                   []byte("\x00\x00\x00\x1cftypavif"),
	} {
		_, _, err := decode(file, 1)
		datatest.Refused(t, err, variant)
	}
}

func TestTIFFAndPNGAreTurned(t *testing.T) {
	mirrored := tiffOf([]byte{0, 255}, blackIsZero, tiffTags{widthTag: {2}, bitsTag: {8}, samplesTag: {1}, orientationTag: {2}})
	file := datatest.PNG(t, &image.Gray{Pix: []byte{0, 255}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)})
	withEXIF := func(block []byte) []byte {
		chunk, end := slices.Concat([]byte("eXIf"), block), len(file)-12
		sum := binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk))
		return slices.Concat(file[:end], binary.BigEndian.AppendUint32(nil, uint32(len(block))), chunk, sum, file[end:])
	}
	for name, content := range map[string][]byte{
		"TIFF": mirrored, "PNG": withEXIF(mirrored), "PNG with a prefix": withEXIF(slices.Concat([]byte(exifPrefix), mirrored)),
	} {
		near(t, name, read(t, content, data.Options{Shape: []int{1, 1, 2}}), []float32{1, 0}, 0)
	}
}

func TestAGIFsFrameKeepsItsPlace(t *testing.T) {
	var file bytes.Buffer
	frame := image.NewPaletted(image.Rect(1, 0, 2, 1), color.Palette{color.Black})
	if err := gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: image.Config{Width: 3, Height: 1}}); err != nil {
		t.Fatal(err)
	}
	near(t, "frame", read(t, file.Bytes(), data.Options{Shape: []int{1, 1, 3}}), []float32{1, 0, 1}, 0)
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"fax-group3-2d-reversed.tif", "1-group4.tif", "RGBA-jpeg.tif", "exifprefix.webp", "fill.jpg"} {
		f.Add(fixture(f, name))
	}
	f.Add(bmpOf(0))
	f.Add(datatest.PNG(f, image.NewGray16(image.Rect(0, 0, 3, 2))))
	f.Fuzz(func(t *testing.T, content []byte) {
		e := data.NewEncoding(data.Options{Shape: []int{3, 2, 2}})
		if sample, err := Read(bytes.NewReader(content), e, data.Limits{Pixels: 1 << 20}); err == nil && (slices.Min(sample.Values) < 0 || slices.Max(sample.Values) > 1) {
			t.Errorf("got %v", sample)
		}
	})
}
