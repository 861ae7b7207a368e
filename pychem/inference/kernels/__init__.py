"""The compiled loops of the likelihood and of the sampler's proposals."""
