"""Entry point of `python -m hotel_rfm.flows.cli`."""

import sys

from hotel_rfm.flows.cli import entry_point

sys.exit(entry_point())
