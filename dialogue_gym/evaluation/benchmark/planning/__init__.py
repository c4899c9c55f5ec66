"""From a benchmark's config to its cells."""
