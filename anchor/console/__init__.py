"""Pages on which people see and correct what their agent believes."""
