"""Annotations as people keep them. Each reader gives the content of ActivityNet's JSON."""

from typing import Any

Content = dict[str, dict[str, Any]]
