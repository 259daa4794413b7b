package spec

// These layers work on any axes of a sample, counted from 0 at the channels.

var (
	axisNumber   = integer(0, MaxRank-1)
	axisOption   = field("axis", "the axis, counted from 0 at the channels", axisNumber, func(d *draft) *int { return &d.Axis })
	keepOption   = field("keep", "whether the axes stay, with size 1", boolean, func(d *draft) *bool { return &d.Keep })
	targetOption = field("shape", "the shape of the result", shapeSyntax, func(d *draft) *Shape { return &d.target }).require()
	axes         = func(d *draft) *[]int { return &d.Axes }
	position     = integer(-maxValues, maxValues)
)

func elementwise(kind Kind, inputs arity, doc string, options ...option[draft]) *definition {
	return &definition{kind: kind, doc: doc, inputs: inputs, options: options, shape: broadcastShapes, operations: joinOperations}
}

var tensorDefinitions = []*definition{
	elementwise(Add, twoOrMore, "the sum of its inputs"),
	elementwise(Sub, twoInputs, "the first input less the second"),
	elementwise(Mul, twoInputs, "the product of two inputs"),
	elementwise(Div, twoInputs, "the first input over the second"),
	elementwise(Max, twoInputs, "the larger of two inputs"),
	elementwise(Min, twoInputs, "the smaller of two inputs"),
	elementwise(Compare, twoInputs, "1 where a comparison of two inputs holds, otherwise 0",
		field("is", "what the first input is to the second", oneOf(Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual),
			func(d *draft) *Comparison { return &d.Comparison }).require()),
	elementwise(Where, threeInputs, "the second input where the first is not 0, otherwise the third"),
	{kind: Concat, doc: "joins its inputs along an axis", inputs: twoOrMore, options: []option[draft]{axisOption}, shape: concatShape},
	{kind: Reshape, doc: "gives the same values, in the same order, another shape", options: []option[draft]{targetOption}, shape: reshapeShape},
	{kind: Broadcast, doc: "repeats its input along axes of size 1, and new last ones", options: []option[draft]{targetOption}, shape: broadcastShape},
	{
		kind: Transpose, doc: "reorders the axes",
		options: []option[draft]{field("axes", "the input's axis for each of the result's", listOf(axisNumber), axes).require()},
		shape:   transposeShape,
	},
	{
		kind: Slice, doc: "keeps evenly spaced positions of an axis",
		options: []option[draft]{
			axisOption,
			field("start", "the first position; a negative one counts from the end", position, func(d *draft) *int { return &d.Range.Start }),
			fieldOr("stop", "the position that it stops before; the end if left out", position, func(d *draft) *int { return &d.Range.Stop }, maxValues),
			fieldOr("step", "the distance between positions", size, func(d *draft) *int { return &d.Range.Step }, 1),
		},
		shape: sliceShape,
	},
	{
		kind: Split, doc: "keeps one of several equal parts of an axis",
		options: []option[draft]{
			axisOption,
			field("parts", "how many parts there are", size, func(d *draft) *int { return &d.parts }).require(),
			field("part", "which to keep, counted from 0", integer(0, maxValues), func(d *draft) *int { return &d.part }).require(),
		},
		shape: splitShape,
	},
	{
		kind: Gather, doc: "picks positions of an axis, which indices or a second input gives", inputs: oneOrTwo,
		options: []option[draft]{axisOption, field("indices", "the positions, counted from 0", listOf(integer(0, maxValues)), func(d *draft) *[]int { return &d.Indices })},
		shape:   gatherShape,
	},
	{
		kind: OneHot, doc: "a new first axis, with 1 at the position that each value names and 0 elsewhere",
		options: []option[draft]{field("classes", "the size of the new axis", integer(1, MaxWhole), width).require()},
		shape:   func(d *draft) Shape { return append(Shape{d.width}, d.Inputs[0]...) },
	},
	{
		kind: Reduce, doc: "combines the values along some axes",
		options: []option[draft]{
			field("by", "how they are combined", oneOf(ReduceSum, ReduceMean, ReduceMax, ReduceMin), func(d *draft) *Reduction { return &d.Reduction }).require(),
			field("axes", "an axis, or a list", oneOrList(axisNumber), axes).require(),
			keepOption,
		},
		shape: reduceShape, operations: perInputValue(1),
	},
	{
		kind: ArgMax, doc: "the first position of the largest value along an axis", options: []option[draft]{axisOption, keepOption},
		shape: argMaxShape, operations: perInputValue(1),
	},
	{kind: MatMul, doc: "the matrix product of two inputs, on their last two axes", inputs: twoInputs, shape: matMulShape, operations: matMulOperations},
	{
		kind: Tensor, doc: "learned values that are the same for every sample", inputs: noInput, options: []option[draft]{targetOption},
		shape:      func(d *draft) Shape { return d.target },
		parameters: func(l *Layer) []Parameter { return []Parameter{l.parameter(Weight, l.Shape)} },
	},
}
