"""The navigator, the speaker, the path sampler, and the tensors that they read."""
