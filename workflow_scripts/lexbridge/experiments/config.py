"""Goes when its last importers are typed."""

from typing import Any

from lexbridge.errors import ConfigError as ConfigError

Config = dict[str, Any]
