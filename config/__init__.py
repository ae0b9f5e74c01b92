"""The settings schema, the loading of a YAML config, and the job's error types."""

from pathlib import Path

EXAMPLE_CONFIG_PATH = Path(__file__).with_name("example.yaml")
CONFIG_SUFFIXES = (".yaml", ".yml")
