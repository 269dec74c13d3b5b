"""The tasks: functions from a grounding to a plain result."""
