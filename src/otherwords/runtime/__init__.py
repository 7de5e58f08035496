"""Runs a bundle's graphs without torch. Private."""

import os

# onnxruntime reads this when it is imported. Without it, it stores a device id in the user's home
# folder and queues usage events for Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
