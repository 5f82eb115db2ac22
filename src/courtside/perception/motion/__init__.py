"""Optical flow and the camera's motion."""
