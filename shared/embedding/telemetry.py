"""Stopping the model libraries from reporting to their makers."""

import os

_SWITCHES = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # transformers would ask a hosted service to convert a model's weights, and fetch GPU code from the hub.
    "DISABLE_SAFETENSORS_CONVERSION": "1",
    "USE_HUB_KERNELS": "0",
}


def switch_off_telemetry() -> None:
    """Sets the libraries' switches. They read them as they are imported, so call this before that."""
    os.environ.update(_SWITCHES)
