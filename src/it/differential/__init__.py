"""Other writers' Parquet goes through Sinter, and must come out with the same values."""
