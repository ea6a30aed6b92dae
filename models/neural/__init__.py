"""What HLCP and the neural baselines share: words, embeddings, batches and the training loop."""
