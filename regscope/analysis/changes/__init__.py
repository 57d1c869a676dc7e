"""What has changed since earlier periods, or since a baseline."""
