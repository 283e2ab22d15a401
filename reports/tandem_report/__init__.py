"""Draws what Tandem's result files say. It computes no verdict."""
