"""Copies the rows that PyIceberg reads in a directory's metadata to a Parquet file."""

import sys

import pyarrow.parquet as pq
from pyiceberg.table import StaticTable

pq.write_table(StaticTable.from_metadata(sys.argv[1]).scan().to_arrow(), sys.argv[2])
