"""Finding what ties a PyTorch project to CUDA, without running it, and porting a copy to NPUs."""
