"""Reads a published main with PyIceberg and DuckDB. See README.md."""
