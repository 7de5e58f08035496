"""From a trained model to a bundle with int8 ONNX graphs. Private."""
