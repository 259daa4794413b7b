package sounds

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

func TestEveryEncodingGivesItsValues(t *testing.T) {
	halves := []float32{0.5, -0.5}
	floats, _ := binary.Append(nil, binary.LittleEndian, halves)
	doubles, _ := binary.Append(nil, binary.LittleEndian, []float64{0.5, -0.5})
	piped := datatest.WAV(pcm, 1, 8000, 16, []byte{0, 0x40, 0, 0xc0})
	copy(piped[len(piped)-8:], "\xff\xff\xff\xff")
	for name, c := range map[string]struct {
		file []byte
		want []float32
	}{
		"8 bits":   {datatest.WAV(pcm, 1, 8000, 8, []byte{192, 64}), halves},
		"24 bits":  {datatest.WAV(pcm, 2, 8000, 24, []byte{0, 0, 0x40, 0, 0, 0xc0}), halves},
		"32 bits":  {datatest.WAV(pcm, 1, 8000, 32, []byte{0, 0, 0, 0x40, 0, 0, 0, 0xc0}), halves},
		"floats":   {datatest.WAV(float, 1, 8000, 32, floats), halves},
		"doubles":  {datatest.WAV(float, 1, 8000, 64, doubles), halves},
		"piped":    {piped, halves},
		"tagged":   {append(datatest.WAV(pcm, 1, 8000, 8, []byte{192, 64}), "id3 \x02\x00\x00\x00ab"...), halves},
		"mu-law":   {datatest.WAV(muLaw, 1, 8000, 8, []byte{0x80, 0x00, 0xfe}), []float32{32124. / 32768, -32124. / 32768, 8. / 32768}},
		"A-law":    {datatest.WAV(aLaw, 1, 8000, 8, []byte{0xaa, 0x2a, 0xd5}), []float32{32256. / 32768, -32256. / 32768, 8. / 32768}},
		"reversed": {[]byte("RIFX....WAVEfmt \x00\x00\x00\x10\x00\x01\x00\x01\x00\x00\x1f\x40....\x00\x02\x00\x10data\x00\x00\x00\x04\x40\x00\xc0\x00"), halves},
	} {
		if r, err := Decode(c.file); err != nil || r.Rate != 8000 || !slices.Equal(r.Samples, c.want) {
			t.Errorf("%s: got %v, %v", name, r, err)
		}
	}
}

var spoken = data.NewEncoding(data.Options{Shape: []int{1, 32, 40}, Sound: data.Sound{Seconds: 0.64, TopHz: 3600}})

func TestFaultyFilesAreRefused(t *testing.T) {
	tone := datatest.Tone(8000, 440, 0.1)
	for want, file := range map[string][]byte{
		"cut short":        tone[:len(tone)/2],
		"not a WAV file":   []byte("fLaC\x00\x00\x00\x22 and so on"),
		"is compressed":    datatest.WAV(0x11, 1, 8000, 4, make([]byte, 256)),
		"has no samples":   datatest.WAV(pcm, 1, 8000, 16, nil),
		"has no channels":  datatest.WAV(pcm, 0, 8000, 16, make([]byte, 4)),
		"samples a second": datatest.WAV(pcm, 1, 0, 16, make([]byte, 4)),
		"is no number":     datatest.WAV(float, 1, 8000, 32, []byte{0, 0, 0xc0, 0x7f}),
	} {
		_, err := Read(bytes.NewReader(file), spoken, data.Limits{})
		datatest.Refused(t, err, want)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 { // no damage to the header may panic, or take more than was reckoned
		damaged := slices.Clone(tone)
		damaged[random.IntN(60)] = byte(random.Uint32())
		if s, err := Read(bytes.NewReader(damaged), spoken, data.Limits{}); err == nil && !(slices.Max(s.Values) < 1.01) {
			t.Fatalf("the header %q gives values up to %v", damaged[:60], slices.Max(s.Values))
		}
	}
}

func TestFourierTransformIsTheSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 8; size <= 256; size *= 2 {
		values, powers := make([]float64, size), make([]float64, size/2)
		for i := range values {
			values[i] = random.Float64()
		}
		newFourier(size).addPowers(powers, values, make([]complex128, size/2))
		for k := 1; k < len(powers); k++ {
			var want complex128
			for i, x := range values {
				want += cmplx.Rect(x, -2*math.Pi*float64(i*k%size)/float64(size))
			}
			if got := math.Sqrt(powers[k] / 2); math.Abs(got-cmplx.Abs(want)) > 1e-12 {
				t.Errorf("frequency %d of %d is %v, not %v", k, size, got, cmplx.Abs(want))
			}
		}
	}
}

// chirp rises from 300 to 1900 Hz in 0.4 s, after and before some silence. Each channel has a gain.
func chirp(rate int, before, after, offset float64, gains ...float64) Recording {
	const seconds = 0.4
	r := Recording{Channels: len(gains), Rate: rate}
	for i := range int(math.Round((before + seconds + after) * float64(rate))) {
		at, value := float64(i)/float64(rate)-before, 0.0
		if at > 0 && at < seconds {
			value = math.Sin(math.Pi*at/seconds) * math.Sin(2*math.Pi*(300*at+2000*at*at))
		}
		for _, gain := range gains {
			r.Samples = append(r.Samples, float32(offset+gain*value))
		}
	}
	return r
}

func TestASpectrogramShowsTheSoundAndNotItsRecording(t *testing.T) {
	want, err := Sample(chirp(8000, 0, 0, 0, 1), spoken)
	if err != nil {
		t.Fatal(err)
	}
	// In its middle the chirp is at 1100 Hz, which is 1064 of the 2046 mels to the top: the peak of band 16.
	var middle []float32
	for band := range 32 {
		middle = append(middle, want.Values[band*40+20])
	}
	if slices.Index(middle, slices.Max(middle)) != 16 || slices.Max(middle) < 0.95 || middle[31] > 0.05 {
		t.Errorf("the middle step is %.2f", middle)
	}
	for name, r := range map[string]Recording{
		"44.1 kHz in stereo": chirp(44100, 0, 0, 0, 1, 0.7),
		"96 kHz":             chirp(96000, 0, 0, 0, 1),
		"quiet":              chirp(11025, 0, 0, 0, 0.001),
		"whole numbers":      chirp(16000, 0, 0, 0, 32767),
		"opposite channels":  chirp(16000, 0, 0, 0, 1, -1),
		"a third channel":    chirp(16000, 0, 0, 0, 0, 0, 1),
		"off centre":         chirp(8000, 0, 0, 0.5, 0.1),
		"amid silence":       chirp(8000, 3.2, 1, 0, 1),
	} {
		got, err := Sample(r, spoken)
		if err != nil || got.Unusual != nil {
			t.Fatal(name, err, got.Unusual)
		}
		for i, v := range got.Values {
			if math.Abs(float64(v-want.Values[i])) > 0.05 {
				t.Errorf("%s: band %d of step %d is %v, not %v", name, i/40, i%40, v, want.Values[i])
				break
			}
		}
	}
	if got, err := Sample(chirp(4000, 0, 0, 0, 1), spoken); err != nil || !slices.Equal(got.Unusual, []string{"sample rate"}) {
		t.Errorf("a rate that is too low gives %v, %v", got.Unusual, err)
	}
	if got, err := Sample(Recording{[]float32{0}, 1, 8000}, spoken); err != nil || slices.Max(got.Values) != 0 {
		t.Errorf("silence gives %v, %v", got.Values, err)
	}
}

func TestSilenceIsUnusual(t *testing.T) {
	for name, c := range map[string]struct {
		sound Recording
		want  []string
	}{
		"zeros":         {Recording{make([]float32, 8000), 1, 8000}, []string{"silence"}},
		"offsets":       {Recording{slices.Repeat([]float32{0.1, -0.3}, 7001), 2, 16000}, []string{"silence"}},
		"at a low rate": {Recording{make([]float32, 4000), 1, 4000}, []string{"sample rate", "silence"}},
		"very quiet":    {chirp(8000, 1, 1, 0, 1e-6), nil},
	} {
		if got, err := Sample(c.sound, spoken); err != nil || !slices.Equal(got.Unusual, c.want) {
			t.Errorf("%s: %q, %v; want %q", name, got.Unusual, err, c.want)
		}
	}
}
