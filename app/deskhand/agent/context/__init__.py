"""What the model is given beside a request: examples, matching items, times and a grammar."""
