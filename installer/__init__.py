"""Setting DermDesk up from a checkout, and building the self-contained app."""
