"""Typed records and their HDF5 form."""
