"""The fast path: the models of this package, traced into ONNX Runtime graphs with int8 matrices."""
