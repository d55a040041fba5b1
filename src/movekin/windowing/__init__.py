"""Blocks of signal to windows: resampling, gaps and wear."""
