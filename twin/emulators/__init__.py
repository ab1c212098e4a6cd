"""The device end of each wire protocol: bytes in, bytes out."""
