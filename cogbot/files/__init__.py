"""Videos, tracks and saved state on disk."""
