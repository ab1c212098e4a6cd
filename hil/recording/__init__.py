"""The append-only MCAP file that every report is built from."""
