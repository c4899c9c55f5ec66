"""The English in which a domain's slots, values and acts are said."""
