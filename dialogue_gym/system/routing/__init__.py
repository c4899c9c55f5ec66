"""A system for several domains: one system side for each, and a router that works out which is meant."""
