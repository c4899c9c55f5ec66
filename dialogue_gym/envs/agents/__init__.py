"""A language model as the system, with tools. It writes names and facts itself, and the scorer checks them."""
