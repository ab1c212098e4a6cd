"""Any spectrometer, through the files that its own software saves."""
