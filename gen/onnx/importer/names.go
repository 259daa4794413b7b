package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	plainName = regexp.MustCompile(`^\w[\w.-]{0,99}$`)
	// weightName is how PyTorch, Paddle, MXNet, Caffe2 and Keras name a layer's main parameter.
	weightName = regexp.MustCompile(`^(.+?)(?:[._](?:weights?|gamma|scale|w_0|s_0|w|W)|/(?:\w*kernel|gamma|alpha)(?::0)?)$`)
	// operation is a part of a TensorFlow path that names no layer.
	operation = regexp.MustCompile(`^([A-Z].*|resource\d*|depthwise\d*|convolution\d*|conv1d|batchnorm|separable_conv2d)$`)
)

// layerName recovers what the model's author called a layer, from the input
// that holds its weights or from the node's own name; "" if neither shows it.
func (n *node) layerName(weightInput int) string {
	if weightInput < len(n.Inputs) {
		if found := weightName.FindStringSubmatch(n.Inputs[weightInput]); found != nil {
			return strings.ReplaceAll(found[1], "/", ".")
		}
	}
	path := strings.Split(n.Name[strings.LastIndex(n.Name, ";")+1:], "/")
	path = path[:len(path)-1]
	if len(path) > 0 && path[0] == "" {
		return modulePath(path[1:])
	}
	for _, part := range slices.Backward(path) {
		if !operation.MatchString(part) {
			return part
		}
	}
	return ""
}

// modulePath turns PyTorch's /layer1/layer1.0/conv1 into layer1.0.conv1.
func modulePath(path []string) string {
	var parts []string
	for i, part := range path {
		if i+1 == len(path) || !strings.HasPrefix(path[i+1], part+".") {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ".")
}

// name gives every layer a name of its own: the one that it wishes for, or the language's default.
func (b *builder) name() {
	taken := namespace{"input": 1}
	for _, source := range b.sources {
		taken[source.Name] = 1
	}
	for _, l := range b.layers {
		if plainName.MatchString(l.Name) {
			l.Name = taken.claim(l.Name)
		} else {
			l.Name = ""
		}
	}
	counts := map[string]int{}
	for _, l := range b.layers {
		kind := l.Word()
		if counts[kind]++; l.Name == "" {
			l.Name = taken.claim(kind + strconv.Itoa(counts[kind]))
		}
	}
}

// namespace counts how often each name was asked for.
type namespace map[string]int

// claim returns name or, if that is taken, name_2 and so on.
func (taken namespace) claim(name string) string {
	if taken[name]++; taken[name] == 1 {
		return name
	}
	return taken.claim(name + "_" + strconv.Itoa(taken[name]))
}
