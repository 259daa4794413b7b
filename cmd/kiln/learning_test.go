package main

import "testing"

func TestOneNeuronIsSetExplainedTrainedAndDrawn(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"net.yaml": `input: {shape: [1]}
layers: [{dense: {name: n, units: 1, activation: sigmoid}}]
loss: squared_error
train: {optimizer: sgd, lr: 1, epochs: 100, batch: 1}
data: {scale: false}
`,
		"point.csv": "x,y\n-0.23,0.74\n",
	})
	w.fail("kiln weights set net.yaml n.weight=1 -o first", `"n.bias" is missing`)
	w.run("kiln weights set net.yaml n.weight=1 n.bias=0 -o first")
	w.run("kiln gradcheck net.yaml --weights first --explain --input=-0.23 --target 0.74", "0.442752", "-0.0733378")
	w.fail("kiln gradcheck net.yaml --input 1", "--explain")

	const train = "kiln train net.yaml --data point.csv --init first -o last --report "
	w.fail(train+"last", "a file each")
	w.fail(train+"point.csv", "overwrite an input")
	w.run(train + "report.html")
	w.contains("the report", w.read("report.html"), []string{"Gradient size", "Error surface", "Fitted curve", "<td>0.7375</td>"})

	w.write("last.txt", w.run("kiln weights show last", "n.bias: [1.1995"))
	w.run("kiln weights set net.yaml --weights last --from last.txt -o again")
	if w.read("again") != w.read("last") {
		t.Error("the weights or their metadata changed on the way through text")
	}

	w.fail("kiln check net.yaml --svg net.yaml", "overwrite an input")
	w.run("kiln check net.yaml --svg net.svg")
	w.contains("the diagram", w.read("net.svg"), []string{"dense · sigmoid"})

	w.run("kiln build net.yaml --weights last -o neuron")
	w.run(w.path("neuron")+" info --json", `"parameters":2,`)
}
