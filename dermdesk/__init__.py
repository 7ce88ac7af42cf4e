"""Everything that a DermDesk result depends on. No Qt and no torch."""

import os

__version__ = "0.9.0"

# ONNX Runtime reads this once, as it is imported, and otherwise sends telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
