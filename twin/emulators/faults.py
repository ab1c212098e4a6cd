"""What can go wrong between each driver and its device, as a timeline's `wire_fault` names it."""

_ON_A_LINK = ("unplugged", "silent", "no_replies", "garbled", "flipped_bit", "mended")

WIRE_FAULTS = {
    "obp": (*_ON_A_LINK, "old_reply", "no_spectrum", "wide_pixels", "refuses_exposure"),
    "grbl": (*_ON_A_LINK, "restart", "lost_bytes", "double_ok", "stuck_switch"),
    "cobolt": (*_ON_A_LINK, "stays_on"),
    "modbus": (*_ON_A_LINK, "late_reply", "echo", "swapped_words", "discards_writes"),
    "ocean-usb": ("unplugged", "no_spectrum", "stale_spectra", "overflow", "mended"),
}
