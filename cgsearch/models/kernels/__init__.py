"""The Gaussian kernel, and the independence test built on it. Regressors and scores both use them."""
