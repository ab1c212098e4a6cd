"""Controllers and drives on Modbus RTU and TCP."""
