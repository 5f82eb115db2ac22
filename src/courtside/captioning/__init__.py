"""Captioning and proposal networks. Tensors in, tensors out, no files."""
