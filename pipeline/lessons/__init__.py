"""What the Learn page's lessons compute. Each runs the model once, and its sliders need only the result."""
