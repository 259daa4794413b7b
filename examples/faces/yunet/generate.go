package yunet

// YuNet takes B, G, R from 0 to 255. kiln reads a picture as 0 to 1, so the std is 1/255.

//go:generate kiln import yunet_s_640_640.onnx --bgr --std 0.00392157 --resize pad -o imported
//go:generate kiln gen imported/model.yaml --weights imported/model.safetensors -o .
