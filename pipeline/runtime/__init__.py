"""ONNX tracing, int8 and sessions. Nothing here knows dialogue."""
