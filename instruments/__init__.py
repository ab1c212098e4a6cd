"""What an instrument is, the real drivers, their wire codecs and the file readers."""
