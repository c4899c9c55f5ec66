"""The importer of DSTC2 (Henderson, Thomson and Williams 2014)."""
