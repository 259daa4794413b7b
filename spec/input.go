package spec

import (
	"slices"

	"gopkg.in/yaml.v3"
)

var (
	layout = either("channels_first", "channels_last")
	sizes  = listOf(size)

	shapeSyntax = syntax[Shape]{
		schema: sizes.schema.with("maxItems", 3),
		read: func(v value) (Shape, bool) {
			if !v.isList() {
				return nil, v.mismatch("a list: [C, H, W], [C, L] or [N]")
			}
			list, ok := sizes.read(v)
			switch shape := Shape(list); {
			case !ok:
				return nil, false
			case len(shape) > 3:
				return nil, v.errorf("shape has %d numbers; it is [C, H, W], [C, L] or [N], without the batch", len(shape))
			case shape.volume() > maxValues:
				return nil, v.errorf("shape %v holds %.3g values; the limit is %d", shape, shape.volume(), maxValues)
			default:
				return shape, true
			}
		},
		write: func(s Shape) *yaml.Node { return sizes.write(s) },
	}
)

var inputSyntax = section([]option[Input]{
	field("shape", "[C, H, W], [C, L] or [N], without the batch", shapeSyntax, func(in *Input) *Shape { return &in.Shape }).require(),
	statistic("mean", "subtracted from the input: a number, or one per channel", finite, 0, func(in *Input) *[]float64 { return &in.Mean }),
	statistic("std", "then divides the input: a number, or one per channel", positive, 1, func(in *Input) *[]float64 { return &in.Std }),
	field("layout", "the order in which callers pass a sample", layout, func(in *Input) *bool { return &in.ChannelsLast }),
}, checkInput)

func statistic(key, doc string, each syntax[float64], neutral float64, at func(*Input) *[]float64) option[Input] {
	o := fieldOr(key, doc, oneOrList(each), at, []float64{neutral})
	o.isDefault = func(in *Input) bool { return allEqual(*at(in), neutral) }
	return o
}

func checkInput(in *Input, k keys) {
	const maxChannels = 1 << 22 // each statistic is held once for each
	channels := in.Shape[0]
	fits := func(key string, values []float64) bool {
		return !k.at(key).isList() || len(values) == channels || k.at(key).errorf("%s lists %s, but the input has %s; give one number, or one per channel",
			key, plural(len(values), "value"), plural(channels, "channel"))
	}
	meanFits, stdFits := fits("mean", in.Mean), fits("std", in.Std)
	switch {
	case !meanFits || !stdFits:
	case allEqual(in.Mean, 0) && allEqual(in.Std, 1):
		in.Mean, in.Std = nil, nil
	case channels > maxChannels:
		k.at("shape").errorf("an input with mean or std has at most %d channels, not %d", maxChannels, channels)
	default:
		in.Mean, in.Std = slices.Repeat(in.Mean, channels/len(in.Mean)), slices.Repeat(in.Std, channels/len(in.Std))
	}
}
